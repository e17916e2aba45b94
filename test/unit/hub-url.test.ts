/** What people type for a hub's URL. */
import assert from 'node:assert/strict';
import { parseHubUrl } from '../../server/account/hub-url.ts';

describe("a hub's URL", () => {
  it('has one spelling, however it is typed', () => {
    const spellings = {
      'band.example.com': 'https://band.example.com',
      ' HTTPS://Band.Example.com:443/ \r\n': 'https://band.example.com',
      'band.example.com:80': 'https://band.example.com:80',
      'example.com/band//?room=1#top': 'https://example.com/band',
      'localhost:4400/': 'http://localhost:4400',
      '127.0.0.1:4400': 'http://127.0.0.1:4400',
      '[::1]:4400': 'http://[::1]:4400',
      'https://localhost:4400': 'https://localhost:4400',
      'localhost.example.com': 'https://localhost.example.com',
    };
    for (const [typed, url] of Object.entries(spellings)) assert.equal(parseHubUrl(typed), url);
  });

  it('is refused with the cause, and without quoting a secret', () => {
    const refusals = {
      'http://band.example.com': /plain http/,
      'http://127.0.0.1.example.com': /plain http/,
      'https://owner:secret@band.example.com': /^Leave the name and password out of the hub's URL\.$/,
      band_u_secret: /^That is not the URL of a hub/,
      'ftp://band.example.com': /^That is not the URL of a hub/,
      'two words': /^That is not the URL of a hub/,
    };
    for (const [typed, message] of Object.entries(refusals))
      assert.throws(() => parseHubUrl(typed), { reason: 'invalid-input', message });
  });
});

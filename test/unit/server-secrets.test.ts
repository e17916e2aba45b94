/** What an added MCP server was given stays out of a tool's own words. */
import assert from 'node:assert/strict';
import { hideServerSecrets } from '../../server/harness/server-secrets.ts';

describe("an MCP server's secrets", () => {
  it('are taken out of an address, a header, an argument and a variable', () => {
    const hidden = hideServerSecrets(
      'https://a.example/s/in-the-path/mcp?k=in-the-query failed with in-the-header; in-argument, in-variable, true',
      [
        {
          name: 'remote',
          type: 'http',
          url: 'https://a.example/s/in-the-path/mcp?k=in-the-query',
          headers: { Authorization: 'Bearer in-the-header' },
        },
        {
          name: 'local',
          type: 'stdio',
          command: 'serve',
          args: ['in-argument'],
          env: { A: 'in-variable', B: 'true' },
        },
      ],
    );
    assert.equal(hidden, 'https://a.example[redacted] failed with [redacted]; [redacted], [redacted], true');
  });
});

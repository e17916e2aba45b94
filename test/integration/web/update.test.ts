/** `band hub` runs from the installed folder, and so must have read all of it that it will need. */
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { webPaths } from '../../../server/protocol/web.ts';
import { startSharedHub, type SharedHub } from '../../rig/shared-hub.ts';

describe('a running hub', () => {
  let hub: SharedHub;
  before(async () => (hub = await startSharedHub()));
  after(() => hub?.dispose());

  it('serves its app, signs in and takes a file after an update has deleted its folder', async () => {
    const { apiKey } = await hub.addUser('Owner');
    rmSync(hub.packageRoot, { recursive: true });

    const origin = hub.url;
    assert.equal((await fetch(`${origin}/main.js`)).status, 200);
    const body = JSON.stringify({ apiKey });
    const { headers } = await fetch(origin + webPaths.signIn, { method: 'POST', headers: { origin }, body });
    const cookie = headers
      .getSetCookie()
      .map((line) => line.split(';')[0])
      .join('; ');
    const client = connectPerson(origin, apiKey);
    const room = await client.createRoom({ memberIds: [] }).finally(() => client.close());
    const upload = { method: 'PUT', headers: { origin, cookie }, body: '# Notes' };
    const answer = await fetch(`${origin}/files/${room.id}?name=notes.md`, upload);
    assert.match(await answer.text(), /"contentType":"text\/markdown"/);
  });
});

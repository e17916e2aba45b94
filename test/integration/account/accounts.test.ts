/** Two accounts in one server: what each keeps, who moves along, and what Sign Out ends. */
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as protocol from '../../../server/protocol/index.ts';
import type { Band } from '../../rig/band.ts';
import { hold, say } from '../../rig/model/steps.ts';
import { engineer, ENGINEER, openWindow, watchRoom } from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';
import { connectEditor, dataFile, signInAs, useParts } from './fixture.ts';

const whoami = async (band: Band) => (await band.run(['whoami', '--json'])).events[0]!;
const agentNames = async (band: Band, environment = {}) =>
  (await band.run(['agent', 'list', '--json'], { environment })).events.map(({ name }) => name);

describe('accounts', () => {
  const start = useParts();

  it('keeps each account apart, starts and signs out while the hub is away, and finds the account again', async () => {
    const [band, hub] = await Promise.all([start.band(), start.hub()]);
    const { id, apiKey } = await hub.addUser('owner');
    const local = await band.connect();
    await local.request(protocol.addAgent, { ...engineer, name: 'Local' });
    const editor = await connectEditor(band);

    const typed = `${hub.url.replace('http://', '')}/`;
    const login = await band.run(['login', typed, '--api-key', '-'], { input: `\uFEFF${apiKey}\r\n` });
    assert.equal(login.stdout, `Signed in as owner at ${hub.url}.\n`, login.stderr);
    assert.deepEqual((await editor.until(({ kind }) => kind === 'shared')).person, { id, name: 'owner' });
    await editor.client.request(protocol.addAgent, { ...engineer, name: 'Shared' });
    assert.deepEqual(await agentNames(band), ['Shared']);
    assert.deepEqual(await agentNames(band, { BAND_ACCOUNT: 'local' }), ['Local']);
    assert.equal((await local.request(protocol.getAccount, {})).kind, 'local');
    assert.ok(dataFile(band, 'secrets.json').includes(apiKey));
    assert.equal(statSync(join(band.bandHome, 'data', 'secrets.json')).mode & 0o777, 0o600);
    assert.ok(!dataFile(band, 'account.json').includes(apiKey));

    await hub.replicas[0]!.kill();
    await band.run(['server', 'stop']);
    const later = await connectEditor(band);
    await later.until(({ state }) => state === 'offline');
    await later.client.request(protocol.openHost, {
      kind: 'editor',
      folder: band.project.path,
      trusted: true,
    });
    assert.deepEqual(await agentNames(band), ['Shared']);
    await hub.replicas[0]!.restart();
    await later.until(({ state }) => state === 'online');

    await hub.replicas[0]!.kill();
    const stayed = await band.connect();
    const closed = new Promise<void>((resolve) => stayed.onClose(resolve));
    assert.equal((await band.run(['logout', '--json'])).events[0]?.kind, 'local');
    await Promise.all([closed, later.until(({ kind }) => kind === 'local')]);
    assert.ok(!dataFile(band, 'secrets.json').includes(apiKey));
    assert.deepEqual(await agentNames(band), ['Local']);

    await hub.replicas[0]!.restart();
    assert.equal((await band.run(['login', '--api-key', apiKey])).code, 0);
    assert.deepEqual(await agentNames(band), ['Shared']);
    await band.run(['login', '--api-key', (await hub.addUser('colleague')).apiKey]);
    assert.deepEqual(await agentNames(band), []);
    assert.ok(!dataFile(band, 'secrets.json').includes(apiKey));
    await later.until(({ person }) => person.name === 'colleague');
    assert.deepEqual(later.switches, ['local', 'shared', 'shared']);
  });

  it("hands no agent a credential, lets local agents go on, and at Sign Out stops only that account's", async () => {
    const provider = await start.provider();
    const [band, hub] = await Promise.all([start.band(), start.hub({ provider })]);
    const { apiKey } = await hub.addUser('colleague');
    const slow = hold(say('Never said.'));
    band.model.script(ENGINEER, [say('Local one.'), say('Shared one.'), slow, say('Local two.')]);
    const local = await openWindow(band, { kind: 'terminal' });
    await local.client.request(protocol.addAgent, engineer);
    const localRoom = await local.start('Go.');
    await localRoom.rest();

    // As for a person who keeps the key in a variable.
    band.environment.BAND_API_KEY = apiKey;
    const editor = await connectEditor(band);
    await signInAs('owner', editor.client, hub.url, provider);
    editor.client.close();
    const shared = await openWindow(band);
    await shared.client.request(protocol.addAgent, engineer);
    const sharedRoom = await shared.start('Go too.');
    await sharedRoom.rest();
    assert.equal(sharedRoom.messages().at(-1)?.text, 'Shared one.');
    assert.equal((await local.client.request(protocol.serverStatus, {})).sessions, 2);
    assert.match(
      (await band.run(['approvals'])).stderr,
      /1 session still runs on the local account.*BAND_ACCOUNT=local/,
    );

    const processes = sessionProcesses(band);
    assert.ok(processes.length >= 2);
    const seen = [
      ...processes.flatMap((pid) =>
        ['environ', 'cmdline'].map((name) => readIfThere(`/proc/${pid}/${name}`)),
      ),
      readFileSync(join(band.bandHome, protocol.SERVER_LOG_PATH), 'utf8'),
      JSON.stringify(band.model.requests),
    ].join('\n');
    assert.match(seen, /BAND_SESSION=/);
    const { id_token, access_token, refresh_token } = provider.issued[0]!;
    for (const secret of [id_token, access_token, refresh_token!, apiKey]) assert.ok(!seen.includes(secret));

    const other = await band.run(['login', '--api-key', apiKey]);
    assert.match(other.stderr, /Agents are running for owner on .*Sign out first/);
    await sharedRoom.send('Keep at it.');
    await slow.reached;
    await hub.replicas[0]!.kill();
    assert.equal((await band.run(['logout'])).code, 0);
    assert.equal(provider.revocations, 1);
    assert.equal((await local.client.request(protocol.serverStatus, {})).sessions, 1);
    await localRoom.send('Again.');
    await localRoom.until(() => localRoom.messages().at(-1)?.text === 'Local two.');

    // The window was closed at Sign Out, so its copy goes when it is back.
    assert.equal(editor.storage.size, 1);
    await (await connectEditor(band, editor.storage)).until(() => editor.storage.size === 0);
  });

  it('says when the sign-in is in a closed editor or has expired, and follows rooms again after a new one', async () => {
    const provider = await start.provider({ tokenSeconds: 10 });
    const [band, hub] = await Promise.all([start.band(), start.hub({ provider })]);
    const host = { kind: 'editor', folder: band.project.path, trusted: true } as const;
    const first = await connectEditor(band);
    await signInAs('owner', first.client, hub.url, provider);
    assert.equal(dataFile(band, 'secrets.json'), '');
    await band.run(['server', 'stop']);

    const advice = /in VS Code's Secret Storage.*Open Band in VS Code, or run `band login`/;
    assert.match((await band.run(['rooms'])).stderr, advice);
    assert.match((await whoami(band)).detail, advice);

    const editor = await connectEditor(band, first.storage);
    await editor.until(({ state }) => state === 'online');
    await editor.client.request(protocol.openHost, host);
    await editor.client.request(protocol.addAgent, engineer);
    band.model.script(ENGINEER, [say('Before.'), say('After.')]);
    const { room } = await editor.client.request(protocol.createRoom, { text: 'Go.' });
    const watched = await watchRoom(editor.client, room.id);
    await watched.until(() => watched.messages().at(-1)?.text === 'Before.');

    await provider.endSessions();
    await editor.until(({ state }) => state === 'expired');
    assert.equal((await band.run(['whoami'])).code, 3);
    // A window must be able to open, or it could not offer Sign In.
    await (await connectEditor(band, first.storage)).client.request(protocol.openHost, host);

    assert.equal((await signInAs('owner', editor.client, hub.url, provider)).state, 'online');
    await watched.send('Again.');
    await watched.until(() => watched.messages().at(-1)?.text === 'After.');
    assert.deepEqual(editor.switches, []);
    assert.equal(editor.storage.size, 1);
  });

  it('stays usable on the local account when the record is damaged or newer', async () => {
    const band = await start.band();
    await band.run(['server', 'start']);
    for (const [content, detail] of [
      ['{"version":1,"signedIn":', /account\.json cannot be read\. Sign in again/],
      ['{"version":2}', /account\.json was written by a newer Band/],
    ] as const) {
      await band.run(['server', 'stop']);
      writeFileSync(join(band.bandHome, 'data', 'account.json'), content);
      const account = await whoami(band);
      assert.equal(account.kind, 'local');
      assert.match(account.detail, detail);
    }
    assert.match((await band.run(['login', 'localhost:1'])).stderr, /written by a newer Band/);
    assert.equal(dataFile(band, 'account.json'), '{"version":2}');
  });
});

/** A tool's short-lived child may be gone by now. */
function readIfThere(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

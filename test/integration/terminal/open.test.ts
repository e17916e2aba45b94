/** `band open` from outside: its command line, whom it admits, and what it answers a tab. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { delimiter, join } from 'node:path';
import { tabAttention } from '../../../client/ui/browser-messages.ts';
import { readStored, writeStored } from '../../../client/ui/shell.ts';
import * as protocol from '../../../server/protocol/index.ts';
import { serveApp } from '../../rig/app.ts';
import type { Band, CommandOptions } from '../../rig/band.ts';
import { runCommand, say } from '../../rig/model/steps.ts';
import { openTab, redeemLink } from '../../rig/tab.ts';
import { ENGINEER, engineer, longCommand, useTeams } from '../../rig/team.ts';

describe('band open', () => {
  const createTeam = useTeams();

  async function serve(band: Band, options?: CommandOptions) {
    const { command, url } = await serveApp(band, options);
    const session = await redeemLink(url);
    return { command, url, session, tab: await openTab(session) };
  }

  it('admits once by each link, and a fetch of the link uses up nothing', async () => {
    const { command, url } = await serveApp(await createTeam([]));
    const page = await fetch(url);
    assert.equal(page.headers.get('set-cookie'), null);
    assert.match(page.headers.get('content-security-policy')!, /default-src 'none'.*frame-ancestors 'none'/);
    const session = await redeemLink(url);
    await assert.rejects(redeemLink(url), /used or replaced/);

    command.write('\n\n');
    await command.waitForEvent(() => command.events.length === 3);
    const [, replaced, fresh] = command.events;
    await assert.rejects(redeemLink(replaced!.url), /used or replaced/);
    assert.deepEqual(await redeemLink(fresh!.url), session);
  });

  it('refuses a foreign Host, a foreign Origin and a wrong secret', async () => {
    const { session } = await serve(await createTeam([]));
    const { origin, secret } = session;
    const status = async (path: string, headers: Record<string, string>) => {
      const [response] = (await once(get(origin, { path, headers }), 'response')) as [IncomingMessage];
      return response.resume().statusCode;
    };
    const authorization = `Bearer ${secret}`;
    assert.equal(await status('/session', { authorization }), 200);
    const foreign: Record<string, string>[] = [
      { host: `stranger.invalid:${new URL(origin).port}` },
      { origin: 'http://stranger.invalid' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ];
    for (const headers of foreign) {
      assert.equal(await status('/', headers), 403);
      assert.equal(await status('/session', { authorization, ...headers }), 403);
      await assert.rejects(openTab(session, headers), /403/);
    }
    assert.equal(await status('/session', { authorization: 'Bearer wrong' }), 401);
    assert.equal(await status('/../build.json', { authorization }), 404);
    await assert.rejects(openTab({ origin, secret: 'wrong' }), /403/);
  });

  it('relays only what the app needs, and outlives a bad or oversized frame', async () => {
    const band = await createTeam([engineer]);
    const { session, tab } = await serve(band);
    const { openHost, setSetting, getSettings, stopServer, uploadFile, downloadFile } = protocol;
    for (const type of [openHost, setSetting, getSettings, stopServer, uploadFile, downloadFile]) {
      await assert.rejects(tab.request<protocol.RequestType>(type, {}), /may not send/);
    }
    await assert.rejects(tab.request<protocol.RequestType>(readStored, {}), { reason: 'invalid-input' });
    for (const [frame, code] of [
      ['{', 1008],
      ['x'.repeat(protocol.limits.frameBytes + 1), 1009],
    ] as const) {
      const { socket } = await openTab(session);
      socket.send(frame);
      assert.equal((await once(socket, 'close'))[0], code);
    }
    assert.equal((await tab.request(protocol.listAgents, {})).agents[0]?.name, 'Engineer');
  });

  it('drops a tab that has stopped reading', async () => {
    const { session, tab } = await serve(await createTeam([]));
    const shelf = { scope: 'folder', key: 'large' } as const;
    await tab.request(writeStored, { ...shelf, value: 'x'.repeat(4_000_000) });
    const slow = await openTab(session);
    slow.socket.pause();
    const answers = Promise.all(Array.from({ length: 12 }, () => slow.request(readStored, shelf)));
    // The store keeps order, so once this write shows, every read above has been answered.
    const marker = { scope: 'folder', key: 'marker' } as const;
    slow.request(writeStored, { ...marker, value: true }).catch(() => undefined);
    while (!(await tab.request(readStored, marker)).value);
    slow.socket.resume();
    await assert.rejects(answers, /socket closed/);
  });

  it('keeps stored values across restarts, by folder or for the machine', async () => {
    const band = await createTeam([]);
    const [inFolder, onMachine] = [
      { scope: 'folder', key: '../a' },
      { scope: 'machine', key: '../a' },
    ] as const;
    const first = await serve(band);
    await first.tab.request(writeStored, { ...inFolder, value: { text: 'here' } });
    await first.tab.request(writeStored, { ...onMachine, value: 'everywhere' });
    first.command.signal('SIGKILL');

    const [{ tab }, { tab: elsewhere }] = [await serve(band), await serve(band, { cwd: band.home })];
    assert.deepEqual(await tab.request(readStored, inFolder), { value: { text: 'here' } });
    assert.deepEqual(await elsewhere.request(readStored, inFolder), { value: null });
    assert.deepEqual(await elsewhere.request(readStored, onMachine), { value: 'everywhere' });

    await tab.request(writeStored, { ...inFolder, value: null });
    const folder = join(band.bandHome, 'browser', 'stored');
    const [remaining, ...others] = fs.readdirSync(folder);
    assert.deepEqual(others, []);
    fs.writeFileSync(join(folder, remaining!), '{"version":2}');
    await assert.rejects(tab.request(writeStored, { ...onMachine, value: 1 }), /A newer Band wrote/);
  });

  it("leaves a tab's room open and unreset whatever other tabs do", async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('One.'), say('Two.')]);
    const { session, tab } = await serve(band);
    const roomId = (await tab.request(protocol.createRoom, { text: 'First' })).room.id;
    const hasHeard = (text: string) =>
      tab.notifications(protocol.roomEvent).some(({ event }) => JSON.stringify(event).includes(text));
    await tab.request(protocol.openRoom, { roomId });

    const other = await openTab(session);
    await other.request(protocol.openRoom, { roomId });
    await other.request(protocol.closeRoom, { roomId });
    const heardByOther = other.notifications(protocol.roomEvent).length;
    await other.request(protocol.sendMessage, { roomId, text: 'Second' });
    await tab.until(() => hasHeard('Second'));
    assert.equal(
      tab.notifications(protocol.roomEvent).filter(({ event }) => event.type === 'snapshot').length,
      1,
    );
    assert.equal(other.notifications(protocol.roomEvent).length, heardByOther);
  });

  it('brings an alert to the tab that had the focus last', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [runCommand('touch made')]);
    const { session, tab: latest } = await serve(band);
    const other = await openTab(session);
    await latest.request(tabAttention, { focused: false, roomId: null });
    await other.request(tabAttention, { focused: false, roomId: null });
    for (const focused of [true, false]) await latest.request(tabAttention, { focused, roomId: null });
    await other.request(protocol.createRoom, { text: 'Make a file' });
    const alert = await latest.until(() => latest.notifications(protocol.hostAlert)[0]);
    assert.deepEqual([alert.type, other.notifications(protocol.hostAlert)], ['approval', []]);
  });

  it('stops its agents on Ctrl+C, and then exits with 0', async () => {
    const band = await createTeam([{ ...engineer, harness: 'claude-code', permission: 'full' }]);
    const long = longCommand(band);
    band.model.script(ENGINEER, [runCommand(long.text)]);
    const { command, tab } = await serve(band);
    await tab.request(protocol.createRoom, { text: 'Work' });
    await long.started();
    command.signal('SIGINT');
    const { code, stderr } = await command.finished;
    assert.deepEqual([code, stderr], [0, '']);
    const client = await band.connect();
    assert.equal((await client.request(protocol.serverStatus, {})).sessions, 0);
    assert.equal((await client.request(protocol.listRooms, {})).rooms[0]?.state, 'interrupted');
  });

  it('replaces a server that crashed, but leaves a stopped one until asked', async () => {
    const band = await createTeam([]);
    const { tab } = await serve(band);
    const reach = (count: number) => tab.until(() => tab.links().length >= count);
    await reach(1);
    await band.killServer();
    await reach(3);
    await band.run(['server', 'stop']);
    await reach(5);
    tab.socket.send(JSON.stringify({ type: 'action', action: 'reconnect' }));
    await reach(7);
    assert.deepEqual(
      tab.links().map(({ state }) => state),
      ['connected', 'connecting', 'connected', 'connecting', 'disconnected', 'connecting', 'connected'],
    );
  });

  it('on a terminal, starts the default browser and prints a new link on Enter', async function () {
    if (process.platform !== 'linux') this.skip();
    const band = await createTeam([]);
    const [programs, record] = [join(band.root, 'programs'), join(band.root, 'opened')];
    fs.mkdirSync(programs);
    fs.writeFileSync(join(programs, 'xdg-open'), `#!/bin/sh\nprintf %s "$1" > ${record}\nexit 3\n`, {
      mode: 0o755,
    });
    const environment = { PATH: programs + delimiter + band.environment.PATH };
    const command = band.startOnTerminal(['open'], { environment });
    const link = /(http:\S+)\s/;
    const [, first] = await command.waitForText(link);
    await command.waitForText(/Enter prints a new one[^]*No browser could be started/);
    assert.equal(fs.readFileSync(record, 'utf8'), first);
    command.write('\r');
    await redeemLink((await command.waitForText(link))[1]!);
    command.write('\x03');
    assert.equal((await command.finished).code, 0);
  });

  it('names a port that is taken or is no port', async () => {
    const band = await createTeam([]);
    const { port } = new URL((await serveApp(band)).url);
    const taken = await band.run(['open', '--no-browser', '--port', port]);
    assert.match(taken.stderr, new RegExp(`Port ${port} cannot be opened: it is in use`));
    const wrong = await band.run(['open', '--port', '70000']);
    assert.match(wrong.stderr, /from 0 to 65535/);
    assert.deepEqual([taken.code, wrong.code], [2, 2]);
  });
});

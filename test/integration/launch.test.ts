/** How clients find, start and replace the user's one server. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import {
  type BandClient,
  addAgent,
  ConnectionError,
  createRoom,
  limits,
  listAgents,
  openHost,
  readBuild,
  Refusal,
  sendMessage,
  type ServerStatus,
  serverStatus,
  stopServer,
} from '../../client/sdk/index.ts';
import { type Band, copyPackage, createBand } from '../rig/band.ts';
import { hold, say } from '../rig/model/steps.ts';

describe('launching the server', () => {
  let band: Band;
  beforeEach(async () => (band = await createBand({ tools: ['codex'] })));
  afterEach(() => band.dispose());

  const statusOf = (client: BandClient) => client.request(serverStatus, {});
  const closeOf = (client: BandClient) => new Promise<void>((resolve) => client.onClose(resolve));
  const otherBuild = (offset: number) =>
    copyPackage(join(band.root, 'other'), readBuild(band.packageRoot).builtAt + offset);

  it('starts one server for clients that race', async () => {
    const results = await Promise.all([1, 2, 3, 4].map(() => band.run(['server', 'start', '--json'])));
    const pid = await band.serverPid();
    assert.deepEqual(
      results.map(({ code, stderr, events }) => ({ code, stderr, pid: events[0]?.pid })),
      results.map(() => ({ code: 0, stderr: '', pid })),
    );
    assert.deepEqual(
      fs.readdirSync(band.bandHome).filter((name) => name.startsWith('staging')),
      [],
    );
  });

  it('runs from its own copy, in a private folder, without the Node options of its starter', async function () {
    if (process.platform === 'win32') this.skip();
    fs.chmodSync(band.bandHome, 0o755);
    const environment = { ...band.environment, NODE_OPTIONS: '--require ./missing.js' };
    const client = await band.connect({ environment });
    const { version, builtAt } = readBuild(band.packageRoot);
    fs.rmSync(band.packageRoot, { recursive: true });

    assert.equal(fs.statSync(band.bandHome).mode & 0o777, 0o700);
    assert.ok(fs.existsSync(join(band.bandHome, 'runtime', `${version}-${builtAt}`, 'skills', 'band-room')));
    assert.equal((await client.request(addAgent, { name: 'Engineer', harness: 'codex' })).name, 'Engineer');
  });

  it('starts over a damaged code cache, and writes a good one', async () => {
    await band.connect();
    const { version, builtAt } = readBuild(band.packageRoot);
    const folder = join(band.bandHome, 'runtime', `${version}-${builtAt}`, 'server');
    const cache = join(folder, `server.cjs.${process.arch}-${process.versions.v8}.cache`);
    const until = async (isDone: () => boolean) => {
      const watcher = fs.watch(folder);
      while (!isDone()) await once(watcher, 'change');
      watcher.close();
    };
    await until(() => fs.existsSync(cache));
    await band.killServer();
    // V8 checks only the header.
    const damaged = fs.readFileSync(cache).fill(0xff, 1000);
    fs.writeFileSync(cache, damaged);

    assert.deepEqual((await (await band.connect()).request(listAgents, {})).agents, []);
    await until(() => !fs.readFileSync(cache).equals(damaged));
  });

  it('starts anew after kill -9 left a stale record', async () => {
    const first = await band.connect();
    await first.request(addAgent, { name: 'Engineer', harness: 'codex' });
    const { pid } = await statusOf(first);
    await band.killServer();
    await assert.rejects(statusOf(first), { name: 'ConnectionError', problem: 'lost' });
    await assert.rejects(band.connect({ start: false }), { problem: 'not-running' });

    const second = await band.connect();
    assert.notEqual((await statusOf(second)).pid, pid);
    assert.equal((await second.request(listAgents, {})).agents.length, 1);
  });

  it('starts over a record that is not JSON', async () => {
    fs.mkdirSync(join(band.bandHome, 'run'));
    fs.writeFileSync(join(band.bandHome, 'run', 'server.json'), '{"vers');
    assert.equal((await statusOf(await band.connect())).pid, await band.serverPid());
  });

  it('gets a new server while the old one is on its way out', async () => {
    const leaving = await band.connect();
    const { pid } = await statusOf(leaving);
    await leaving.request(stopServer, {});
    assert.notEqual((await statusOf(await band.connect())).pid, pid);
  });

  it('works in a folder whose path is too long for a socket, and has spaces', async () => {
    const environment = { BAND_HOME: join(band.root, 'a long folder name é '.repeat(8).trim(), 'band') };
    const started = await band.run(['server', 'start', '--json'], { environment });
    const status = await band.run(['server', 'status', '--json'], { environment });
    assert.equal(started.events[0]?.home, environment.BAND_HOME, started.stderr);
    assert.equal(status.events[0]?.pid, started.events[0]?.pid);
  });

  it('lets a newer client replace an idle server', async () => {
    const old = await band.connect();
    const packageRoot = otherBuild(+1);
    const { build } = await statusOf(await band.connect({ packageRoot }));
    await closeOf(old);
    assert.deepEqual(build, readBuild(packageRoot));
  });

  it('lets an older client use a newer server', async () => {
    const newer = await statusOf(await band.connect());
    const { pid, build } = await statusOf(await band.connect({ packageRoot: otherBuild(-1) }));
    assert.deepEqual({ pid, build }, { pid: newer.pid, build: newer.build });
  });

  it('leaves a busy server running, and tells the newer client', async () => {
    const turn = hold(say('Done.'));
    band.model.script('', [turn]);
    const host = await band.connect();
    await host.request(addAgent, { name: 'Engineer', harness: 'codex' });
    await host.request(openHost, { kind: 'terminal', folder: band.project.path, trusted: true });
    await host.request(createRoom, { text: 'Work' });
    await turn.reached;

    const packageRoot = otherBuild(+1);
    const outdated: ServerStatus[] = [];
    const newer = await band.connect({ packageRoot, onOutdated: (status) => outdated.push(status) });
    const { pid } = await statusOf(host);
    assert.deepEqual([(await statusOf(newer)).pid, ...outdated.map((status) => status.pid)], [pid, pid]);

    const { code, stderr } = await band.run(['rooms'], { packageRoot });
    assert.equal(code, 0);
    assert.match(stderr, /older server.*band server stop/);
  });

  it("shows the server's own reason for not starting", async () => {
    fs.mkdirSync(join(band.bandHome, 'data'));
    fs.writeFileSync(join(band.bandHome, 'data', 'hub.db'), 'This is no database. '.repeat(100));
    await assert.rejects(band.connect(), (error) => {
      assert.ok(error instanceof ConnectionError);
      assert.equal(error.problem, 'start-failed');
      assert.match(error.message, /hub\.db/);
      return true;
    });
  });

  it('names the log when the server ends without a word', async () => {
    fs.writeFileSync(join(band.packageRoot, 'dist', 'server', 'main.cjs'), 'throw new Error("Damaged");');
    await assert.rejects(band.connect(), { problem: 'start-failed', message: /server\.log/ });
    assert.match(fs.readFileSync(join(band.bandHome, 'logs', 'server.log'), 'utf8'), /Damaged/);
  });

  it('refuses an oversized frame before sending it, and stays connected', async () => {
    const client = await band.connect();
    const sending = client.request(sendMessage, { roomId: 'any', text: 'x'.repeat(limits.frameBytes) });
    await assert.rejects(sending, (error) => error instanceof Refusal && error.reason === 'too-large');
    assert.equal((await statusOf(client)).clients, 1);
  });
});

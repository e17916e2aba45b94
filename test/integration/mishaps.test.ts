/** What the `band` command says and keeps when the disk is full, a store is damaged or too new, or a folder is gone. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { addAgent, roomHistory, setSetting } from '../../server/protocol/index.ts';
import { openSqlite, type SqliteFile } from '../../server/storage/sqlite.ts';
import { createBand, type Band, type CommandResult } from '../rig/band.ts';
import { hold, say, writeFile } from '../rig/model/steps.ts';
import { requireProgram } from '../rig/prerequisite.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { mountSmallDisk } from '../rig/small-disk.ts';
import { engineer } from '../rig/team.ts';

function assertFails({ code, stderr }: CommandResult, ...patterns: RegExp[]): void {
  assert.notEqual(code, 0);
  for (const pattern of patterns) assert.match(stderr, pattern);
  assert.doesNotMatch(stderr, /\n +at /);
}

function textsOf({ code, stderr, events }: CommandResult): string[] {
  assert.equal(code, 0, stderr);
  return events.flatMap(({ type, text }) => (type === 'message' ? text : []));
}

describe('a full disk', () => {
  it('stops a turn, a message and a start with the fix, and the task ends once there is room', async function () {
    requireProgram(this, { names: ['nsenter'], install: 'Install util-linux.' });
    const band = await createBand({ tools: ['codex'] });
    const disk = await mountSmallDisk(band);
    const fix = /(disk is full|no space left).*Free some space/;
    try {
      if (!disk) return this.skip();
      disk.fill();
      assertFails(await disk.run(['rooms']), fix);
      disk.free();

      fs.writeFileSync(disk.pathOf('settings.json'), '{ "version": 1, "server.idleSeconds": 300 }');
      await disk.run(['agent', 'add', 'Engineer', '--harness', 'codex']);
      const reply = hold(say('Lost in the turn.'));
      band.model.script('', [reply, say('Done.')]);
      const running = disk.start(['run', 'Go.', '--json']);
      const [{ id }] = await Promise.all([running.waitForEvent('room'), reply.reached]);
      // The log then has no room either.
      fs.truncateSync(disk.pathOf('logs/server.log'), 4096);
      disk.fill();
      reply.release();
      assertFails(await running.finished, /team\.db/, fix);

      const kept = () =>
        ['settings.json', 'run/server.json'].map((file) => fs.readFileSync(disk.pathOf(file)));
      const before = kept();
      assertFails(await disk.run(['send', id, 'Refused.']), /hub\.db/, fix);
      assertFails(await disk.run(['trust']), fix);
      assertFails(await disk.run(['config', 'set', 'checks.returns', '4']), /no space left.*disk has room/);
      assert.deepEqual(textsOf(await disk.run(['log', id, '--json'])), ['Go.']);
      assert.deepEqual(kept(), before);

      disk.free();
      assert.deepEqual(textsOf(await disk.run(['run', '--room', id, '--json'])), ['Done.']);
      assert.deepEqual(kept(), before, 'The same server went on.');

      await disk.run(['server', 'stop']);
      const stores = () => ['hub.db', 'team.db'].map((file) => fs.readFileSync(disk.pathOf(`data/${file}`)));
      const stored = stores();
      disk.fill();
      assertFails(await disk.run(['rooms']), fix);
      assert.ok(stores().every((bytes, index) => bytes.equals(stored[index]!)));
      disk.free();
      assert.deepEqual(textsOf(await disk.run(['log', id, '--json'])), ['Go.', 'Done.']);
    } finally {
      await disk?.dispose();
      await band.dispose();
    }
  });
});

describe('a home with a finished task', () => {
  let band: Band;
  let roomId: string;
  const inData = (name = '') => join(band.bandHome, 'data', name);
  const backup = () => join(band.root, 'backup');
  const stop = () => stopRunningServer({ home: band.bandHome, environment: band.environment });
  const remove = (name: string) => {
    for (const ending of ['', '-wal', '-shm']) fs.rmSync(inData(name + ending), { force: true });
  };
  const restore = (name: string) => {
    remove(name);
    fs.copyFileSync(join(backup(), name), inData(name));
  };
  const storedTexts = async () => {
    const { entries } = await (await band.connect()).request(roomHistory, { roomId });
    return entries.flatMap((entry) => (entry.type === 'message' ? entry.text : []));
  };

  before(async () => {
    band = await createBand({ tools: ['codex'] });
    const client = await band.connect();
    await client.request(addAgent, { ...engineer, permission: 'edit' });
    await client.request(setSetting, { key: 'budgets.dailyUsd', value: 100 });
    band.model.script('', [writeFile('new.txt', 'New.\n'), say('Done.')]);
    band.model.respond('', () => say('Again.'));
    roomId = (await band.run(['run', 'Go.', '--json'])).events[0]!.id;
    await band.run(['hub', 'add-user', 'reader']);
    await stop();
    fs.cpSync(inData(), backup(), { recursive: true });
  });
  afterEach(async () => {
    await stop();
    fs.rmSync(inData(), { recursive: true });
    fs.cpSync(backup(), inData(), { recursive: true });
  });
  after(() => band.dispose());

  const commands = {
    'hub.db': ['rooms'],
    'team.db': ['rooms'],
    'spending.db': ['budget'],
    'shared-hub/hub.db': ['hub', 'add-user', 'writer'],
  };
  for (const [name, words] of Object.entries(commands)) {
    it(`refuses a damaged or newer ${name} untouched, and goes on once it is restored`, async () => {
      const refuses = async (pattern: RegExp) => {
        const bytes = fs.readFileSync(inData(name));
        assertFails(await band.run(words), new RegExp(name), pattern);
        await stop();
        assert.ok(fs.readFileSync(inData(name)).equals(bytes));
        restore(name);
      };
      fs.writeFileSync(inData(name), fs.readFileSync(inData(name)).fill(0xff, 100, 4096));
      await refuses(/damaged.*restore a backup/);
      onCopy(inData(name), (file) => file.exec('insert into migrations values (999)'));
      await refuses(/newer Band.*format 999.*Update Band/);
      assert.equal((await band.run(words)).code, 0);
      assert.deepEqual(await storedTexts(), ['Go.', 'Done.']);
    });
  }

  for (const [name, table] of [
    ['hub.db', 'messages'],
    ['team.db', 'activity'],
  ] as const) {
    it(`names ${name} when only a page of its ${table} is damaged, and harms no other`, async () => {
      const [row] = onCopy(inData(name), (file) =>
        file.prepare('select rootpage from sqlite_master where name = ?').all([table]),
      );
      const start = 4096 * ((row as { rootpage: number }).rootpage - 1);
      const page = fs.readFileSync(inData(name)).subarray(start, start + 4096);
      const put = (bytes: Buffer) => {
        const whole = fs.readFileSync(inData(name));
        bytes.copy(whole, start);
        fs.writeFileSync(inData(name), whole);
      };
      put(Buffer.alloc(4096, 0xff));
      assertFails(
        await band.run(['log', roomId, '--activity']),
        new RegExp(name),
        /damaged.*restore a backup/,
      );
      await stop();
      put(page);
      assert.deepEqual(await storedTexts(), ['Go.', 'Done.']);
    });
  }

  it('keeps its agents when hub.db is moved away, and its rooms when that comes back', async () => {
    remove('hub.db');
    assert.deepEqual(textsOf(await band.run(['run', 'Afresh.', '--json'])), ['Afresh.', 'Again.']);
    await stop();
    restore('hub.db');
    assert.deepEqual(textsOf(await band.run(['run', 'More.', '--room', roomId, '--json'])), [
      'More.',
      'Again.',
    ]);
    assert.deepEqual(await storedTexts(), ['Go.', 'Done.', 'More.', 'Again.']);
  });

  it('keeps its messages and snapshots while team.db is away', async () => {
    remove('team.db');
    // The server has been through the snapshots once this one has gone.
    const stray = inData('snapshots/zz-deleted-room');
    fs.mkdirSync(stray);
    const watcher = fs.watch(inData('snapshots'));
    assert.deepEqual(await storedTexts(), ['Go.', 'Done.']);
    while (fs.existsSync(stray)) await new Promise((resolve) => watcher.once('change', resolve));
    watcher.close();
    assert.deepEqual(fs.readdirSync(inData('snapshots')), [roomId]);
  });

  it('says that the project is gone, keeps the room, and undoes a turn once it is back', async () => {
    const { path } = band.project;
    const copy = join(band.root, 'copy');
    fs.cpSync(path, copy, { recursive: true });
    const program = [process.execPath, join(band.packageRoot, 'dist', 'band.cjs')];
    const script = 'rm -r "$0" && exec "$@" run Go.';
    const inside = new RunningCommand(['sh', '-c', script, path, ...program], {
      cwd: path,
      env: band.environment,
    });
    assertFails(await inside.finished, /current folder has been deleted\. Put it back/);

    const outside = { cwd: band.root };
    assertFails(await band.run(['run', '--room', roomId], outside), /project, which is gone\. Put it back/);
    assertFails(await band.run(['changes', roomId], outside), /project no longer exists/);
    assert.deepEqual(await storedTexts(), ['Go.', 'Done.']);
    assert.ok(!fs.existsSync(path));

    fs.renameSync(copy, path);
    const { entries } = await (await band.connect()).request(roomHistory, { roomId });
    const { turnId } = entries.find((entry) => entry.type === 'changes')!;
    const { code, stderr } = await band.run(['undo', turnId]);
    assert.deepEqual([code, band.project.exists('new.txt')], [0, false], stderr);
  });
});

/** Works on a copy, because libsql keeps a file open, and its pages cached, after `close`. */
function onCopy<Result>(path: string, work: (file: SqliteFile) => Result): Result {
  const copy = `${path}.${randomUUID()}`;
  fs.copyFileSync(path, copy);
  const file = openSqlite(copy);
  try {
    return work(file);
  } finally {
    file.exec('pragma wal_checkpoint(truncate)');
    file.close();
    fs.copyFileSync(copy, path);
  }
}

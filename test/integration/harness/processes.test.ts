/** The process ledger, against real process trees that try hard to stay alive. */
import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { ProcessLedger } from '../../../server/harness/processes/ledger.ts';
import { parseWindowsListing, processTableFor } from '../../../server/harness/processes/process-table.ts';

const table = processTableFor(process.platform);

/** Ends by itself after two minutes, so that a failing test leaves nothing for long. */
const stubborn = `process.on('SIGTERM', () => {}); console.log(process.pid); setTimeout(() => {}, 120_000);`;
const starts = (script: string, options: string) =>
  `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(script)}], { stdio: 'inherit', ${options} }).unref();`;
const stays = `console.log(process.pid); setTimeout(() => {}, 120_000);`;

/** Each of these is tied to the tool by one thing only. */
const onlyByMarker = starts(starts(stubborn, 'detached: true'), 'detached: true');
const onlyByDescent = starts(stubborn, 'detached: true, env: {}');
const onlyByGroup = starts(starts(stubborn, 'env: {}'), '');

/** The shell has ended before the tool goes on. */
const leavesOneBehind = `require('child_process').execFileSync('/bin/sh', ['-c', '"$0" -e "$1" &', process.execPath, ${JSON.stringify(stays)}], { stdio: 'inherit' });`;

async function readPids(output: Readable, count: number) {
  const pids: number[] = [];
  for await (const line of createInterface(output)) if (pids.push(Number(line)) === count) break;
  assert.deepEqual(await alive(pids), pids);
  assert.equal(pids.length, count);
  return pids;
}

async function alive(pids: number[]) {
  const running = new Set((await table.list()).map((each) => each.pid));
  return pids.filter((pid) => running.has(pid));
}

describe('the process ledger', () => {
  let folder: string;
  const started: ChildProcess[] = [];
  beforeEach(() => (folder = mkdtempSync(path.join(tmpdir(), 'band-ledger-'))));
  afterEach(() => {
    for (const child of started.splice(0)) child.kill('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  });

  function startNode(...args: string[]) {
    const child = spawn(process.execPath, args, {
      env: {},
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    started.push(child);
    return child;
  }

  for (const [way, platform] of [
    ['/proc', 'linux'],
    ['ps', 'darwin'],
  ] as const) {
    it(`ends children that left the group, lost their parent or ignore SIGTERM, by ${way}`, async function () {
      if (!existsSync(way === 'ps' ? '/bin/ps' : '/proc/self')) this.skip();
      const ledger = new ProcessLedger(folder, processTableFor(platform));
      const tool = ledger.spawn(
        process.execPath,
        ['-e', onlyByMarker + onlyByDescent + onlyByGroup + stays],
        { env: {} },
      );
      const neighbour = ledger.spawn(process.execPath, ['-e', stays], { env: {} });
      const pids = await readPids(tool.child.stdout, 4);
      const neighbours = await readPids(neighbour.child.stdout, 1);

      await Promise.all([tool.end(), tool.end()]);
      assert.deepEqual(await alive([...pids, ...neighbours]), neighbours);
      await neighbour.end();
      assert.deepEqual(await neighbour.exited, { code: null, signal: 'SIGTERM' });
      assert.deepEqual(readdirSync(folder), []);
    });
  }

  it('ends what a crashed tool left, without being asked', async () => {
    const tool = new ProcessLedger(folder).spawn(
      process.execPath,
      ['-e', onlyByMarker + onlyByGroup + stays],
      { env: {} },
    );
    const pids = await readPids(tool.child.stdout, 3);
    tool.child.stdout.resume();
    tool.child.kill('SIGKILL');
    // The children share the tool's pipes, which close only when the last of them has gone.
    await once(tool.child, 'close');
    await tool.end();
    assert.deepEqual(await alive(pids), []);
  });

  it('reports a program that cannot be started, and keeps no record of it', async () => {
    const tool = new ProcessLedger(folder).spawn(path.join(folder, 'missing'), [], { env: {} });
    assert.match(String((await tool.exited).error), /ENOENT/);
    await tool.end();
    assert.deepEqual(readdirSync(folder), []);
  });

  it("sweeps up after a killed server, but leaves a living server's tools alone", async () => {
    const ledgerModule = new URL('../../../server/harness/processes/ledger.ts', import.meta.url).href;
    const toolArguments = JSON.stringify(['-e', onlyByMarker + onlyByDescent + stays]);
    const server = startNode(
      '--import=tsx',
      '--input-type=module',
      '-e',
      `const { ProcessLedger } = await import(${JSON.stringify(ledgerModule)});
       new ProcessLedger(${JSON.stringify(folder)}).spawn(process.execPath, ${toolArguments}, { env: {} })
         .child.stdout.pipe(process.stdout);`,
    );
    const pids = await readPids(server.stdout, 3);
    await new ProcessLedger(folder).sweep();
    assert.deepEqual(await alive(pids), pids);

    server.kill('SIGKILL');
    await once(server, 'exit');
    assert.deepEqual(await alive(pids), pids);
    await new ProcessLedger(folder).sweep();
    assert.deepEqual(await alive(pids), []);
    assert.deepEqual(readdirSync(folder), []);
  });

  it('ends a recorded pid only if its start time matches and the record can be understood', async () => {
    const pids = await readPids(startNode('-e', stays).stdout, 1);
    const { pid, startTime } = (await table.list()).find((each) => each.pid === pids[0])!;
    const record = (version: number, recordedStart: string) => {
      const marker = randomUUID();
      const text = JSON.stringify({ version, marker, tool: { pid, startTime: recordedStart } });
      writeFileSync(path.join(folder, `${marker}.json`), text);
    };

    record(1, `${startTime}0`);
    record(1, `another boot${startTime.slice(8)}`);
    record(2, startTime);
    writeFileSync(path.join(folder, 'damaged.json'), '{"version":');
    await new ProcessLedger(folder).sweep();
    assert.deepEqual(await alive(pids), pids);

    record(1, startTime);
    await new ProcessLedger(folder).sweep();
    assert.deepEqual(await alive(pids), []);
  });

  it('on Windows, takes no process for the child of a younger one that reuses a pid', () => {
    const listing = '40 4 134000000000000005\r\n41 40 134000000000000006\r\n42 40 134000000000000004\r\n';
    assert.deepEqual(
      parseWindowsListing(listing).map(({ pid, parent }) => [pid, parent]),
      [
        [40, undefined],
        [41, 40],
        [42, undefined],
      ],
    );
  });

  it("tells what a command left in the background from the tool's own helpers, for one session", async () => {
    const ledger = new ProcessLedger(folder);
    const sessions = [starts(stays, ''), leavesOneBehind].map((script) => {
      const own = ledger.forOneSession();
      return { own, tool: own.spawn(process.execPath, ['-e', script + stays], { env: {} }) };
    });
    for (const { tool } of sessions) await readPids(tool.child.stdout, 2);
    const found = await Promise.all(sessions.map(({ own }) => own.hasBackgroundWork()));
    await Promise.all(sessions.map(({ tool }) => tool.end()));
    assert.deepEqual(found, [false, true]);
  });
});

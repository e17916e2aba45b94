/** The helper's limits, with a small process in its place that hangs or crashes when asked to. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { helperDefaults } from '../../server/spelling/helper-process.ts';
import { spellingStatus } from '../../server/spelling/status.ts';
import { Supervisor, type SupervisorOptions } from '../../server/spelling/supervisor.ts';
import { untilGone } from '../rig/tool-processes.ts';

const UNRELIABLE = `
  process.on('message', ({ suggest }) => {
    while (suggest === 'hang');
    if (suggest === 'crash') throw new Error(suggest);
    process.send([String(process.pid)]);
  });
  process.send({ language: 'en' });`;
const NO_CHECKER = `process.send({ unavailable: 'No dictionary.' }, () => process.exit());`;

describe("the spelling helper's supervisor", () => {
  let folder: string;
  let supervisor: Supervisor | undefined;
  before(() => void (folder = mkdtempSync(join(tmpdir(), 'band-'))));
  afterEach(() => supervisor?.stop());
  after(() => rmSync(folder, { recursive: true }));

  function supervise(source: string, options: Partial<SupervisorOptions> = {}) {
    const entry = join(folder, 'helper.cjs');
    writeFileSync(entry, source);
    const log: string[] = [];
    const made = (supervisor = new Supervisor((line) => log.push(line), { entry, ...options }));
    return { entry, log, ask: async (suggest: string) => (await made.ask(() => ({ suggest })))[0] };
  }

  it('ends a helper that hangs, and counts only failures in a row', async () => {
    const { ask, log } = supervise(UNRELIABLE, { answerMs: 1500 });
    const first = await ask('word');
    assert.equal(await ask('hang'), undefined);
    await untilGone(Number(first));
    await ask('crash');
    assert.ok(await ask('word'));
    await ask('crash');
    assert.ok(await ask('word'));
    assert.deepEqual(log, [
      'The spelling helper did not answer in 1.5 seconds.',
      ...Array<string>(3).fill('The spelling helper ended with exit code 1.'),
    ]);
  });

  it('gives up after three failures, until it is reset', async () => {
    const { ask, log } = supervise(UNRELIABLE);
    for (let failure = 0; failure < 3; failure++) await ask('crash');
    supervisor?.stop();
    assert.equal(await ask('word'), undefined);
    assert.match(log.at(-1)!, /off after 3 failures/);
    supervisor?.reset();
    assert.ok(await ask('word'));
  });

  it('ends an idle helper, which is no failure', async () => {
    const { ask, log } = supervise(UNRELIABLE, { idleMs: 50 });
    await untilGone(Number(await ask('word')));
    assert.ok(await ask('word'));
    assert.deepEqual(log, []);
  });

  it('is silent with no checker, and the status says why', async () => {
    const { ask, log, entry } = supervise(NO_CHECKER);
    for (let tries = 0; tries < 4; tries++) assert.equal(await ask('word'), undefined);
    assert.deepEqual(log, []);
    assert.deepEqual(await spellingStatus({ ...helperDefaults, entry }), {
      available: false,
      detail: 'No dictionary.',
    });
  });
});

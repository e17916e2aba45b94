/** What keeps Band's own work on a room in order. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import { describeDuration } from '../../server/protocol/index.ts';
import { Jobs } from '../../server/team/work/jobs.ts';
import { Locks } from '../../server/team/work/locks.ts';

describe("a room's jobs", () => {
  it('keep it busy until their end has been dealt with, and are all ended by a Stop', async () => {
    const seen: string[] = [];
    const jobs: Jobs = new Jobs({
      changed: () => undefined,
      ended: async () => void seen.push(`running ${jobs.isRunning}, busy ${jobs.isBusy}`),
      log: (line) => seen.push(line),
    });
    jobs.start(async (stopping) => {
      await once(stopping, 'abort');
      stopping.throwIfAborted();
    });
    await nextTick();
    await jobs.stop('Stopped.');
    assert.deepEqual(seen, ['running false, busy true']);
    assert.equal(jobs.isBusy, false);
    assert.equal(await jobs.run(async (stopping) => stopping.aborted), false);
  });
});

describe('a lock', () => {
  it('stays with its holder when the next in line gives up', async () => {
    const locks = new Locks();
    const order: string[] = [];
    const [first, impatient] = [new AbortController(), new AbortController()];
    const holding = locks.hold('a', () => once(first.signal, 'abort').then(() => order.push('first')));
    const givenUp = locks.hold('a', async () => order.push('second'), impatient.signal);
    const waiting = locks.hold('a', async () => order.push('third'));
    impatient.abort('You stopped it.');
    await assert.rejects(givenUp, /You stopped it/);
    await locks.hold('b', async () => order.push('other key'));
    await nextTick();
    first.abort();
    await Promise.all([holding, waiting]);
    await nextTick();
    assert.deepEqual(order, ['other key', 'first', 'third']);
    assert.equal(locks.isHeld('a'), false);
  });
});

describe('a duration', () => {
  it('is worded in its two largest units', () => {
    assert.deepEqual([0, 440, 960, 59_600, 303_000, 3_600_000, 7_830_000].map(describeDuration), [
      '0.1 s',
      '0.4 s',
      '1 s',
      '1 min',
      '5 min 3 s',
      '1 h',
      '2 h 10 min',
    ]);
  });
});

/** The fault run of `npm run soak`, cut short, and the judges of both long runs. */
import assert from 'node:assert/strict';
import type { MessageEntry } from '../../server/protocol/index.ts';
import { line, stages } from '../soak/conversation.ts';
import { runFaults } from '../soak/faults.ts';
import { findGrowth } from '../soak/memory.ts';
import { findBrokenPromises, type Aftermath } from '../soak/verdict.ts';

describe('a conversation that is hurt at random points', () => {
  for (const { embedded, kinds } of [
    { embedded: false, kinds: 8 },
    { embedded: true, kinds: 5 },
  ]) {
    it(`loses, doubles and leaves nothing, on ${embedded ? 'the embedded' : 'a shared'} hub`, async () => {
      const run = await runFaults({ seed: 1, points: 2 * kinds, embedded });
      assert.deepEqual(findBrokenPromises(run), [], run.serverLog);
      const endings = run.timeline.map((entry) => entry.type === 'approval' && entry.approval.ending?.type);
      assert.ok(endings.includes('withdrawn'), 'No fault met a waiting approval.');
    });
  }
});

describe('the judges of the long runs', () => {
  const messages = stages.map(
    (stage) =>
      ({ type: 'message', id: stage, text: line(1, stage), receipts: [] }) as unknown as MessageEntry,
  );
  const judge = (change: Partial<Aftermath>) =>
    findBrokenPromises({
      jobs: 1,
      acknowledged: messages,
      timeline: messages,
      listedApprovals: [],
      leftProcesses: [],
      surprises: [],
      ...change,
    });

  it('name each broken promise', () => {
    assert.deepEqual(judge({}), []);
    assert.deepEqual(judge({ timeline: messages.slice(1) }), [
      'Lost after it was acknowledged: Job 1 is wanted.',
      'Never said: Job 1 is wanted.',
    ]);
    assert.deepEqual(judge({ timeline: [...messages, messages[1]!] }), ['Doubled: Job 1 is assigned.']);
    assert.deepEqual(judge({ listedApprovals: [{ ending: null, summary: 'Run it' } as never] }), [
      'Approval left waiting: Run it',
    ]);
    assert.deepEqual(
      judge({ leftProcesses: [{ pid: 7, parent: 1, command: 'sleep', session: undefined }] }),
      ['Process left behind: 7 sleep'],
    );
  });

  it('tell a leak of 1 KiB a turn from a warm-up', () => {
    const samples = (heapAt: (turns: number) => number) =>
      Array.from({ length: 25 }, (_, index) => 200 * index).map((turns) => ({
        turns,
        heap: heapAt(turns),
        resident: 150,
      }));
    assert.deepEqual(findGrowth(samples((turns) => 30 + Math.min(turns, 500) / 50)), []);
    assert.match(findGrowth(samples((turns) => 30 + turns / 1024)).join(), /heap memory grew/);
  });
});

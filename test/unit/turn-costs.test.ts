/** Adding up turns in a real store, and saying the result. */
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TurnUsage } from '../../server/harness/coding-agent.ts';
import { describeSpending, shortCost, sumCosts, type TurnCost } from '../../server/protocol/index.ts';
import { openTeamDatabase, type TeamDatabase } from '../../server/team/store/database.ts';
import { RoomRecords } from '../../server/team/store/room-records.ts';
import { TurnCosts } from '../../server/team/store/turn-costs.ts';

type Turn = Partial<TurnUsage> & { outcome?: TurnCost['outcome'] };

/** At $1.25, $0.125 and $10: $0.75 + $0.05 + $1. */
const estimated = {
  model: 'gpt-5',
  inputTokens: 1_000_000,
  cachedInputTokens: 400_000,
  outputTokens: 100_000,
};
const reported = { ...estimated, costUsd: 0.2 };
const unpriced = { model: 'mystery', inputTokens: 900, outputTokens: 100 };

describe('the cost of turns', () => {
  let home: string;
  let database: TeamDatabase;
  let costs: TurnCosts;
  before(async () => {
    home = mkdtempSync(join(tmpdir(), 'band-costs-'));
    database = await openTeamDatabase(join(home, 'team.db'));
    costs = new TurnCosts(database, home);
  });
  after(async () => {
    await database.destroy();
    rmSync(home, { recursive: true });
  });

  async function record(roomId: string, turns: readonly Turn[]): Promise<void> {
    await new RoomRecords(database).bind(roomId, home);
    for (const [index, { outcome = 'completed', ...usage }] of turns.entries()) {
      await costs.begin(`${roomId} ${index}`, roomId, 'agent');
      const nothing = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: null };
      await costs.end(`${roomId} ${index}`, outcome, { ...nothing, ...usage });
    }
  }

  for (const [turns, usd, short, long] of [
    [[reported], 0.2, '$0.20', '$0.20 · 1,100,000 tokens'],
    [[estimated], 1.8, '~$1.80', '$1.80 (estimated) · 1,100,000 tokens'],
    [[reported, estimated], 2, '~$2.00', '$2.00 (partly estimated) · 2,200,000 tokens'],
    [[{ costUsd: 0 }], 0, '$0.00', '$0.00'],
    [[{ model: 'gpt-5' }], null, 'unknown', 'an unknown cost'],
    [[unpriced], null, 'unknown', '1,000 tokens of unknown price'],
    [[unpriced, {}], null, 'unknown', '1,000 tokens of unknown price + an unknown cost'],
    [[reported, unpriced], null, '$0.20+', '$0.20 + 1,000 tokens of unknown price · 1,101,000 tokens'],
    [
      [{ ...estimated, outcome: 'lost' }],
      null,
      '~$1.80+',
      '$1.80 (estimated) + an unknown cost · 1,100,000+ tokens',
    ],
  ] as const) {
    it(`can be ${long}`, async () => {
      await record(long, turns);
      const total = await costs.total(long);
      assert.deepEqual([total.usd, shortCost(total), describeSpending(total)], [usd, short, long]);
      const listed = await costs.turns(long, { since: 0, limit: 10 });
      assert.deepEqual(sumCosts(listed.map(({ cost }) => cost)), total);
    });
  }

  it('pages turns that started together, and counts a running one only once it is lost', async () => {
    await record('paged', [reported, reported, reported]);
    await database.updateTable('turns').set({ started_at: 5 }).where('room_id', '=', 'paged').execute();
    await costs.begin('running', 'paged', 'agent');
    const ids = async (before?: string) =>
      (await costs.turns('paged', { since: 0, limit: 2, before })).map(({ id }) => id);
    assert.deepEqual([await ids(), await ids('paged 1')], [['paged 2', 'paged 1'], ['paged 0']]);
    assert.equal((await costs.total('paged')).usd, 0.6);
    await costs.abandon();
    assert.equal((await costs.total('paged')).usd, null);
  });
});

/**
 * What each turn used. A turn is recorded before it starts, so that a crash cannot hide its spend.
 * Only what a tool reported is stored. Estimates are worked out on reading, so a corrected price corrects the history.
 */
import { join } from 'node:path';
import { sql, type SqlBool, type Expression } from 'kysely';
import type { TurnUsage } from '../../harness/coding-agent.ts';
import { sumCosts, type AgentCost, type Cost, type CostEntry, type TurnCost } from '../../protocol/index.ts';
import { PriceFile } from '../cost/price-file.ts';
import type { TeamDatabase } from './database.ts';
import { CACHED_TOKENS, columnsOf, USAGE_SUMS } from './usage-columns.ts';

/** Nobody knows all that a turn used if it was cut short or, with no figure from the tool, was lost or shows no tokens. */
const IS_COUNTED = sql<number>`(not cut_short and (cost_usd is not null or (outcome != 'lost' and input_tokens + output_tokens > 0)))`;

interface Group {
  agentId: string;
  model: string | null;
  cost: Cost;
}

export class TurnCosts {
  readonly prices: PriceFile;

  constructor(
    private readonly database: TeamDatabase,
    home: string,
  ) {
    this.prices = new PriceFile(join(home, 'prices.json'));
  }

  /** Turns that were left running cost an amount that nobody knows. With no `id`, it means all of them. */
  async abandon(id?: string): Promise<void> {
    await this.database
      .updateTable('turns')
      .set({ outcome: 'lost' })
      .where((row) => row.and({ outcome: 'running', ...(id && { id }) }))
      .execute();
  }

  async begin(id: string, roomId: string, agentId: string): Promise<void> {
    await this.database
      .insertInto('turns')
      .values({
        id,
        room_id: roomId,
        agent_id: agentId,
        started_at: Date.now(),
        outcome: 'running',
        input_tokens: 0,
        cached_input_tokens: 0,
        output_tokens: 0,
      })
      .execute();
  }

  /** What a running turn has used so far. It counts as cut short until its end, which a crash may keep from coming. */
  async progress(id: string, usage: TurnUsage): Promise<void> {
    await this.database
      .updateTable('turns')
      .set({ ...columnsOf(usage), cut_short: 1 })
      .where('id', '=', id)
      .execute();
  }

  async end(
    id: string,
    outcome: TurnCost['outcome'],
    usage: TurnUsage,
    { cutShort = false } = {},
  ): Promise<void> {
    await this.database
      .updateTable('turns')
      .set({
        ...columnsOf(usage),
        outcome,
        ended_at: Date.now(),
        cut_short: Number(cutShort && !usage.isWhole),
      })
      .where('id', '=', id)
      .execute();
  }

  async total(roomId: string, since = 0): Promise<Cost> {
    return sumCosts((await this.groups(roomId, endedSince(since))).map(({ cost }) => cost));
  }

  /** Unlike `total`, this includes the turns that are running. */
  async spent(roomId: string): Promise<Cost> {
    return sumCosts((await this.groupsWhere(sql`room_id = ${roomId}`)).map(({ cost }) => cost));
  }

  async ofTurnsStarted(roomId: string, { from, before }: CostEntry['turnsStarted']): Promise<Cost> {
    const groups = await this.groups(roomId, sql`started_at >= ${from} and started_at < ${before}`);
    return sumCosts(groups.map(({ cost }) => cost));
  }

  /** In the order of their first turns. */
  async byAgent(roomId: string, since: number): Promise<Pick<AgentCost, 'id' | 'models' | 'cost'>[]> {
    const groups = await this.groups(roomId, endedSince(since));
    return [...new Set(groups.map(({ agentId }) => agentId))].map((id) => {
      const own = groups.filter(({ agentId }) => agentId === id);
      const models = [...new Set(own.flatMap(({ model }) => model ?? []))];
      return { id, models, cost: sumCosts(own.map(({ cost }) => cost)) };
    });
  }

  /** Newest first. `before` is a turn's id. */
  async turns(roomId: string, page: { since: number; limit: number; before?: string }): Promise<TurnCost[]> {
    const isOlder = sql<SqlBool>`(started_at, id) < (select started_at, id from turns where id = ${page.before})`;
    const [table, rows] = await Promise.all([
      this.prices.table(),
      this.database
        .selectFrom('turns')
        .where(endedIn(roomId))
        .select([
          'id',
          'agent_id as agentId',
          'started_at as startedAt',
          'ended_at as endedAt',
          'outcome',
          'model',
        ])
        .select(['input_tokens as inputTokens', 'output_tokens as outputTokens', 'cost_usd as reportedUsd'])
        .select([CACHED_TOKENS.as('cachedInputTokens'), IS_COUNTED.as('isCounted')])
        .$narrowType<{ outcome: TurnCost['outcome'] }>()
        .where(endedSince(page.since))
        .$if(page.before !== undefined, (query) => query.where(isOlder))
        .orderBy('started_at', 'desc')
        .orderBy('id', 'desc')
        .limit(page.limit)
        .execute(),
    ]);
    return rows.map(({ inputTokens, cachedInputTokens, outputTokens, reportedUsd, isCounted, ...turn }) => {
      const usage = { inputTokens, cachedInputTokens, outputTokens };
      const cost = table.costOf({
        ...usage,
        model: turn.model,
        turns: 1,
        reportedUsd,
        isCounted: isCounted === 1,
      });
      // The total says it once.
      delete cost.priceProblem;
      return { ...turn, usage: cost.tokens > 0 || cost.usd === 0 ? usage : null, cost: sumCosts([cost]) };
    });
  }

  /** When the room's newest ended turn started. */
  async latestStart(roomId: string): Promise<number | undefined> {
    const newest = this.database
      .selectFrom('turns')
      .where(endedIn(roomId))
      .select('started_at')
      .orderBy('started_at', 'desc')
      .limit(1);
    return (await newest.executeTakeFirst())?.started_at;
  }

  /** Of the room's ended turns. */
  private groups(roomId: string, which: Expression<SqlBool>): Promise<Group[]> {
    return this.groupsWhere(sql`${endedIn(roomId)} and ${which}`);
  }

  /** SQLite adds the turns up, so a long room costs no more rows than a short one. */
  private async groupsWhere(which: Expression<SqlBool>): Promise<Group[]> {
    const [table, rows] = await Promise.all([
      this.prices.table(),
      this.database
        .selectFrom('turns')
        .select(['agent_id as agentId', 'model', IS_COUNTED.as('isCounted'), ...USAGE_SUMS])
        .where(which)
        .groupBy(['agent_id', 'model', IS_COUNTED, sql`cost_usd is null`])
        .orderBy(sql`min(started_at)`)
        .execute(),
    ]);
    return rows.map(({ agentId, isCounted, ...usage }) => ({
      agentId,
      model: usage.model,
      cost: table.costOf({ ...usage, isCounted: isCounted === 1 }),
    }));
  }
}

function endedIn(roomId: string): Expression<SqlBool> {
  return sql`room_id = ${roomId} and outcome != 'running'`;
}

function endedSince(time: number): Expression<SqlBool> {
  return sql`coalesce(ended_at, started_at) >= ${time}`;
}

/** What each turn used. A turn is recorded before it starts, so that a crash cannot hide its spend. */
import { sql } from 'kysely';
import type { TurnUsage } from '../../harness/coding-agent.ts';
import type { Cost } from '../../protocol/index.ts';
import type { TeamDatabase } from './database.ts';

export class TurnCosts {
  constructor(private readonly database: TeamDatabase) {}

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

  async end(id: string, outcome: 'completed' | 'aborted' | 'failed', usage: TurnUsage): Promise<void> {
    await this.database
      .updateTable('turns')
      .set({
        outcome,
        ended_at: Date.now(),
        model: usage.model ?? null,
        input_tokens: usage.inputTokens,
        cached_input_tokens: usage.cachedInputTokens,
        output_tokens: usage.outputTokens,
        cost_usd: usage.costUsd,
      })
      .where('id', '=', id)
      .execute();
  }

  async total(roomId: string, since = 0): Promise<Cost> {
    const { unpricedTurns, ...cost } = await this.database
      .selectFrom('turns')
      .select([
        sql<number>`total(cost_usd)`.as('knownUsd'),
        sql<number>`total(input_tokens + output_tokens)`.as('tokens'),
        sql<number>`total(iif(cost_usd is null, input_tokens + output_tokens, 0))`.as('unpricedTokens'),
        sql<number>`total(cost_usd is null)`.as('unpricedTurns'),
      ])
      .where('room_id', '=', roomId)
      .where(sql`coalesce(ended_at, started_at)`, '>=', since)
      .where('outcome', '!=', 'running')
      .executeTakeFirstOrThrow();
    return { ...cost, usd: unpricedTurns > 0 ? null : cost.knownUsd };
  }
}

/** What this machine last saw of each execution, and the local Stops and Starts that the hub has yet to hear of. */
import type { Execution } from '../../hub/client/model.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { Checkpoint } from './decision.ts';

export type Wish = 'stop' | 'play';

/** Of one agent in one room that is bound here. */
export class CheckpointRecord {
  private readonly key: { room_id: string; agent_id: string };

  constructor(
    private readonly database: TeamDatabase,
    roomId: string,
    agentId: string,
  ) {
    this.key = { room_id: roomId, agent_id: agentId };
  }

  async read(): Promise<{ checkpoint?: Checkpoint; wish?: Wish }> {
    const row = await this.database
      .selectFrom('executions')
      .selectAll()
      .where((columns) => columns.and(this.key))
      .executeTakeFirst();
    const checkpoint = row?.execution_id
      ? { executionId: row.execution_id, revision: row.revision ?? 0, stopped: row.stopped === 1 }
      : undefined;
    return { checkpoint, wish: row?.wish ?? undefined };
  }

  save({ id, revision, stoppedAt }: Execution): Promise<void> {
    return this.put({ execution_id: id, revision, stopped: Number(stoppedAt !== null) });
  }

  wish(wish: Wish): Promise<void> {
    return this.put({ wish });
  }

  /** A different wish, made meanwhile, stays. */
  async dropWish(wish: Wish): Promise<void> {
    await this.database
      .updateTable('executions')
      .set({ wish: null })
      .where((columns) => columns.and({ ...this.key, wish }))
      .execute();
  }

  async forget(): Promise<void> {
    await this.database
      .deleteFrom('executions')
      .where((columns) => columns.and(this.key))
      .execute();
  }

  private async put(
    change: { wish: Wish } | { execution_id: string; revision: number; stopped: number },
  ): Promise<void> {
    await this.database
      .insertInto('executions')
      .values({ ...this.key, ...change })
      .onConflict((conflict) => conflict.doUpdateSet(change))
      .execute();
  }
}

/** One room's checkpoints in the store. */
import { sql, type Expression, type Selectable, type SqlBool } from 'kysely';
import type { ChangeSummary } from '../../protocol/index.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { CheckpointTables } from '../store/formats/checkpoints.ts';
import type { Checkpoint, KeptCheckpoint, OpenCheckpoint, Trees } from './checkpoint.ts';

type Row = Selectable<CheckpointTables['checkpoints']>;

export interface Retention {
  since: number;
  most: number;
}

/** Lists are oldest first. */
export class CheckpointRecords {
  constructor(
    private readonly database: TeamDatabase,
    private readonly roomId: string,
  ) {}

  async save(checkpoint: Checkpoint): Promise<void> {
    const { turnId, agent, place, folder, at, state, taskNumbers } = checkpoint;
    const kept = checkpoint.state === 'kept' ? checkpoint : undefined;
    const content = {
      at,
      state,
      before_tree: checkpoint.state === 'open' ? checkpoint.before : (kept?.trees.before ?? null),
      after_tree: kept?.trees.after ?? null,
      summary: kept ? JSON.stringify(kept.changes) : null,
      task_numbers: JSON.stringify(taskNumbers),
    };
    const identity = { turn_id: turnId, room_id: this.roomId, agent_id: agent.id, agent_name: agent.name };
    await this.database
      .insertInto('checkpoints')
      .values({ ...identity, place, folder, ...content })
      .onConflict((conflict) => conflict.column('turn_id').doUpdateSet(content))
      .execute();
  }

  async remove(turnId: string): Promise<void> {
    await this.database.deleteFrom('checkpoints').where('turn_id', '=', turnId).execute();
  }

  async open(): Promise<OpenCheckpoint[]> {
    const found = await this.list(sql`state = 'open'`);
    return found.filter((one) => one.state === 'open');
  }

  async kept(): Promise<KeptCheckpoint[]> {
    const found = await this.list(sql`state = 'kept'`);
    return found.filter((one) => one.state === 'kept');
  }

  endedSince(since: number): Promise<Checkpoint[]> {
    return this.list(sql`at >= ${since} and state != 'open'`);
  }

  /** Landings too. */
  endedFor(taskNumber: number): Promise<Checkpoint[]> {
    return this.list(sql`${taskNumber} in (select value from json_each(task_numbers)) and state != 'open'`);
  }

  /** Gives an agent's turns in its worktree to the landing that follows them, and returns them. */
  async land(agentId: string, landingId: string): Promise<Checkpoint[]> {
    await this.database
      .updateTable('checkpoints')
      .set({ landing_id: landingId })
      .where((row) => row.and({ room_id: this.roomId, agent_id: agentId, place: 'worktree', undone: 0 }))
      .where('landing_id', 'is', null)
      .where('state', '!=', 'open')
      .execute();
    return this.list(sql`landing_id = ${landingId}`);
  }

  /** A landing takes its turns with it. Returns all that this marked. */
  async markUndone(turnId: string): Promise<Checkpoint[]> {
    const rows = await this.database
      .updateTable('checkpoints')
      .set({ undone: 1 })
      .where((row) => row.and({ room_id: this.roomId, undone: 0 }))
      .where((row) => row.or({ turn_id: turnId, landing_id: turnId }))
      .returningAll()
      .execute();
    return rows.map(checkpointOf);
  }

  async saveResult(id: string, { before, after }: Trees): Promise<void> {
    const content = { at: Date.now(), before_tree: before, after_tree: after };
    await this.database
      .insertInto('result_trees')
      .values({ id, room_id: this.roomId, ...content })
      .onConflict((conflict) => conflict.column('id').doUpdateSet(content))
      .execute();
  }

  findResult(id: string): Promise<(Trees & { at: number }) | undefined> {
    return this.database
      .selectFrom('result_trees')
      .select(['before_tree as before', 'after_tree as after', 'at'])
      .where((row) => row.and({ room_id: this.roomId, id }))
      .executeTakeFirst();
  }

  /** The ids of the turns and results that are too old, or beyond the newest `most` of their kind. */
  async expired({ since, most }: Retention): Promise<string[]> {
    const kinds = await Promise.all([
      this.database
        .selectFrom('checkpoints')
        .select(['turn_id as id', 'at'])
        .where((row) => row.and({ room_id: this.roomId, state: 'kept' }))
        .orderBy('at', 'desc')
        .orderBy('position', 'desc')
        .execute(),
      this.database
        .selectFrom('result_trees')
        .select(['id', 'at'])
        .where('room_id', '=', this.roomId)
        .orderBy('at', 'desc')
        .execute(),
    ]);
    return kinds.flatMap((rows) =>
      rows.flatMap(({ id, at }, index) => (at < since || index >= most ? id : [])),
    );
  }

  /** A turn's row stays, since its agent is still an author. */
  async prune(ids: string[]): Promise<void> {
    await this.database
      .updateTable('checkpoints')
      .set({ state: 'pruned', before_tree: null, after_tree: null, summary: null })
      .where('turn_id', 'in', ids)
      .execute();
    await this.database.deleteFrom('result_trees').where('id', 'in', ids).execute();
  }

  private async list(condition: Expression<SqlBool>): Promise<Checkpoint[]> {
    const rows = await this.database
      .selectFrom('checkpoints')
      .selectAll()
      .where('room_id', '=', this.roomId)
      .where(condition)
      .orderBy('at')
      .orderBy('position')
      .execute();
    return rows.map(checkpointOf);
  }
}

export function checkpointOf(row: Row): Checkpoint {
  const { state, before_tree: before, after_tree: after, summary } = row;
  const turn = {
    turnId: row.turn_id,
    roomId: row.room_id,
    agent: { id: row.agent_id, name: row.agent_name },
    place: row.place,
    folder: row.folder,
    at: row.at,
    taskNumbers: JSON.parse(row.task_numbers) as number[],
    landingId: row.landing_id,
    undone: row.undone === 1,
  };
  if (state === 'open') return { ...turn, state, before };
  if (before === null || after === null || summary === null)
    return { ...turn, state: state === 'pruned' ? state : 'untracked' };
  return { ...turn, state: 'kept', trees: { before, after }, changes: JSON.parse(summary) as ChangeSummary };
}

/** Which folder each room is bound to, and the files as they stood when its requests began. */
import { sql } from 'kysely';
import type { TeamDatabase } from './database.ts';

export interface RoomRecord {
  folder: string;
  firstTree: string | null;
  requestTree: string | null;
  requestOpen: boolean;
}

export class RoomRecords {
  constructor(private readonly database: TeamDatabase) {}

  /** A room that is bound stays where it is. */
  async bind(id: string, folder: string, creationKey?: string): Promise<void> {
    await this.database
      .insertInto('rooms')
      .values({ id, folder, request_open: 0, creation_key: creationKey })
      .onConflict((conflict) => conflict.column('id').doNothing())
      .execute();
  }

  async createdWith(creationKey: string): Promise<string | undefined> {
    const row = await this.database
      .selectFrom('rooms')
      .select('id')
      .where('creation_key', '=', creationKey)
      .executeTakeFirst();
    return row?.id;
  }

  async find(id: string): Promise<RoomRecord | undefined> {
    const row = await this.database.selectFrom('rooms').selectAll().where('id', '=', id).executeTakeFirst();
    return (
      row && {
        folder: row.folder,
        firstTree: row.first_tree,
        requestTree: row.request_tree,
        requestOpen: row.request_open === 1,
      }
    );
  }

  async openRequest(id: string, tree: string | null): Promise<void> {
    await this.database
      .updateTable('rooms')
      .set((row) => ({
        request_open: 1,
        request_tree: tree,
        first_tree: row.fn.coalesce('first_tree', row.val(tree)),
      }))
      .where('id', '=', id)
      .execute();
  }

  async closeRequest(id: string): Promise<void> {
    await this.database.updateTable('rooms').set({ request_open: 0 }).where('id', '=', id).execute();
  }

  /** Differs after each tool call that can write, and each time that the person steps in, who may have written too. */
  async lastChanceToWrite(id: string): Promise<string> {
    const [call, request] = await Promise.all([
      this.database
        .selectFrom('activity')
        .select(['id', 'open'])
        .where((row) => row.and({ room_id: id, type: 'tool' }))
        .where(sql`entry ->> '$.kind'`, 'in', ['command', 'edit', 'other'])
        .orderBy('at', 'desc')
        .orderBy('position', 'desc')
        .limit(1)
        .executeTakeFirst(),
      this.database.selectFrom('requests').select('renewed_at').where('room_id', '=', id).executeTakeFirst(),
    ]);
    return [call?.id, call?.open, request?.renewed_at].join(':');
  }

  /** Whether a tool call that can write has been running since then: that agent's, or anybody's. */
  async mayHaveWritten(id: string, since: number, agentId?: string): Promise<boolean> {
    const call = await this.database
      .selectFrom('activity')
      .select('id')
      .where((row) => row.and({ room_id: id, type: 'tool', ...(agentId && { sender_id: agentId }) }))
      .where((row) => row('open', '=', 1).or('changed_at', '>=', since))
      .where(sql`entry ->> '$.kind'`, 'in', ['command', 'edit', 'other'])
      .limit(1)
      .executeTakeFirst();
    return call !== undefined;
  }

  /** Keeps a run from counting as finished when one of its messages was given up on. */
  async noteLoss(id: string, detail: string): Promise<void> {
    await this.database.insertInto('losses').values({ room_id: id, at: Date.now(), detail }).execute();
  }

  async lossesSince(id: string, since: number): Promise<string[]> {
    const rows = await this.database
      .selectFrom('losses')
      .select('detail')
      .where('room_id', '=', id)
      .where('at', '>=', since)
      .execute();
    return rows.map(({ detail }) => detail);
  }

  async forgetLosses(id: string): Promise<void> {
    await this.database.deleteFrom('losses').where('room_id', '=', id).execute();
  }

  async ids(): Promise<string[]> {
    return (await this.database.selectFrom('rooms').select('id').execute()).map(({ id }) => id);
  }

  /** For an agent that leaves this machine. Should it come back, what the hub then says is a baseline. */
  async forgetMarkersOf(agentId: string): Promise<void> {
    await this.database.deleteFrom('executions').where('agent_id', '=', agentId).execute();
    await this.database
      .updateTable('sessions')
      .set({ halt: null })
      .where('agent_id', '=', agentId)
      .where('halt', 'like', '%"marker":%')
      .execute();
  }

  async idsIn(folder: string): Promise<string[]> {
    return (await this.database.selectFrom('rooms').select('id').where('folder', '=', folder).execute()).map(
      ({ id }) => id,
    );
  }

  /** Returns since when the hub has not had the room. */
  async noteMissing(id: string, now: number): Promise<number> {
    const row = await this.database
      .updateTable('rooms')
      .set((room) => ({ missing_since: room.fn.coalesce('missing_since', room.val(now)) }))
      .where('id', '=', id)
      .returning('missing_since')
      .executeTakeFirst();
    return row?.missing_since ?? now;
  }

  async noteFound(id: string): Promise<void> {
    await this.database
      .updateTable('rooms')
      .set({ missing_since: null })
      .where('id', '=', id)
      .where('missing_since', 'is not', null)
      .execute();
  }

  /** Takes the room's sessions, activity and cost with it. */
  async forget(id: string): Promise<void> {
    await this.database.deleteFrom('rooms').where('id', '=', id).execute();
  }

  async noteMissedApproval(id: string, agentName: string | null): Promise<void> {
    await this.database
      .updateTable('rooms')
      .set({ missed_approval_of: agentName })
      .where('id', '=', id)
      .execute();
  }

  /** Each is handed out once. */
  takeMissedApprovals(folder: string): Promise<{ roomId: string; agentName: string }[]> {
    return this.database.transaction().execute(async (transaction) => {
      const missed = await transaction
        .selectFrom('rooms')
        .select(['id as roomId', 'missed_approval_of as agentName'])
        .where('folder', '=', folder)
        .where('missed_approval_of', 'is not', null)
        .$narrowType<{ agentName: string }>()
        .execute();
      for (const { roomId } of missed) {
        await transaction
          .updateTable('rooms')
          .set({ missed_approval_of: null })
          .where('id', '=', roomId)
          .execute();
      }
      return missed;
    });
  }
}

/** Which folder each room is bound to, and the files as they stood when its requests began. */
import type { TeamDatabase } from './database.ts';

export interface RoomRecord {
  folder: string;
  firstTree: string | null;
  requestTree: string | null;
  requestOpen: boolean;
}

export class RoomRecords {
  constructor(private readonly database: TeamDatabase) {}

  async bind(id: string, folder: string): Promise<void> {
    await this.database.insertInto('rooms').values({ id, folder, request_open: 0 }).execute();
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
}

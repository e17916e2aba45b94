/** Transactions on the hub's database. A room is reached only through here, which checks membership. */
import { notFound } from '../refusal.ts';
import type { Rank } from '../wire/fields.ts';
import type { ChangeBus } from './bus.ts';
import type { Change } from './changes.ts';
import type { Database, MemberRow, RoomRow } from './tables.ts';

export interface Work {
  database: Database;
  now: number;
  /** Published once the transaction has committed, and never if it fails. */
  changes: Change[];
}

export interface RoomView {
  database: Database;
  room: RoomRow;
  caller: MemberRow;
  rank: Rank;
}

export type RoomWork = Work & RoomView;

/**
 * How writers take turns on a database that would let them overlap. Those of different rooms work side by side, and
 * any other works alone. So a check holds until its commit, and no two writers can wait for each other.
 */
export interface Turns {
  take(transaction: Database, scope: 'room' | 'hub'): Promise<void>;
  /** The database undid the transaction through no fault of its own. */
  isWorthRepeating(error: unknown): boolean;
}

const WRITE_ATTEMPTS = 5;

export class Store {
  constructor(
    readonly database: Database,
    readonly bus: ChangeBus,
    private readonly turns?: Turns,
  ) {}

  /** Several queries that must agree with each other. */
  read<Result>(task: (database: Database) => Promise<Result>): Promise<Result> {
    return this.database
      .transaction()
      .setIsolationLevel('repeatable read')
      .setAccessMode('read only')
      .execute(task);
  }

  write<Result>(task: (work: Work) => Promise<Result>): Promise<Result> {
    return this.commit('hub', task);
  }

  readRoom<Result>(
    caller: MemberRow,
    roomId: string,
    task: (view: RoomView) => Promise<Result>,
  ): Promise<Result> {
    return this.read(async (database) => task(await enterRoom(database, caller, roomId)));
  }

  writeRoom<Result>(
    caller: MemberRow,
    roomId: string,
    task: (work: RoomWork) => Promise<Result>,
  ): Promise<Result> {
    return this.commit('room', async (work) => task(await lockRoom(work, caller, roomId)));
  }

  async close(): Promise<void> {
    // Queues behind any transaction that is still running.
    await this.read(() => Promise.resolve()).catch(() => undefined);
    await this.bus.close();
    await this.database.destroy();
  }

  private async commit<Result>(
    scope: 'room' | 'hub',
    task: (work: Work) => Promise<Result>,
  ): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const changes: Change[] = [];
      try {
        // Each statement must see what the writer before it committed, whatever the server's default is.
        const transaction = this.database.transaction().setIsolationLevel('read committed');
        const result = await transaction.execute(async (database) => {
          await this.turns?.take(database, scope);
          const result = await task({ database, now: Date.now(), changes });
          if (changes.length > 0) await this.bus.stage(database, changes);
          return result;
        });
        if (changes.length > 0) await this.bus.publish(changes);
        return result;
      } catch (error) {
        if (attempt === WRITE_ATTEMPTS || !this.turns?.isWorthRepeating(error)) throw error;
      }
    }
  }
}

export async function enterRoom(database: Database, caller: MemberRow, roomId: string): Promise<RoomView> {
  const found = await database
    .selectFrom('participants')
    .innerJoin('rooms', 'rooms.id', 'participants.room_id')
    .selectAll('rooms')
    .select('participants.rank')
    .where('participants.room_id', '=', roomId)
    .where('participants.member_id', '=', caller.id)
    .executeTakeFirst();
  // One answer for both cases, so that an outsider cannot learn which rooms exist.
  if (!found) throw notFound('There is no such room, or you are not in it.');
  const { rank, ...room } = found;
  return { database, room, caller, rank };
}

/** An update that changes nothing makes a room's writers take turns on any database, and syncs no disk. */
export async function lockRoom(work: Work, caller: MemberRow, roomId: string): Promise<RoomWork> {
  await work.database
    .updateTable('rooms')
    .set((row) => ({ last_sequence: row.ref('last_sequence') }))
    .where('id', '=', roomId)
    .execute();
  return { ...work, ...(await enterRoom(work.database, caller, roomId)) };
}

/** Changes the stored row and the transaction's copy of it together. */
export async function saveRoom({ database, room }: RoomWork, change: Partial<RoomRow>): Promise<void> {
  Object.assign(room, change);
  await database.updateTable('rooms').set(change).where('id', '=', room.id).execute();
}

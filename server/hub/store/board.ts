/** A room's board: the goal that its tasks serve. */
import type { SetBoard } from '../wire/requests.ts';
import { loadMembers } from './members.ts';
import type { Board } from './records.ts';
import type { RoomView, RoomWork } from './store.ts';

/** Undefined until someone sets it. */
export async function getBoard({ database, room }: RoomView): Promise<Board | undefined> {
  const row = await database
    .selectFrom('boards')
    .selectAll()
    .where('room_id', '=', room.id)
    .executeTakeFirst();
  if (!row) return undefined;
  const member = await loadMembers(database, [row.creator_id, row.editor_id]);
  return { ...row, creator: member(row.creator_id), editor: member(row.editor_id) };
}

/** A field that is left out stays, and null clears it. */
export async function setBoard(work: RoomWork, goal: SetBoard): Promise<Board | undefined> {
  const { database, room, caller, now } = work;
  const change = { ...goal, editor_id: caller.id, updated_at: now };
  await database
    .insertInto('boards')
    .values({ ...change, room_id: room.id, creator_id: caller.id, created_at: now })
    .onConflict((conflict) => conflict.column('room_id').doUpdateSet(change))
    .execute();
  const board = await getBoard(work);
  if (board) work.changes.push({ type: 'board-updated', board });
  return board;
}

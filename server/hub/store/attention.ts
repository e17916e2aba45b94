/** What draws a person to a room: its unread count, and whether it is archived. */
import { countSelection, transcript } from './history.ts';
import type { Participant } from './records.ts';
import { saveRoom, type RoomWork } from './store.ts';

/** For the text message that was just stored. Counting here spares every later look at the room a count. */
export async function noteNewText(work: RoomWork, participants: Participant[]): Promise<void> {
  const { database, room, caller } = work;
  const readerIds = participants
    .filter(({ kind, id }) => kind === 'person' && id !== caller.id)
    .map(({ id }) => id);
  const seats = database.updateTable('participants').where('room_id', '=', room.id);
  if (readerIds.length > 0) {
    await seats
      .set((row) => ({ unread: row('unread', '+', 1) }))
      .where('member_id', 'in', readerIds)
      .execute();
  }
  if (caller.kind === 'person') {
    await seats
      .set({ read_sequence: room.last_sequence, unread: 0 })
      .where('member_id', '=', caller.id)
      .execute();
  }
  await setArchived(work, false);
}

/** Every message after the mark is someone else's, because a person's own send moves it. */
export async function markRead(work: RoomWork, wanted: number): Promise<void> {
  const { database, room, caller } = work;
  const sequence = Math.min(wanted, room.last_sequence);
  const { numUpdatedRows } = await database
    .updateTable('participants')
    .set({ read_sequence: sequence, unread: await countSelection(work, transcript(work, 'text'), sequence) })
    .where('room_id', '=', room.id)
    .where('member_id', '=', caller.id)
    .where('read_sequence', '<', sequence)
    .executeTakeFirstOrThrow();
  if (numUpdatedRows > 0) work.changes.push({ type: 'room-updated', roomId: room.id, onlyFor: caller.id });
}

export async function setArchived(work: RoomWork, archived: boolean): Promise<void> {
  if (Boolean(work.room.archived) === archived) return;
  await saveRoom(work, { archived: archived ? 1 : 0 });
  work.changes.push({ type: 'room-updated', roomId: work.room.id });
}

/** The records of a room's files. Their bytes are on the file shelf. */
import { invalid, notFound } from '../refusal.ts';
import type { RoomView, RoomWork } from './store.ts';
import type { FileRow, FileSummary } from './tables.ts';

export async function recordFile(
  { database, room, caller, now }: RoomWork,
  file: FileSummary & { sha256: string },
): Promise<void> {
  await database
    .insertInto('files')
    .values({ ...file, room_id: room.id, uploader_id: caller.id, created_at: now })
    .execute();
}

export async function getFile({ database, room }: RoomView, id: string): Promise<FileRow> {
  const file = await database.selectFrom('files').selectAll().where('id', '=', id).executeTakeFirst();
  if (file?.room_id !== room.id) throw notFound('This room has no such file.');
  return file;
}

/** In the order given, each once; undefined for none. */
export async function findAttachments(
  { database, room }: RoomView,
  ids: string[],
): Promise<FileSummary[] | undefined> {
  if (ids.length === 0) return undefined;
  const files = await database
    .selectFrom('files')
    .select(['id', 'name', 'content_type', 'bytes'])
    .where('room_id', '=', room.id)
    .where('id', 'in', ids)
    .execute();
  return [...new Set(ids)].map((id) => {
    const file = files.find((each) => each.id === id);
    if (!file) throw invalid('attachment_ids', `${id} is not a file of this room. Upload it here first.`);
    return file;
  });
}

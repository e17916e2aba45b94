/** Tells two rooms that write in one folder of each other, once for each pair of their requests. */
import { oneLine } from '../../protocol/index.ts';
import { Serial } from '../serial.ts';
import type { RoomWork } from '../work/room-work.ts';
import { WorktreeRecords } from './records.ts';

const TITLE_CHARACTERS = 80;

/** For each room, when the request began in which it last used a tool that can write. */
const writing = new WeakMap<RoomWork, number>();
/** Two rooms that begin together must not both miss the other. */
const introductions = new Serial();

export function noteWriting(work: RoomWork): Promise<void> {
  return introductions.run(async () => {
    const request = await openRequestOf(work);
    if (request === undefined) return;
    writing.set(work, request);
    for (const other of work.parts.neighbours()) {
      const theirs = await openRequestOf(other);
      if (theirs === undefined || writing.get(other) !== theirs) continue;
      await introduce(work, other, `${request} ${theirs}`);
      await introduce(other, work, `${theirs} ${request}`);
    }
  });
}

async function introduce(work: RoomWork, other: RoomWork, overlap: string): Promise<void> {
  const { roomId, services, parts } = work;
  const topic = `neighbour ${other.roomId}`;
  if (!(await new WorktreeRecords(services.database).isNews(roomId, `${topic} ${overlap}`))) return;
  const { title } = await parts.hub.getRoom(other.roomId);
  const named = title ? `, ${JSON.stringify(oneLine(title, TITLE_CHARACTERS))},` : '';
  const fact = `Another room${named} is also changing files in this folder.`;
  await services.activity.notice(
    roomId,
    'info',
    `${fact} Its edits can clash with this room's, and void checks and reviews.`,
  );
  const advice =
    'Changes that nobody here made may be its work: leave them alone, and read a file again before you edit it.';
  for (const { id } of await work.localAgents())
    await work.tell(id, `${fact} ${advice}`, { wakes: false, topic });
}

async function openRequestOf({ roomId, services }: RoomWork): Promise<number | undefined> {
  const request = await services.database
    .selectFrom('requests')
    .innerJoin('rooms', 'rooms.id', 'requests.room_id')
    .select('started_at')
    .where((row) => row.and({ room_id: roomId, request_open: 1 }))
    .executeTakeFirst();
  return request?.started_at;
}

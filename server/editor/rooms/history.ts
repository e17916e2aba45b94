/** Pages a room's timeline backwards, weaving the hub's messages with this machine's activity. */
import type { RoomAccess } from '../../hub/client/hub.ts';
import { Refusal, type Entry, type TimelinePage } from '../../protocol/index.ts';
import type { ActivityLog, ActivityPlace } from '../../team/store/activity-log.ts';
import { hubEntry } from './entries.ts';

const PAGE_ENTRIES = 100;
/** Well under the frame limit, even after the one entry that passes it. */
const PAGE_BYTES = 2 * 1024 * 1024;

/** Everything from here on has been sent. */
interface Cursor {
  sequence?: number;
  place?: ActivityPlace;
}

export async function timelinePage(
  sources: { hub: RoomAccess; activity?: Pick<ActivityLog, 'before'> },
  roomId: string,
  earlier?: string,
): Promise<TimelinePage> {
  const cursor = earlier === undefined ? {} : parseCursor(earlier);
  const [{ messages, hasMore }, activity = []] = await Promise.all([
    sources.hub.listMessages(roomId, { before: cursor.sequence, limit: PAGE_ENTRIES }),
    sources.activity?.before(roomId, cursor.place, PAGE_ENTRIES + 1),
  ]);
  // A source that this page takes nothing from is still pinned, or the next page would hold newer entries.
  cursor.sequence ??= (messages.at(-1)?.sequence ?? 0) + 1;
  cursor.place ??= activity[0] ? [activity[0].place[0], activity[0].place[1] + 1] : [0, 0];

  const entries: Entry[] = [];
  let bytes = 0;
  while (entries.length < PAGE_ENTRIES && bytes < PAGE_BYTES) {
    const [message, local] = [messages.at(-1), activity[0]];
    let entry: Entry;
    if (message && (!local || message.at > local.entry.at)) {
      entry = hubEntry(message);
      cursor.sequence = message.sequence;
      messages.pop();
    } else if (local && (message || !hasMore)) {
      entry = local.entry;
      cursor.place = local.place;
      activity.shift();
    } else break;
    entries.push(entry);
    bytes += Buffer.byteLength(JSON.stringify(entry));
  }
  const atStart = !hasMore && messages.length === 0 && activity.length === 0;
  return {
    entries: entries.reverse(),
    later: null,
    earlier: atStart ? null : [cursor.sequence, ...cursor.place].join('.'),
  };
}

function parseCursor(text: string): Cursor {
  const match = /^(\d{1,15})\.(\d{1,15})\.(\d{1,15})$/.exec(text);
  if (!match)
    throw new Refusal('invalid-input', 'Invalid earlier: pass the value from the page before, unchanged.');
  return { sequence: Number(match[1]), place: [Number(match[2]), Number(match[3])] };
}

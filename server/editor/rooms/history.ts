/** Pages a room's timeline in either direction, weaving the hub's messages with this machine's activity. */
import type { RoomAccess } from '../../hub/client/hub.ts';
import type { HubMessage } from '../../hub/client/model.ts';
import { Refusal, type Entry, type TimelineFilter, type TimelinePage } from '../../protocol/index.ts';
import type { ActivityLog, ActivityPlace, PlacedActivity } from '../../team/store/activity-log.ts';
import { hubEntry, hubTypesFor } from './entries.ts';

/** The bytes are well under the frame limit, even after the entries that pass them. */
const PAGE = { entries: 100, bytes: 2 * 1024 * 1024 };
const HALF_PAGE = { entries: PAGE.entries / 2, bytes: PAGE.bytes / 2 };

export interface TimelineSources {
  hub: RoomAccess;
  activity: Pick<ActivityLog, 'page' | 'senderIds'>;
}

export interface PageRequest {
  earlier?: string;
  later?: string;
  around?: number;
  filter?: TimelineFilter;
}

/** A gap in the timeline. This message and this place, and all that follow them, are later than it. */
interface Cut {
  sequence: number;
  place: ActivityPlace;
}

type Direction = 'earlier' | 'later';

interface Timeline extends TimelineSources {
  roomId: string;
  filter: TimelineFilter;
  /** Agents that have worked here. What they reported to the hub is in the activity already. */
  omitToolsOf: string[];
}

export async function timelinePage(
  sources: TimelineSources,
  roomId: string,
  { earlier, later, around, filter = {} }: PageRequest = {},
): Promise<TimelinePage> {
  if ([earlier, later, around].filter((given) => given !== undefined).length > 1)
    throw new Refusal('invalid-input', 'Give only one of earlier, later and around.');
  const timeline = { ...sources, roomId, filter, omitToolsOf: await sources.activity.senderIds(roomId) };
  if (around !== undefined) return pageAround(timeline, around);
  if (later !== undefined) {
    const { entries, next } = await walk(timeline, 'later', parseCut('later', later), PAGE);
    return { entries, earlier: later, later: next };
  }
  const from = earlier === undefined ? undefined : parseCut('earlier', earlier);
  const { entries, next } = await walk(timeline, 'earlier', from, PAGE);
  return { entries, earlier: next, later: earlier ?? null };
}

async function pageAround(timeline: Timeline, sequence: number): Promise<TimelinePage> {
  const { messages } = await timeline.hub.listMessages(timeline.roomId, { after: sequence - 1, limit: 1 });
  const [centre] = messages;
  if (!centre) throw new Refusal('not-found', `This room has no message ${sequence}.`);
  const place: ActivityPlace = [centre.at, 0];
  const [before, after] = await Promise.all([
    walk(timeline, 'earlier', { sequence, place }, HALF_PAGE),
    walk(timeline, 'later', { sequence: sequence + 1, place }, HALF_PAGE),
  ]);
  return {
    entries: [...before.entries, hubEntry(centre), ...after.entries],
    earlier: before.next,
    later: after.next,
  };
}

/** The entries on one side of a cut, or the newest, oldest first. `next` is null at the room's end. */
async function walk(
  timeline: Timeline,
  direction: Direction,
  from: Cut | undefined,
  budget: typeof PAGE,
): Promise<{ entries: Entry[]; next: string | null }> {
  const { activity: log, roomId, filter } = timeline;
  const [{ messages, hasMore }, activity] = await Promise.all([
    nearestMessages(timeline, direction, from, budget.entries),
    log.page(roomId, { direction, from: from?.place, filter, limit: budget.entries + 1 }),
  ]);
  const cut = from ? { ...from } : cutAfter(messages[0], activity[0]);
  const isLater = direction === 'later';

  const entries: Entry[] = [];
  for (let bytes = 0; entries.length < budget.entries && bytes < budget.bytes;) {
    const [message, local] = [messages[0], activity[0]];
    let entry: Entry;
    // Within one millisecond, messages come before activity.
    if (message && (!local || (isLater ? message.at <= local.entry.at : message.at > local.entry.at))) {
      entry = hubEntry(message);
      cut.sequence = message.sequence + Number(isLater);
      messages.shift();
    } else if (local && (message || !hasMore)) {
      entry = local.entry;
      cut.place = [local.place[0], local.place[1] + Number(isLater)];
      activity.shift();
    } else break;
    entries.push(entry);
    bytes += Buffer.byteLength(JSON.stringify(entry));
  }
  const atEnd = !hasMore && messages.length === 0 && activity.length === 0;
  return {
    entries: isLater ? entries : entries.reverse(),
    next: atEnd ? null : [cut.sequence, ...cut.place].join('.'),
  };
}

/** The nearest to the cut first. */
async function nearestMessages(
  { hub, roomId, filter, omitToolsOf }: Timeline,
  direction: Direction,
  from: Cut | undefined,
  limit: number,
): Promise<{ messages: HubMessage[]; hasMore: boolean }> {
  const types = hubTypesFor(filter);
  if (types?.length === 0) return { messages: [], hasMore: false };
  const range = { limit, types, senderIds: filter.senderIds, omitToolsOf };
  if (direction === 'later')
    return hub.listMessages(roomId, { ...range, after: Math.max((from?.sequence ?? 0) - 1, 0) });
  const { messages, hasMore } = await hub.listMessages(roomId, { ...range, before: from?.sequence });
  return { messages: messages.reverse(), hasMore };
}

/** A source that the newest page takes nothing from is still pinned, or the next page would hold newer entries. */
function cutAfter(message: HubMessage | undefined, local: PlacedActivity | undefined): Cut {
  return {
    sequence: (message?.sequence ?? 0) + 1,
    place: local ? [local.place[0], local.place[1] + 1] : [0, 0],
  };
}

function parseCut(direction: Direction, text: string): Cut {
  const match = /^(\d{1,15})\.(\d{1,15})\.(\d{1,15})$/.exec(text);
  if (!match)
    throw new Refusal(
      'invalid-input',
      `Invalid ${direction}: pass the value from the page before, unchanged.`,
    );
  return { sequence: Number(match[1]), place: [Number(match[2]), Number(match[3])] };
}

/** An open room's state, and the one reducer that every client keeps it current with. */
import * as z from 'zod';
import { Approval } from './approval.ts';
import { Room, Task } from './room.ts';
import { Entry, TimelinePage } from './timeline.ts';

export const RoomView = z.object({
  room: Room,
  ...TimelinePage.shape,
  tasks: z.array(Task),
  /** Those that wait, oldest first, also when their entries lie in an earlier page. */
  approvals: z.array(Approval),
});
export type RoomView = z.infer<typeof RoomView>;

/** Applying an event twice changes nothing. */
export const RoomEvent = z.discriminatedUnion('type', [
  /** Always the first event after `room/open`. */
  z.object({ type: z.literal('snapshot'), view: RoomView }),
  z.object({ type: z.literal('room'), room: Room }),
  z.object({ type: z.literal('tasks'), tasks: z.array(Task) }),
  /** A new entry, or a newer state of a known one. */
  z.object({ type: z.literal('entry'), entry: Entry }),
  z.object({ type: z.literal('entry-removed'), entryId: z.string() }),
  /** More of a text entry, starting at `offset`. */
  z.object({ type: z.literal('text-delta'), entryId: z.string(), offset: z.number(), text: z.string() }),
]);
export type RoomEvent = z.infer<typeof RoomEvent>;

export function reduceRoom(view: RoomView, event: RoomEvent): RoomView {
  switch (event.type) {
    case 'snapshot':
      return event.view;
    case 'room':
      return { ...view, room: event.room };
    case 'tasks':
      return { ...view, tasks: event.tasks };
    case 'entry':
      return { ...view, entries: withEntry(view, event.entry), approvals: withApproval(view, event.entry) };
    case 'entry-removed':
      return { ...view, entries: view.entries.filter((entry) => entry.id !== event.entryId) };
    case 'text-delta': {
      const index = view.entries.findLastIndex((entry) => entry.id === event.entryId);
      const entry = view.entries[index];
      if (entry?.type !== 'text' || event.offset > entry.text.length) return view;
      const text = entry.text + event.text.slice(entry.text.length - event.offset);
      return { ...view, entries: view.entries.with(index, { ...entry, text }) };
    }
    default:
      // A newer server may know more events.
      event satisfies never;
      return view;
  }
}

export function withEarlierPage(view: RoomView, page: TimelinePage): RoomView {
  const known = new Set(view.entries.map((entry) => entry.id));
  const entries = [...page.entries.filter((entry) => !known.has(entry.id)), ...view.entries];
  return { ...view, entries, earlier: page.earlier };
}

export function withLaterPage(view: RoomView, page: TimelinePage): RoomView {
  const known = new Set(view.entries.map((entry) => entry.id));
  const entries = [...view.entries, ...page.entries.filter((entry) => !known.has(entry.id))];
  return { ...view, entries, later: page.later };
}

function withEntry({ entries, earlier, later }: RoomView, entry: Entry): Entry[] {
  const known = entries.findLastIndex(({ id }) => id === entry.id);
  if (known >= 0) return entries.with(known, entry);
  const place = entries.findLastIndex(({ at }) => at <= entry.at) + 1;
  // An entry beyond what is loaded belongs to a page that will bring it along.
  const isBeyond = (place === 0 && earlier !== null) || (place === entries.length && later !== null);
  return isBeyond ? entries : entries.toSpliced(place, 0, entry);
}

function withApproval({ approvals }: RoomView, entry: Entry): Approval[] {
  if (entry.type !== 'approval') return approvals;
  if (entry.approval.ending) return approvals.filter(({ id }) => id !== entry.id);
  return approvals.some(({ id }) => id === entry.id) ? approvals : [...approvals, entry.approval];
}

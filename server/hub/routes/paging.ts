/** Both kinds of paging: by `cursor` and `limit`, and by `page` and `page_size`. */
import * as z from 'zod';
import { presentMessage, timestamp } from '../present.ts';
import { invalid } from '../refusal.ts';
import {
  countSelection,
  readSlice,
  sequenceAt,
  sequenceOf,
  sentAt,
  type Selection,
} from '../store/history.ts';
import type { RoomView } from '../store/store.ts';
import type { Page, PagingQuery } from '../wire/envelopes.ts';
import { LARGEST_PAGE, storable } from '../wire/fields.ts';
import type { WireMessage, WirePaging } from '../wire/shapes.ts';

/** `t` is what the list is sorted by and `i` breaks ties. Band's SDK builds message cursors in this form. */
const Cursor = z.object({ t: z.string(), i: z.string().overwrite(storable) });
type Cursor = z.infer<typeof Cursor>;

export interface Paging {
  size: number;
  /** Set when the caller pages by number. */
  page?: number;
  cursor?: Cursor;
}

export function readPaging(query: PagingQuery, defaults: { size?: number; byNumber?: boolean } = {}): Paging {
  const { cursor, limit, page, page_size } = query;
  const size = Math.min(limit ?? page_size ?? defaults.size ?? 20, LARGEST_PAGE);
  if (cursor) return { size, cursor: decodeCursor(cursor) };
  const byNumber = (page ?? page_size) !== undefined || (defaults.byNumber && limit === undefined);
  return byNumber ? { size, page: page ?? 1 } : { size };
}

/** Pages a list that is short enough to hold in memory. */
export function pageOfList<Item>(
  paging: Paging,
  items: Item[],
  place: (item: Item) => [sortKey: string | number, id: string],
  order: 'asc' | 'desc' = 'asc',
): Page<Item> {
  const compare = (a: Cursor, b: Cursor): number =>
    (compareText(a.t, b.t) || compareText(a.i, b.i)) * (order === 'asc' ? 1 : -1);
  const placed = items.map((item) => {
    const [key, i] = place(item);
    return { item, t: typeof key === 'number' ? String(key).padStart(16, '0') : key, i };
  });
  const { cursor, size } = paging;
  const rest = placed
    .filter((each) => !cursor || compare(each, cursor) > 0)
    .sort(compare)
    .slice(offsetOf(paging));
  const data = rest.slice(0, size).map(({ item }) => item);
  return {
    data,
    metadata: metadataOf(paging, rest.length > size ? rest[size - 1] : undefined, items.length),
  };
}

/** Pages messages in the database. `after` leaves out everything up to that sequence number. */
export async function pageOfMessages(
  paging: Paging,
  view: RoomView,
  selection: Selection,
  { order, after }: { order: 'asc' | 'desc'; after?: number },
): Promise<Page<WireMessage>> {
  const bound = paging.cursor && (await cursorSequence(view, paging.cursor, order));
  const bounds = order === 'asc' ? { after: bound ?? after } : { after, before: bound };
  const slice = { ...bounds, order, offset: offsetOf(paging), limit: paging.size };
  const { messages, hasMore } = await readSlice(view, selection, slice);
  const last = hasMore ? messages.at(-1) : undefined;
  const total = paging.page === undefined ? 0 : await countSelection(view, selection, after);
  const metadata = metadataOf(paging, last && { t: timestamp(last.createdAt), i: last.id }, total);
  return { data: messages.map(presentMessage), metadata };
}

async function cursorSequence(view: RoomView, cursor: Cursor, order: 'asc' | 'desc'): Promise<number> {
  const time = Date.parse(cursor.t);
  if (Number.isNaN(time)) throw badCursor();
  const exact = await sequenceOf(view, cursor.i);
  if (exact !== undefined) return exact;
  // A cursor that a client made up. Among messages of that very time, a repeat is better than a gap.
  const ties = await sentAt(view, time);
  if (order === 'desc') {
    return (ties.findLast(({ id }) => id < cursor.i)?.sequence ?? (await sequenceAt(view, time - 1))) + 1;
  }
  const first = ties.find(({ id }) => id > cursor.i);
  return first ? first.sequence - 1 : sequenceAt(view, time);
}

function offsetOf({ page = 1, size }: Paging): number {
  return (page - 1) * size;
}

function metadataOf({ page, size }: Paging, next: Cursor | undefined, total: number): WirePaging {
  if (page !== undefined)
    return { page, page_size: size, total_count: total, total_pages: Math.ceil(total / size) };
  const next_cursor = next
    ? Buffer.from(JSON.stringify({ t: next.t, i: next.i })).toString('base64url')
    : null;
  return { next_cursor, has_more: next !== undefined, limit: size };
}

function decodeCursor(cursor: string): Cursor {
  try {
    return Cursor.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw badCursor();
  }
}

function badCursor(): Error {
  return invalid('cursor', 'is not one of this list; pass the next_cursor of the page before');
}

function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

/** Reads a room's messages: a query picks sequence numbers from an index, and only those are loaded. */
import { sql, type SelectQueryBuilder } from 'kysely';
import { TOOL_EVENTS, type MessageType, type ReceiptState } from '../wire/fields.ts';
import type { RangeQuery } from '../wire/team-requests.ts';
import type { Message } from './records.ts';
import type { RoomView } from './store.ts';
import { memberSummary, type MessageBody, type ReceiptRow, type Tables } from './tables.ts';

export const OPEN_STATES: ReceiptState[] = ['waiting', 'in-turn', 'failed'];

/** Keeps a statement well below either database's limit on parameters. */
const BATCH_SIZE = 1000;

interface Sequenced {
  sequence: number;
}

/** Some of a room's messages, in no order yet. */
export type Selection = SelectQueryBuilder<Tables, never, Sequenced>;

/** Both bounds are exclusive. */
export interface Slice {
  after?: number;
  before?: number;
  order: 'asc' | 'desc';
  offset?: number;
  limit: number;
}

export function transcript({ database, room }: RoomView, type?: MessageType): Selection {
  const all = database.selectFrom('messages').select('sequence').where('room_id', '=', room.id);
  return type ? all.where('type', '=', type) : all;
}

/** The messages that woke the caller, with receipts in any of `states`. */
export function inbox({ database, room, caller }: RoomView, states?: ReceiptState[]): Selection {
  const all = database
    .selectFrom('receipts')
    .select('sequence')
    .where('room_id', '=', room.id)
    .where('agent_id', '=', caller.id);
  if (!states) return all;
  // One index range for each state. With `in`, SQLite walks every receipt of the agent to save a sort.
  return states.map((state) => all.where('state', '=', state)).reduce((union, next) => union.unionAll(next));
}

/** What the caller sent, and what woke it. */
export function context(view: RoomView): Selection {
  return view.database
    .selectFrom('messages')
    .select('sequence')
    .where('room_id', '=', view.room.id)
    .where('sender_id', '=', view.caller.id)
    .unionAll(inbox(view));
}

export async function readSlice(
  view: RoomView,
  selection: Selection,
  slice: Slice,
): Promise<{ messages: Message[]; hasMore: boolean }> {
  const picked = await pick(view, selection, slice);
  const messages = await loadMessages(view, picked.slice(0, slice.limit));
  return {
    messages: slice.order === 'asc' ? messages : messages.reverse(),
    hasMore: picked.length > slice.limit,
  };
}

/** One more than the limit, if there are that many. */
function pick(view: RoomView, selection: Selection, slice: Slice): Promise<Sequenced[]> {
  return view.database
    .selectFrom(selection.as('picked'))
    .select('sequence')
    .where('sequence', '>', Math.min(slice.after ?? 0, view.room.last_sequence))
    .where('sequence', '<', Math.min(slice.before ?? Infinity, view.room.last_sequence + 1))
    .orderBy('sequence', slice.order)
    .limit(slice.limit + 1)
    .offset(slice.offset ?? 0)
    .execute();
}

export async function countSelection(view: RoomView, selection: Selection, after = 0): Promise<number> {
  const { count } = await view.database
    .selectFrom(selection.as('picked'))
    .select(sql<number>`count(*)`.as('count'))
    .where('sequence', '>', after)
    .executeTakeFirstOrThrow();
  return Number(count);
}

/** Oldest first. With `after`, the oldest that follow it; otherwise the newest that precede `before`. */
export async function readRange(
  view: RoomView,
  range: RangeQuery,
): Promise<{ messages: Message[]; hasMore: boolean }> {
  const order = range.after === undefined ? 'desc' : 'asc';
  const picked: Sequenced[] = [];
  for (const selection of filtered(view, range))
    picked.push(...(await pick(view, selection, { ...range, order })));
  picked.sort((a, b) => (order === 'asc' ? a.sequence - b.sequence : b.sequence - a.sequence));
  return {
    messages: await loadMessages(view, picked.slice(0, range.limit)),
    hasMore: picked.length > range.limit,
  };
}

/** One index range for each sender, or else for each type, so that a rare one is found without a walk. */
function filtered(
  { database, room }: RoomView,
  { sender_ids, types, omit_tools_of }: RangeQuery,
): Selection[] {
  let all = database.selectFrom('messages').select('sequence').where('room_id', '=', room.id);
  if (omit_tools_of) {
    all = all.where((row) => row('type', 'not in', TOOL_EVENTS).or('sender_id', 'not in', omit_tools_of));
  }
  if (!sender_ids) return types?.map((type) => all.where('type', '=', type)) ?? [all];
  const typed = types ? all.where('type', 'in', types) : all;
  return sender_ids.map((id) => typed.where('sender_id', '=', id));
}

export async function sequenceOf(
  { database, room }: RoomView,
  messageId: string,
): Promise<number | undefined> {
  const query = database.selectFrom('messages').select(['room_id', 'sequence']).where('id', '=', messageId);
  const found = await query.executeTakeFirst();
  return found?.room_id === room.id ? found.sequence : undefined;
}

/** The sequence number of the last message up to that time, or 0. */
export async function sequenceAt({ database, room }: RoomView, time: number): Promise<number> {
  const found = await database
    .selectFrom('messages')
    .select('sequence')
    .where('room_id', '=', room.id)
    .where('created_at', '<=', time)
    .orderBy('created_at', 'desc')
    .orderBy('sequence', 'desc')
    .limit(1)
    .executeTakeFirst();
  return found?.sequence ?? 0;
}

/** The messages of one millisecond, oldest first. */
export function sentAt({ database, room }: RoomView, time: number): Promise<(Sequenced & { id: string })[]> {
  return database
    .selectFrom('messages')
    .select(['id', 'sequence'])
    .where('room_id', '=', room.id)
    .where('created_at', '=', time)
    .orderBy('sequence')
    .execute();
}

/** Oldest first. */
export async function loadMessages(view: RoomView, picked: Sequenced[]): Promise<Message[]> {
  const messages: Message[] = [];
  for (const sequences of inBatches(picked)) messages.push(...(await loadBatch(view, sequences)));
  return messages;
}

/** The distinct sequence numbers in rising order, in lists that each fit one statement. */
export function* inBatches(picked: Sequenced[]): Generator<number[]> {
  const sequences = [...new Set(picked.map(({ sequence }) => sequence))].sort((a, b) => a - b);
  while (sequences.length > 0) yield sequences.splice(0, BATCH_SIZE);
}

async function loadBatch({ database, room }: RoomView, sequences: number[]): Promise<Message[]> {
  const rows = await database
    .selectFrom('messages')
    .innerJoin('members', 'members.id', 'messages.sender_id')
    .select([
      ...memberSummary,
      'messages.id as message_id',
      'sequence',
      'type',
      'body',
      'messages.created_at',
    ])
    .where('room_id', '=', room.id)
    .where('sequence', 'in', sequences)
    .orderBy('sequence')
    .execute();
  const receipts = new Map(sequences.map((sequence): [number, ReceiptRow[]] => [sequence, []]));
  const query = database.selectFrom('receipts').selectAll().where('room_id', '=', room.id);
  for (const receipt of await query.where('sequence', 'in', sequences).execute()) {
    receipts.get(receipt.sequence)?.push(receipt);
  }
  return rows.map(({ message_id, sequence, type, body: json, created_at, ...sender }) => {
    const body = JSON.parse(json) as MessageBody;
    const own = receipts.get(sequence) ?? [];
    return {
      id: message_id,
      roomId: room.id,
      sequence,
      type,
      sender,
      body,
      createdAt: created_at,
      receipts: body.mentions.flatMap(({ id }) => own.filter((receipt) => receipt.agent_id === id)),
    };
  });
}

/** Moves receipts between waiting, in a turn, done and failed. */
import { notFound, Refusal } from '../refusal.ts';
import { LARGEST_PAGE, type ReceiptState } from '../wire/fields.ts';
import type { Claim, Settlement } from '../wire/team-requests.ts';
import { inBatches, inbox, loadMessages, OPEN_STATES, readSlice } from './history.ts';
import { countHops, effortOf } from './hops.ts';
import { loadMembers } from './members.ts';
import { sendMessage } from './messages.ts';
import { isHeld } from './offers.ts';
import type { Message } from './records.ts';
import type { RoomView, RoomWork } from './store.ts';
import type { MemberSummary, ReceiptRow } from './tables.ts';

type Ending = { state: 'done' } | { state: 'failed'; reason: string };
type Step = Ending | { state: 'waiting' | 'in-turn' };

export async function claimMessages(
  work: RoomWork,
  claim: Claim,
): Promise<{ messages: Message[]; strangers: MemberSummary[] }> {
  if (await isHeld(work)) return { messages: [], strangers: [] };
  const open = await receiptsIn(
    work,
    work.caller.id,
    claim.include_in_turn ? ['waiting', 'in-turn'] : ['waiting'],
  );
  const allowed = new Set(claim.owner_ids);
  const taken = open
    .filter((each) => allowed.has(each.requester_id))
    .slice(0, Math.min(claim.limit, LARGEST_PAGE));
  const strangerIds = [...new Set(open.map((each) => each.requester_id))].filter((id) => !allowed.has(id));
  return {
    messages: await move(work, work.caller.id, taken, { state: 'in-turn' }),
    strangers: strangerIds.map(await loadMembers(work.database, strangerIds)),
  };
}

/** Safe to repeat: a receipt that is done stays done, and one that is already as asked is not touched. */
export async function settle(work: RoomWork, settlement: Settlement): Promise<void> {
  const receipts = await receiptsFor(work, settlement.message_ids);
  const open = receipts.filter(({ state }) => OPEN_STATES.includes(state));
  if (settlement.state === 'done') {
    const { closing_message, progress } = settlement;
    const isRepeat = receipts.length > 0 && open.length === 0;
    // With no key to tell a new closing message by, it is the one that was stored the first time.
    if (isRepeat && closing_message?.idempotency_key === undefined) return;
    // The reply is pushed first, so that no watcher sees a quiet room between the two.
    const sent = closing_message && (await sendMessage(work, closing_message, progress));
    if ((!sent || sent.isRepeat) && !isRepeat) await countHops(work, 0, effortOf(progress));
  }
  const reason = settlement.state === 'failed' ? settlement.reason : null;
  const moving = open.filter((each) => each.state !== settlement.state || each.reason !== reason);
  await move(work, work.caller.id, moving, settlement);
}

/** A failed message is not offered again: it would stay first in the queue and starve the rest. */
export async function nextMessage(view: RoomView): Promise<Message | undefined> {
  if (await isHeld(view)) return undefined;
  const { messages } = await readSlice(view, inbox(view, ['waiting', 'in-turn']), { order: 'asc', limit: 1 });
  return messages[0];
}

/** Answers with the number of the new attempt, or undefined while the room is paused or the agent stopped. */
export async function openAttempt(work: RoomWork, messageId: string): Promise<number | undefined> {
  const receipt = await receiptFor(work, messageId);
  if (await isHeld(work)) return undefined;
  await move(work, work.caller.id, [receipt], { state: 'in-turn' });
  return receipt.attempts + 1;
}

/** Answers with the number of the attempt that it ended. */
export async function endAttempt(work: RoomWork, messageId: string, ending: Ending): Promise<number> {
  const receipt = await receiptFor(work, messageId);
  if (receipt.state !== 'in-turn') {
    throw new Refusal(
      422,
      'validation_error',
      'The message has no open attempt. Mark it as processing first.',
    );
  }
  await move(work, work.caller.id, [receipt], ending);
  return receipt.attempts;
}

export async function failOpenReceipts(work: RoomWork, agentId: string, reason: string): Promise<void> {
  await move(work, agentId, await receiptsIn(work, agentId, ['waiting', 'in-turn']), {
    state: 'failed',
    reason,
  });
}

/** Oldest first; sorted here because `order by` would draw SQLite to an index that also holds the done ones. */
async function receiptsIn(
  { database, room }: RoomView,
  agentId: string,
  states: ReceiptState[],
): Promise<ReceiptRow[]> {
  const receipts = await database
    .selectFrom('receipts')
    .selectAll()
    .where('room_id', '=', room.id)
    .where('state', 'in', states)
    .where('agent_id', '=', agentId)
    .execute();
  return receipts.sort((a, b) => a.sequence - b.sequence);
}

async function receiptsFor(
  { database, room, caller }: RoomView,
  messageIds: string[],
): Promise<ReceiptRow[]> {
  const ids = [...new Set(messageIds)];
  if (ids.length === 0) return [];
  const found = await database
    .selectFrom('messages')
    // A left join fixes the order, so the look-up starts from the ids and not from the agent's receipts.
    .leftJoin('receipts', (join) =>
      join
        .onRef('receipts.room_id', '=', 'messages.room_id')
        .onRef('receipts.sequence', '=', 'messages.sequence')
        .on('receipts.agent_id', '=', caller.id),
    )
    .selectAll('receipts')
    .where('messages.id', 'in', ids)
    .$castTo<ReceiptRow | { room_id: null }>()
    .execute();
  const receipts = found.filter((each): each is ReceiptRow => each.room_id === room.id);
  if (receipts.length < ids.length) throw notFound('There is no such message for you in this room.');
  return receipts;
}

async function receiptFor(view: RoomView, messageId: string): Promise<ReceiptRow> {
  const [receipt] = await receiptsFor(view, [messageId]);
  return receipt as ReceiptRow;
}

/** Entering a turn counts an attempt. No step resets the count, which is how a repeat is recognised. */
async function move(work: RoomWork, agentId: string, receipts: ReceiptRow[], step: Step): Promise<Message[]> {
  for (const sequences of inBatches(receipts)) {
    await work.database
      .updateTable('receipts')
      .set((row) => ({
        state: step.state,
        attempts: row('attempts', '+', step.state === 'in-turn' ? 1 : 0),
        reason: step.state === 'failed' ? step.reason : null,
        updated_at: work.now,
      }))
      .where('room_id', '=', work.room.id)
      .where('agent_id', '=', agentId)
      .where('sequence', 'in', sequences)
      .execute();
  }
  const messages = await loadMessages(work, receipts);
  for (const message of messages) work.changes.push({ type: 'receipts-changed', message });
  return messages;
}

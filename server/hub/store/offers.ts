/** Which agents may take messages now, and the waiting messages that are pushed to them again. */
import { Refusal } from '../refusal.ts';
import { LARGEST_PAGE } from '../wire/fields.ts';
import { inbox, loadMessages, readSlice } from './history.ts';
import type { Message } from './records.ts';
import type { RoomView, RoomWork } from './store.ts';

/** Neither the agents of a paused room nor a stopped agent may take a message. */
export async function isHeld(view: RoomView): Promise<boolean> {
  return view.room.pause_reason !== null || (await isStopped(view));
}

export async function refuseIfStopped(view: RoomView): Promise<void> {
  if (!(await isStopped(view))) return;
  const message = `${view.caller.name} is stopped in this room. It can write again after Play.`;
  throw new Refusal(403, 'agent_stopped', message);
}

/** Has a message that was just stored pushed to the agents that it wakes. */
export async function offerNew(work: RoomWork, message: Message): Promise<void> {
  if (message.receipts.length > 0) await offer(work, [message], { isNew: true });
}

/** Offers what waited behind a pause, or behind one agent's Stop. */
export async function offerWaiting(work: RoomWork, onlyTo?: string): Promise<void> {
  const all = work.database
    .selectFrom('receipts')
    .select('sequence')
    .where('room_id', '=', work.room.id)
    .where('state', '=', 'waiting');
  const waiting = await (onlyTo ? all.where('agent_id', '=', onlyTo) : all).execute();
  await offer(work, await loadMessages(work, waiting), { isNew: false, onlyTo });
}

/** The oldest messages that the caller could take now. */
export async function waitingMessages(view: RoomView): Promise<Message[]> {
  if (await isHeld(view)) return [];
  return (await readSlice(view, inbox(view, ['waiting']), { order: 'asc', limit: LARGEST_PAGE })).messages;
}

async function offer(
  work: RoomWork,
  messages: Message[],
  { isNew, onlyTo }: { isNew: boolean; onlyTo?: string },
): Promise<void> {
  if (work.room.pause_reason !== null) return;
  const stopped = await stoppedAgents(work);
  for (const message of messages) {
    const agentIds = message.receipts
      .filter(({ state }) => state === 'waiting')
      .map(({ agent_id }) => agent_id)
      .filter((id) => !stopped.includes(id) && id === (onlyTo ?? id));
    if (agentIds.length > 0) work.changes.push({ type: 'message-offered', message, agentIds, isNew });
  }
}

async function isStopped(view: RoomView): Promise<boolean> {
  return view.caller.kind === 'agent' && (await stoppedAgents(view)).includes(view.caller.id);
}

async function stoppedAgents({ database, room }: RoomView): Promise<string[]> {
  const rows = await database
    .selectFrom('executions')
    .select('agent_id')
    .where('room_id', '=', room.id)
    .where('stopped_at', 'is not', null)
    .execute();
  return rows.map(({ agent_id }) => agent_id);
}

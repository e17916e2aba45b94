/** Stores messages and events, with the receipts, hop count and title that follow from them. */
import { randomUUID } from 'node:crypto';
import { limits } from '../../protocol/limits.ts';
import { invalid, Refusal } from '../refusal.ts';
import { storable, tooLong, type MessageType } from '../wire/fields.ts';
import type { Outgoing, Progress } from '../wire/team-requests.ts';
import { noteNewText } from './attention.ts';
import { findAttachments } from './files.ts';
import { loadMessages } from './history.ts';
import { continueRoom, countHops, effortOf } from './hops.ts';
import { resolveMentions, type WantedMention } from './mentions.ts';
import { offerNew, refuseIfStopped } from './offers.ts';
import type { Message } from './records.ts';
import { listParticipants } from './roster.ts';
import { indexMessage, plainText } from './search.ts';
import { saveRoom, type RoomWork } from './store.ts';
import type { MessageBody, ReceiptRow } from './tables.ts';

const TITLE_CHARACTERS = 80;

export type Draft = Omit<Outgoing, 'mentions'> & {
  mentions: WantedMention[];
  /** The published API has no message without a mention. */
  mayBeNote?: boolean;
};

/** A repeat, known by its idempotency key, changes nothing and answers with the first message. */
export async function sendMessage(
  work: RoomWork,
  draft: Draft,
  progress?: Progress,
): Promise<{ message: Message; isRepeat: boolean }> {
  const first = await findByKey(work, draft.idempotency_key);
  if (first) return { message: first, isRepeat: true };

  await refuseIfStopped(work);
  const attachments = await findAttachments(work, draft.attachment_ids ?? []);
  if (!attachments && draft.text.trim() === '') throw invalid('content', 'must not be blank');
  checkLength(draft.text);
  const participants = await listParticipants(work);
  // A person who is alone in a room has nobody to address, and writes for those who will be invited.
  const isNote =
    draft.mayBeNote &&
    work.caller.kind === 'person' &&
    participants.length === 1 &&
    draft.mentions.length === 0;
  const mentions = isNote ? [] : resolveMentions(draft.mentions, participants, work.caller.id);
  const agentIds = new Set(participants.filter(({ kind }) => kind === 'agent').map(({ id }) => id));
  const wokenIds = mentions.filter(({ id, wakes }) => wakes && agentIds.has(id)).map(({ id }) => id);

  // Before the message is stored, so that what waited behind a pause is offered ahead of it.
  if (work.caller.kind === 'person') await continueRoom(work);
  const body = { text: draft.text, mentions, question: draft.question ?? false, attachments };
  const message = await append(work, 'text', body, wokenIds, draft.idempotency_key);
  await indexMessage(work, message);
  await noteNewText(work, participants);
  if (work.room.title === null) await giveTitle(work, plainText(body));
  if (work.caller.kind === 'agent') await countHops(work, wokenIds.length > 0 ? 1 : 0, effortOf(progress));
  await offerNew(work, message);
  return { message, isRepeat: false };
}

export async function sendEvent(
  work: RoomWork,
  type: Exclude<MessageType, 'text'>,
  text: string,
  metadata?: Record<string, unknown>,
): Promise<Message> {
  await refuseIfStopped(work);
  return append(work, type, { text, mentions: [], question: false, metadata }, []);
}

function checkLength(text: string): void {
  if (isLongerThan(text, limits.messageCharacters)) {
    const advice = 'Shorten it, or put the text in a file and name that.';
    throw new Refusal(422, 'message_too_long', `The message ${tooLong(limits.messageCharacters)}. ${advice}`);
  }
}

/** A character takes one or two code units, so only text between those bounds needs counting. */
function isLongerThan(text: string, characters: number): boolean {
  return text.length > characters && (text.length > 2 * characters || Array.from(text).length > characters);
}

async function findByKey(work: RoomWork, key: string | undefined): Promise<Message | undefined> {
  if (key === undefined) return undefined;
  const found = await work.database
    .selectFrom('messages')
    .select('sequence')
    .where('room_id', '=', work.room.id)
    .where('sender_id', '=', work.caller.id)
    .where('idempotency_key', '=', key)
    .execute();
  return (await loadMessages(work, found))[0];
}

async function append(
  work: RoomWork,
  type: MessageType,
  body: MessageBody,
  wokenIds: string[],
  idempotencyKey?: string,
): Promise<Message> {
  const { database, room, caller } = work;
  const id = randomUUID();
  const sequence = room.last_sequence + 1;
  // Times keep the order of the sequence numbers, even when the clock is set back.
  const at = Math.max(work.now, room.last_message_at ?? 0);
  await database
    .insertInto('messages')
    .values({
      id,
      room_id: room.id,
      sequence,
      type,
      sender_id: caller.id,
      idempotency_key: idempotencyKey ?? null,
      body: JSON.stringify(body),
      created_at: at,
    })
    .execute();
  const receipts = wokenIds.map((agent_id): ReceiptRow => ({
    room_id: room.id,
    sequence,
    agent_id,
    requester_id: caller.owner_id,
    state: 'waiting',
    attempts: 0,
    reason: null,
    updated_at: at,
  }));
  if (receipts.length > 0) await database.insertInto('receipts').values(receipts).execute();
  await saveRoom(work, { last_sequence: sequence, last_message_at: at, updated_at: at });
  const message = { id, roomId: room.id, sequence, type, sender: caller, body, createdAt: at, receipts };
  work.changes.push({ type: 'message-stored', message });
  return message;
}

/** The start of the text on one line, cut at a space where there is one near the end. */
async function giveTitle(work: RoomWork, text: string): Promise<void> {
  // The words around a block of code say more of a room than the code does.
  const prose = text.replace(/^(`{3,20})[^`\n]*\n[^]*?(?:^\1|(?![^]))/gm, '').replaceAll('`', '');
  const line = (prose.trim() || text).replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const characters = Array.from(line.slice(0, 4 * TITLE_CHARACTERS));
  const start = characters.slice(0, TITLE_CHARACTERS - 1).join('');
  const title = storable(characters.length > TITLE_CHARACTERS ? `${start.replace(/ \S{0,20}$/, '')}…` : line);
  if (title === '') return;
  await saveRoom(work, { title });
  work.changes.push({ type: 'room-renamed', roomId: work.room.id, title });
}

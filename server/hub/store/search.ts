/** Finds messages by their words, in a copy of each text whose letter case is folded. */
import { sql } from 'kysely';
import { normalized } from '../../protocol/normalized.ts';
import { oneLine } from '../../protocol/wording.ts';
import { withNames } from '../mention-tokens.ts';
import { storable } from '../wire/fields.ts';
import type { Search } from '../wire/team-requests.ts';
import type { Message, SearchHit } from './records.ts';
import type { Work } from './store.ts';
import type { Database, MemberRow, MessageBody } from './tables.ts';

const EXCERPT_CHARACTERS = 160;
const LEAD_IN_CHARACTERS = 30;

/** A message as a person reads it: its text, then the names of its files. */
export function plainText({ text, mentions, attachments = [] }: MessageBody): string {
  return [withNames(text, mentions), ...attachments.map(({ name }) => name)].join('\n');
}

/** The way through upper case makes "ß" meet "ss". A final sigma and a dotted "İ" need a step of their own. */
export function fold(text: string): string {
  const lower = normalized(storable(text), 'NFKC').toLowerCase().toUpperCase().toLowerCase();
  return lower.replaceAll('ς', 'σ').replaceAll('i\u0307', 'i');
}

export async function indexMessage({ database }: Work, message: Message): Promise<void> {
  const { roomId, createdAt, sequence, body } = message;
  await database
    .insertInto('search_texts')
    .values({ room_id: roomId, created_at: createdAt, sequence, folded: fold(plainText(body)) })
    .execute();
}

/** Newest first, from the caller's own rooms. A word also matches inside a longer one. */
export async function searchMessages(
  database: Database,
  caller: MemberRow,
  { query, room_ids, limit }: Search,
): Promise<{ hits: SearchHit[]; hasMore: boolean }> {
  if (room_ids?.length === 0) return { hits: [], hasMore: false };
  const words = [...new Set(fold(query).match(/\S+/g))];
  const own = database.selectFrom('participants').select('room_id').where('member_id', '=', caller.id);
  const found = await database
    .selectFrom('search_texts')
    .select(['room_id', 'sequence'])
    .where('room_id', 'in', room_ids ? own.where('room_id', 'in', room_ids) : own)
    .where((row) =>
      row.and(
        words.map((word) => sql<boolean>`folded like ${`%${word.replace(/[!%_]/g, '!$&')}%`} escape '!'`),
      ),
    )
    .orderBy('created_at', 'desc')
    .orderBy('sequence', 'desc')
    .limit(limit + 1)
    .execute();

  const hits: SearchHit[] = [];
  for (const { room_id, sequence } of found.slice(0, limit)) {
    const { body, ...hit } = await database
      .selectFrom('messages')
      .innerJoin('members', 'members.id', 'messages.sender_id')
      .innerJoin('rooms', 'rooms.id', 'messages.room_id')
      .select(['body', 'title as roomTitle', 'name as senderName', 'messages.created_at as createdAt'])
      .where('room_id', '=', room_id)
      .where('sequence', '=', sequence)
      .executeTakeFirstOrThrow();
    const excerpt = excerptOf(plainText(JSON.parse(body) as MessageBody), words);
    hits.push({ ...hit, roomId: room_id, sequence, excerpt });
  }
  return { hits, hasMore: found.length > limit };
}

function excerptOf(text: string, words: string[]): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  const folded = fold(line);
  const places = words.map((word) => folded.indexOf(word)).filter((place) => place >= 0);
  const start = unfoldedIndex(line, places.length > 0 ? Math.min(...places) : 0) - LEAD_IN_CHARACTERS;
  if (start <= 0) return oneLine(line, EXCERPT_CHARACTERS);
  const rest = line.slice(start, start + 2 * EXCERPT_CHARACTERS);
  return oneLine(`…${rest.replace(/^\S{0,15} |^[\udc00-\udfff]/, '')}`, EXCERPT_CHARACTERS);
}

/** Folding changes lengths, so this walks the text in halving steps until its folded length is reached. */
function unfoldedIndex(text: string, foldedIndex: number): number {
  let [index, remaining] = [0, foldedIndex];
  for (let step = 4096; step >= 1 && index < text.length;) {
    const { length } = fold(text.slice(index, index + step));
    if (length > remaining) step /= 2;
    else [index, remaining] = [index + step, remaining - length];
  }
  return Math.min(index, text.length);
}

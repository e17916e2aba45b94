/** The rules for a message's mentions, each with its published error code. */
import { Refusal } from '../refusal.ts';
import { nameKey } from './members.ts';
import type { Participant } from './records.ts';
import type { Mention } from './tables.ts';

export interface WantedMention {
  /** Wins over `handle`. */
  id?: string | null;
  handle?: string | null;
  wakes: boolean;
}

export function resolveMentions(
  wanted: WantedMention[],
  participants: Participant[],
  senderId: string,
): Mention[] {
  const mentions: Mention[] = [];
  for (const mention of wanted) {
    const { id, name, handle } = findMentioned(mention, participants);
    if (id === senderId)
      throw new Refusal(422, 'cannot_mention_self', 'A message cannot mention its sender.');
    if (mentions.some((earlier) => earlier.id === id)) {
      throw new Refusal(
        422,
        'duplicate_mentions',
        `${name} is mentioned twice. Mention each participant once.`,
      );
    }
    mentions.push({ id, name, handle, wakes: mention.wakes });
  }
  if (!mentions.some(({ wakes }) => wakes)) {
    throw new Refusal(
      422,
      'mentions_required',
      'A message must mention at least one participant to deliver it to.',
    );
  }
  return mentions;
}

function findMentioned({ id, handle }: WantedMention, participants: Participant[]): Participant {
  if (!id && !handle)
    throw new Refusal(422, 'mention_missing_identifier', 'A mention needs an id or a handle.');
  const wantedHandle = nameKey(handle ?? '').replace(/^@/, '');
  const found = participants.find((each) => (id ? each.id === id : each.handle === wantedHandle));
  if (found) return found;
  const roster = participants.map((each) => `${each.name} (@${each.handle})`).join(', ');
  const code = id ? 'mentioned_participant_not_in_room' : 'handle_not_found';
  throw new Refusal(422, code, `${id ?? handle} is not in this room. Its participants are ${roster}.`);
}

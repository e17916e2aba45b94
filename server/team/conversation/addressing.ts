/** Decides whom a person's typed message is for. */
import type { HubParticipant, OutgoingMessage } from '../../hub/client/model.ts';
import { count, limits, Refusal } from '../../protocol/index.ts';
import { findByName, findMentions, listNames, namesakesOf, type Named } from './mentions.ts';

export function checkMessageText(text: string): void {
  if (text.trim() === '')
    throw new Refusal('invalid-input', 'The message is empty. Write what you want done.');
  if (text.length > limits.messageCharacters) {
    throw new Refusal(
      'too-large',
      `The message has ${count(text.length)} characters and the limit is ${count(limits.messageCharacters)}. ` +
        'Nothing was sent. Put the text in a file and name the file instead.',
    );
  }
}

export function requireByName<Member extends Named>(members: Member[], name: string): Member {
  const member = findByName(members, name);
  if (!member) throw unknownName(name, members);
  return member;
}

/** A mistyped name at the start is refused; anywhere else it is only text, unless two agents share it. */
export function mentionedIn<Member extends Named & { id?: string }>(
  text: string,
  members: Member[],
): Member[] {
  const mentions = findMentions(text, members);
  const mistyped = mentions.find(
    ({ member, opens, word }) => !member && (opens === 'text' || namesakesOf(members, word).length > 0),
  );
  if (mistyped) throw unknownName(mistyped.word, members);
  // One's own agent can be named both with and without its owner.
  return [
    ...new Map(mentions.flatMap(({ member }) => (member ? [[member.id ?? member, member]] : []))).values(),
  ];
}

export function recipientsOf(message: {
  mentioned: HubParticipant[];
  leadId: string | null;
  isFirst: boolean;
}): OutgoingMessage['mentions'] {
  const { mentioned, leadId, isFirst } = message;
  if (mentioned.length === 0) {
    if (leadId === null) {
      throw new Refusal(
        'no-agents',
        'This room has no agent. Mention one, as in "@Architect …", and it joins.',
      );
    }
    return [{ id: leadId, wakes: true }];
  }
  const architect = isFirst ? mentioned.find(({ role }) => role === 'architect') : undefined;
  return mentioned.map(({ id, kind }) => ({
    id,
    wakes: kind === 'person' || !architect || id === architect.id,
  }));
}

function unknownName(name: string, members: Named[]): Refusal {
  const namesakes = namesakesOf(members, name.replace(/^@/, ''));
  if (namesakes.length > 0) {
    return new Refusal(
      'unknown-name',
      `Several here are named ${JSON.stringify(name)}. Use one of: ${listNames(namesakes)}.`,
    );
  }
  const choices = members.length > 0 ? `Use one of: ${listNames(members)}.` : 'Add an agent first.';
  return new Refusal('unknown-name', `Nobody here is named ${JSON.stringify(name.slice(0, 80))}. ${choices}`);
}

/** Finds the person or agent that a request names, and invites and removes people. */
import type { PersonHub } from '../../hub/client/hub.ts';
import type { Member } from '../../hub/client/model.ts';
import { Refusal } from '../../protocol/index.ts';
import { findByName, listNames } from '../../team/conversation/mentions.ts';

/** Names need not be unique on a shared hub, and a guess could let the wrong person in. */
export function requireMember<One extends Member>(members: One[], nameOrId: string, what: string): One {
  const byId = members.find(({ id }) => id === nameOrId);
  if (byId) return byId;
  const named = members.filter((member) => findByName([member], nameOrId));
  const [only] = named;
  if (only && named.length === 1) return only;
  const quoted = JSON.stringify(nameOrId.slice(0, 80));
  if (only) {
    const ids = named.map(({ id }) => id).join(', ');
    throw new Refusal('invalid-input', `More than one ${what} is named ${quoted}. Give an id: ${ids}.`);
  }
  const choices = members.length > 0 ? ` Use one of: ${listNames(members.slice(0, 20))}.` : '';
  throw new Refusal('unknown-name', `No ${what} is named ${quoted}.${choices}`);
}

export async function hasPeople(hub: PersonHub): Promise<boolean> {
  return (await hub.features()).includes('people');
}

export async function otherPeople(hub: PersonHub, notInRoomId?: string): Promise<Member[]> {
  if (await hasPeople(hub)) return hub.listPeople(notInRoomId);
  throw new Refusal(
    'not-allowed',
    'This hub has no other people. Sign in to a shared one with "band login".',
  );
}

export async function participantsOf(
  hub: PersonHub,
  roomId: string,
  kind: Member['kind'],
): Promise<Member[]> {
  return (await hub.getRoom(roomId)).participants.filter((participant) => participant.kind === kind);
}

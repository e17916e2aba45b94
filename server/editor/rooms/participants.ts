/** Adds what the hub knows of a room's agents: whose they are, how they fare elsewhere, and what a person may do to them. */
import type { HubParticipant, HubRoom } from '../../hub/client/model.ts';
import type { Participant } from '../../protocol/index.ts';

/** `participant` has a `session` if it runs on this machine. */
export function withHubFacts(participant: Participant, room: HubRoom, personId: string): Participant {
  const agent = room.participants.find(({ id }) => id === participant.id);
  if (agent?.kind !== 'agent') return participant;
  const nameOf = (wanted: string | null): string | undefined =>
    room.participants.find(({ id }) => id === wanted)?.name;
  const { ownerId, execution, presence = 'unknown', state = null } = agent;
  return {
    ...participant,
    ...(ownerId !== personId && { owner: { id: ownerId, name: nameOf(ownerId) ?? 'Someone else' } }),
    ...(typeof execution?.stoppedAt === 'number' && {
      stopped: { at: execution.stoppedAt, by: nameOf(execution.stoppedById) ?? null },
    }),
    ...(!participant.session && { remote: { presence, state }, controls: controlsOf(agent, room, personId) }),
  };
}

/** Only spares the person a refusal. The hub decides. */
function controlsOf(
  { ownerId, execution }: HubParticipant,
  room: HubRoom,
  personId: string,
): Participant['controls'] {
  const isOwn = ownerId === personId;
  if (!isOwn && room.ownerId !== personId) return [];
  if (!execution) return ['remove'];
  if (execution.stoppedAt === null) return ['stop', 'remove'];
  if (execution.stoppedById === ownerId) return isOwn ? ['play', 'remove'] : ['remove'];
  // Its owner's Stop replaces another's, and only the owner can lift it.
  return isOwn ? ['stop', 'play', 'remove'] : ['play', 'remove'];
}

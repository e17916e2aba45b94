/** What a room that has gone quiet still owes the person. */
import { randomUUID } from 'node:crypto';
import type { PersonHub } from '../hub/client/hub.ts';
import type { HubMessage, HubRoom } from '../hub/client/model.ts';
import type { Services } from './services.ts';

/** What has failed at somebody else's agent, as after a denied consent, stays in the backlog, and no retry here helps. */
function workLeftIn({ backlog, participants }: HubRoom, personId: string): HubRoom['backlog'] {
  return backlog.filter(
    ({ agentId, waiting, inTurn }) =>
      waiting + inTurn > 0 || !participants.some(({ id, ownerId }) => id === agentId && ownerId !== personId),
  );
}

/** With no message left to deliver, carrying on means asking the lead to take up what was left. */
export async function askToCarryOn(
  hub: PersonHub,
  { activity, person }: Services,
  room: HubRoom,
): Promise<void> {
  const hasWork = workLeftIn(room, person.id).some(({ agentId }) =>
    room.participants.some(({ id }) => id === agentId),
  );
  const lead = room.participants.find(({ id }) => id === room.leadId);
  // Someone who only joins a room has left nothing in it.
  const isOwnWork = room.ownerId === person.id || lead?.ownerId === person.id;
  if (hasWork || room.leadId === null || !isOwnWork) return;
  const request = (await latestMessages(hub, room)).findLast(({ sender }) => sender.id === person.id);
  const denied = await activity.deniedByPolicy(room.id, request?.at ?? 0);
  const reasons = [
    ...(denied.length > 0 ? ['Try again what was denied while nobody was there to approve it.'] : []),
    ...(room.openTasks > 0 ? ['Finish or cancel the tasks that are still open.'] : []),
  ];
  if (reasons.length === 0) return;
  const mentions = [{ id: room.leadId, wakes: true }];
  await hub.send(room.id, {
    text: ['Carry on.', ...reasons].join(' '),
    mentions,
    idempotencyKey: randomUUID(),
  });
}

/** Says so when the agent that the person last wrote to never wrote back. */
export async function describeSilence(
  hub: PersonHub,
  { person }: Services,
  room: HubRoom,
): Promise<string | undefined> {
  const messages = await latestMessages(hub, room);
  const last = messages.findLastIndex(({ sender }) => sender.id === person.id);
  const asked = messages[last]?.mentions.filter(({ wakes }) => wakes) ?? [];
  const answered = messages
    .slice(last + 1)
    .some(
      ({ sender, mentions }) =>
        asked.some(({ id }) => id === sender.id) && mentions.some(({ id }) => id === person.id),
    );
  if (answered || asked.length === 0) return undefined;
  return `The team went quiet with no reply to you from ${asked.map(({ name }) => name).join(' or ')}.`;
}

/** Why messages to agents elsewhere have failed since the person last wrote, as when an owner withholds consent. */
export async function failuresElsewhere(
  hub: PersonHub,
  { person }: Services,
  room: HubRoom,
  isLocal: (agentId: string) => boolean,
): Promise<string[]> {
  if (!room.backlog.some(({ agentId, failed }) => failed > 0 && !isLocal(agentId))) return [];
  const messages = await latestMessages(hub, room);
  const last = messages.findLastIndex(({ sender }) => sender.id === person.id);
  const reasons = (last < 0 ? [] : messages.slice(last))
    .filter(({ sender }) => sender.ownerId === person.id)
    .flatMap(({ receipts }) => receipts)
    .filter(({ agentId, state }) => state === 'failed' && !isLocal(agentId))
    .flatMap(({ agentId, reason }) => {
      const agent = room.participants.find(({ id }) => id === agentId);
      return agent
        ? `A message to ${agent.name} failed. To retry, write to it again.\n${reason ?? ''}`.trim()
        : [];
    });
  return [...new Set(reasons)];
}

async function latestMessages(hub: PersonHub, room: HubRoom): Promise<HubMessage[]> {
  return (await hub.listMessages(room.id, { limit: 100 })).messages.filter(({ type }) => type === 'text');
}

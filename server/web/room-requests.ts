/** The requests that a window's team would answer, as the hub alone can answer them. */
import type { Client } from '../editor/client.ts';
import type { RoomFeed } from '../editor/rooms/feed.ts';
import { participantsOf, requireMember } from '../editor/rooms/members.ts';
import type { Rooms } from '../editor/rooms/rooms.ts';
import type { HubAgent, HubRoom } from '../hub/client/model.ts';
import * as protocol from '../protocol/index.ts';
import { prepareRoom } from '../protocol/web.ts';
import { checkMessageText, mentionedIn } from '../team/conversation/addressing.ts';
import { Serial } from '../team/serial.ts';

export function handleWithoutTeam(client: Client, rooms: Rooms, feed: RoomFeed): void {
  const { hub } = rooms;
  // A page need not wait for one answer before it sends the next: its messages keep their order.
  const inOrder = new Serial();

  let watching = false;
  client.handle(protocol.watchServer, async () => {
    if (!watching) {
      feed.events.on('changed', (room) => client.notify(protocol.roomChanged, { room }));
      feed.events.on('removed', (roomId) => client.notify(protocol.roomRemoved, { roomId }));
    }
    watching = true;
    await feed.watch();
    return null;
  });
  client.handle(protocol.listRooms, async () => ({ rooms: await rooms.list() }));
  // No agent is connected to a hub's own machine, so these are all of the person's.
  client.handle(protocol.listUnconnectedAgents, async () => ({
    agents: (await ownAgents(rooms)).map(({ id, name, description, role }) => ({
      id,
      name,
      description,
      role,
    })),
  }));

  client.handle(prepareRoom, ({ text }) =>
    inOrder.run(async () => ({ roomId: await emptyRoomFor(rooms, text) })),
  );
  client.handle(protocol.sendMessage, (params) =>
    inOrder.run(async () => {
      const roomId = await rooms.resolve(params.roomId);
      const message = await rooms.send(roomId, params);
      return { room: await rooms.describe(roomId), message };
    }),
  );
  client.handle(protocol.resumeRoom, async (params) => {
    const roomId = await rooms.resolve(params.roomId);
    await hub.continueRoom(roomId);
    return rooms.describe(roomId);
  });

  for (const [type, act] of [
    [protocol.addParticipant, (roomId, agentId) => hub.addParticipant(roomId, agentId)],
    [protocol.removeParticipant, (roomId, agentId) => hub.removeParticipant(roomId, agentId)],
    [protocol.startSession, (roomId, agentId) => hub.playAgent(roomId, agentId)],
    [protocol.stopSession, (roomId, agentId) => hub.stopAgent(roomId, agentId)],
  ] satisfies [typeof protocol.stopSession, (roomId: string, agentId: string) => Promise<unknown>][]) {
    client.handle(type, (params) =>
      inOrder.run(async () => {
        const roomId = await rooms.resolve(params.roomId);
        const agent =
          type === protocol.addParticipant
            ? requireMember(await ownAgents(rooms), params.agent, 'agent of yours')
            : requireMember(await participantsOf(hub, roomId, 'agent'), params.agent, 'agent in this room');
        await act(roomId, agent.id);
        return rooms.describe(roomId);
      }),
    );
  }
}

/** The members of a project's team work only in their folder's rooms. */
async function ownAgents({ hub }: Rooms): Promise<HubAgent[]> {
  return (await hub.listAgents()).filter(({ teamKey }) => !teamKey);
}

/** A room that an earlier try left empty is used again, so a lost answer leaves none behind. */
async function emptyRoomFor(rooms: Rooms, text: string): Promise<string> {
  const { hub, person } = rooms;
  checkMessageText(text);
  const [agents, people, existing] = await Promise.all([ownAgents(rooms), hub.listPeople(), hub.listRooms()]);
  const known = [...agents, ...people];
  const memberIds = mentionedIn(text, known).map(({ id, kind, name }) =>
    kind === 'agent' ? id : requireMember(people, name, 'person').id,
  );
  const isLeftOver = ({ ownerId, lastSequence, openTasks, title, participants }: HubRoom): boolean =>
    ownerId === person.id &&
    lastSequence + openTasks === 0 &&
    title === null &&
    participants.length === memberIds.length + 1 &&
    participants.every(({ id }) => id === person.id || memberIds.includes(id));
  return (existing.find(isLeftOver) ?? (await hub.createRoom({ memberIds }))).id;
}

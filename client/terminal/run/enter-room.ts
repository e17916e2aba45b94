/** Sets a run going: a new room with its task, a message to an old one, an old one where it stopped, or a past session. */
import {
  type Agent,
  type BandClient,
  createRoom,
  listApprovals,
  listRooms,
  type MessageEntry,
  type PastSession,
  Refusal,
  resumeRoom,
  resumeSession,
  type Room,
  roomHistory,
  sendMessage,
  updateRoom,
} from '../../sdk/index.ts';
import type { RunStart } from '../../sdk/feed.ts';
import { limitRoom, type RoomLimits } from '../../sdk/room-limits.ts';
import { sendOnce } from './outage.ts';

export interface EnteredRoom {
  room: Room;
  message?: MessageEntry;
  start: RunStart;
}

export interface RoomChoices extends RoomLimits {
  with: string[];
  maxIdleHops?: number;
}

export interface Resumption {
  session: PastSession;
  agent?: string;
}

export async function enterNewRoom(
  client: BandClient,
  text: string,
  choices: RoomChoices,
): Promise<EnteredRoom> {
  const at = Date.now();
  const { room, message } = await sendOnce((idempotencyKey) =>
    client.request(createRoom, { text, ...choices, idempotencyKey }),
  );
  return { room, message, start: { at, lastSequence: message.sequence - 1, waiting: [] } };
}

export async function enterOldRoom(
  client: BandClient,
  roomId: string,
  text: string | undefined,
  { with: names, maxIdleHops, ...limits }: RoomChoices,
): Promise<EnteredRoom> {
  const { entries } = await client.request(roomHistory, { roomId, filter: { types: ['message'] } });
  const last = entries.findLast((entry) => entry.type === 'message');
  const at = Date.now();
  const { approvals } = await client.request(listApprovals, { roomId });
  const start = { at, lastSequence: last?.sequence ?? -1, waiting: approvals };
  // First, so that the limits hold from the first turn.
  await limitRoom(client, roomId, limits);
  if (maxIdleHops !== undefined) await client.request(updateRoom, { roomId, maxIdleHops });
  if (text === undefined) return { room: await resume(client, roomId), start };
  return {
    ...(await sendOnce((idempotencyKey) =>
      client.request(sendMessage, { roomId, text, with: names, idempotencyKey }),
    )),
    start,
  };
}

export async function enterPastSession(
  client: BandClient,
  text: string,
  { session: { id, harness, roomId }, agent: name }: Resumption,
): Promise<EnteredRoom & { addedAgent?: Agent }> {
  const at = Date.now();
  const waiting = roomId ? (await client.request(listApprovals, { roomId })).approvals : [];
  const { room, message, agent, agentAdded } = await client.request(resumeSession, {
    sessionId: id,
    harness,
    agent: name,
    text,
  });
  const start = { at, lastSequence: message.sequence - 1, waiting };
  return { room, message, start, addedAgent: agentAdded ? agent : undefined };
}

/** A room that another window hosts is left to it. */
async function resume(client: BandClient, roomId: string): Promise<Room> {
  try {
    return await client.request(resumeRoom, { roomId });
  } catch (error) {
    if (!(error instanceof Refusal) || error.reason !== 'not-host') throw error;
    const { rooms } = await client.request(listRooms, {});
    const room = rooms.find(({ id }) => id.startsWith(roomId.toLowerCase()));
    if (!room?.hostId) throw error;
    return room;
  }
}

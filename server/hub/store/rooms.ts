/** Creates, describes, changes and deletes rooms. Describing one never reads its messages. */
import { randomUUID } from 'node:crypto';
import { DEFAULT_MAX_IDLE_HOPS } from '../hop-limits.ts';
import type { WireBacklog } from '../wire/shapes.ts';
import type { ChangeChat } from '../wire/team-requests.ts';
import { setArchived } from './attention.ts';
import { OPEN_STATES } from './history.ts';
import { addParticipants, requireOwner, seat } from './participants.ts';
import { connectedAgents } from './presence.ts';
import type { Room } from './records.ts';
import { leadOf, listParticipants, participantsOf } from './roster.ts';
import { enterRoom, saveRoom, type RoomView, type RoomWork, type Work } from './store.ts';
import type { Database, MemberRow, RoomRow } from './tables.ts';

export interface NewRoom {
  title: string | null;
  taskId: string | null;
  memberIds: string[];
  maxIdleHops?: number;
  idempotencyKey?: string;
}

/** A repeat, known by its idempotency key, changes nothing and answers with the first room. */
export async function createRoom(
  work: Work,
  caller: MemberRow,
  wanted: NewRoom,
): Promise<{ room: Room; isRepeat: boolean }> {
  const { database } = work;
  const { idempotencyKey: idempotency_key } = wanted;
  if (idempotency_key === undefined) return { room: await insertRoom(work, caller, wanted), isRepeat: false };
  const first = await database
    .selectFrom('room_keys')
    .select('room_id')
    .where('creator_id', '=', caller.id)
    .where('idempotency_key', '=', idempotency_key)
    .executeTakeFirst();
  if (first)
    return { room: await describeRoom(await enterRoom(database, caller, first.room_id)), isRepeat: true };
  const room = await insertRoom(work, caller, wanted);
  await database
    .insertInto('room_keys')
    .values({ room_id: room.id, creator_id: caller.id, idempotency_key })
    .execute();
  return { room, isRepeat: false };
}

async function insertRoom(work: Work, caller: MemberRow, wanted: NewRoom): Promise<Room> {
  const room: RoomRow = {
    id: randomUUID(),
    title: wanted.title,
    task_id: wanted.taskId,
    archived: 0,
    last_sequence: 0,
    last_message_at: null,
    max_idle_hops: wanted.maxIdleHops ?? DEFAULT_MAX_IDLE_HOPS,
    idle_hops: 0,
    no_progress_hops: 0,
    pause_reason: null,
    pause_hops: 0,
    created_at: work.now,
    updated_at: work.now,
  };
  await work.database.insertInto('rooms').values(room).execute();
  const inRoom: RoomWork = { ...work, room, caller, rank: 'owner' };
  await seat(inRoom, [], [caller], 'owner');
  await addParticipants(inRoom, wanted.memberIds, 'member');
  return describeRoom(inRoom);
}

export async function updateRoom(work: RoomWork, { archived, ...change }: ChangeChat): Promise<Room> {
  requireOwner(work, 'change it');
  await saveRoom(work, { ...change, updated_at: work.now });
  if (archived !== undefined) await setArchived(work, archived);
  const roomId = work.room.id;
  if (change.title !== undefined) work.changes.push({ type: 'room-renamed', roomId, title: change.title });
  if (change.max_idle_hops !== undefined) work.changes.push({ type: 'room-updated', roomId });
  return describeRoom(work);
}

export async function deleteRoom(work: RoomWork): Promise<void> {
  requireOwner(work, 'delete it');
  const participants = await listParticipants(work);
  await work.database.deleteFrom('rooms').where('id', '=', work.room.id).execute();
  work.changes.push({ type: 'room-deleted', room: work.room, participants, at: work.now });
}

export function listRoomRows(database: Database, member: MemberRow): Promise<RoomRow[]> {
  return database
    .selectFrom('participants')
    .innerJoin('rooms', 'rooms.id', 'participants.room_id')
    .selectAll('rooms')
    .where('participants.member_id', '=', member.id)
    .orderBy('rooms.id')
    .execute();
}

export async function describeRoom({ database, room, caller }: RoomView): Promise<Room> {
  return (await loadDetails(database, caller, [room.id]))(room);
}

export async function describeRooms(
  database: Database,
  caller: MemberRow,
  rooms: RoomRow[],
): Promise<Room[]> {
  const ids = rooms.map(({ id }) => id);
  return ids.length > 0 ? rooms.map(await loadDetails(database, caller, ids)) : [];
}

/** The same few queries, however many rooms there are. */
async function loadDetails(
  database: Database,
  caller: MemberRow,
  roomIds: string[],
): Promise<(room: RoomRow) => Room> {
  const everyone = await participantsOf(database, roomIds);
  const executions = await database
    .selectFrom('executions')
    .selectAll()
    .where('room_id', 'in', roomIds)
    .execute();
  const connected = await connectedAgents(
    database,
    executions.map(({ agent_id }) => agent_id),
  );
  const backlogs = await loadBacklogs(database, roomIds);
  const openTasks = await database
    .selectFrom('tasks')
    .select((row) => ['room_id', row.fn.countAll().as('count')])
    .where('room_id', 'in', roomIds)
    .where('state', '=', 'active')
    .where('status', '<>', 'completed')
    .groupBy('room_id')
    .execute();
  const marks = await database
    .selectFrom('participants')
    .select(['room_id', 'unread'])
    .where('room_id', 'in', roomIds)
    .where('member_id', '=', caller.id)
    .execute();
  return (room) => {
    const own = executions.filter((each) => each.room_id === room.id);
    const participants = everyone
      .filter((each) => each.room_id === room.id)
      .map((each) => {
        const execution = own.find(({ agent_id }) => agent_id === each.id);
        return { ...each, running: execution && { execution, connected: connected.has(each.id) } };
      });
    const owner = participants.find(({ rank }) => rank === 'owner');
    if (!owner) throw new Error(`Room ${room.id} has no owner.`);
    return {
      ...room,
      ownerId: owner.id,
      leadId: leadOf(participants)?.id ?? null,
      participants,
      backlog: [...(backlogs.get(room.id)?.values() ?? [])],
      openTasks: Number(openTasks.find((each) => each.room_id === room.id)?.count ?? 0),
      unread: marks.find((each) => each.room_id === room.id)?.unread ?? 0,
    };
  };
}

/** By room, then by agent. */
async function loadBacklogs(
  database: Database,
  roomIds: string[],
): Promise<Map<string, Map<string, WireBacklog>>> {
  const groups = await database
    .selectFrom('receipts')
    .select((row) => ['room_id', 'state', 'agent_id', 'reason', row.fn.countAll().as('count')])
    .where('room_id', 'in', roomIds)
    .where('state', 'in', OPEN_STATES)
    .groupBy(['room_id', 'state', 'agent_id', 'reason'])
    // The newest failure comes last, so its reason is the one that stays.
    .orderBy((row) => row.fn.max('updated_at'))
    .orderBy((row) => row.fn.max('sequence'))
    .execute();
  const rooms = new Map<string, Map<string, WireBacklog>>();
  for (const { room_id, agent_id, state, reason, count } of groups) {
    const agents = rooms.get(room_id) ?? new Map<string, WireBacklog>();
    const backlog = agents.get(agent_id) ?? { agent_id, waiting: 0, in_turn: 0, failed: 0, failure: null };
    if (state === 'waiting') backlog.waiting += Number(count);
    else if (state === 'in-turn') backlog.in_turn += Number(count);
    else Object.assign(backlog, { failed: backlog.failed + Number(count), failure: reason });
    rooms.set(room_id, agents.set(agent_id, backlog));
  }
  return rooms;
}

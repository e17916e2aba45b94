/** Who is in a room, and who may add or remove whom. */
import { limits } from '../../protocol/limits.ts';
import { forbidden, notFound, Refusal } from '../refusal.ts';
import type { Rank } from '../wire/fields.ts';
import { openExecutions } from './executions.ts';
import { listPeers, nameKey } from './members.ts';
import { failOpenReceipts } from './receipts.ts';
import type { Participant } from './records.ts';
import type { RoomView, RoomWork } from './store.ts';
import { listParticipants } from './roster.ts';
import type { MemberRow, MemberSummary } from './tables.ts';

/** Someone who is already there stays as they are. Answers with the room's participants. */
export async function addParticipants(
  work: RoomWork,
  memberIds: string[],
  rank: Rank,
): Promise<Participant[]> {
  if (rank !== 'member') requireOwner(work, `make someone an ${rank}`);
  const present = await listParticipants(work);
  const newIds = [...new Set(memberIds)].filter((id) => !present.some((each) => each.id === id));
  if (present.length + newIds.length > limits.roomParticipants) {
    const message = `A room holds at most ${limits.roomParticipants} participants. Remove one, or start another room.`;
    throw new Refusal(403, 'limit_reached', message);
  }
  const peers = await listPeers(work.database, work.caller);
  const newcomers = newIds.map((id) => {
    const peer = peers.find((each) => each.id === id);
    if (!peer) throw notFound(`${id} is not among the people and agents that you can add.`);
    return peer;
  });
  checkDistinctNames([...present, ...newcomers]);
  return seat(work, present, newcomers, rank);
}

export async function addParticipant(work: RoomWork, memberId: string, rank: Rank): Promise<Participant> {
  return findParticipant(await addParticipants(work, [memberId], rank), memberId);
}

/** One owner's teams can each have an agent of some name, and a mention must tell which is meant. */
function checkDistinctNames(members: MemberSummary[]): void {
  const taken = new Set<string>();
  for (const { owner_id, name } of members) {
    const key = `${owner_id} ${nameKey(name)}`;
    if (taken.has(key)) {
      const message = `A room cannot hold two of your agents named "${name}". Remove the other one first.`;
      throw new Refusal(422, 'name_taken', message);
    }
    taken.add(key);
  }
}

/** Puts members after those who are present, with no checks. */
export async function seat(
  work: RoomWork,
  present: Participant[],
  newcomers: MemberRow[],
  rank: Rank,
): Promise<Participant[]> {
  if (newcomers.length === 0) return present;
  const first = (present.at(-1)?.position ?? 0) + 1;
  const added = newcomers.map((member, offset) => ({ ...member, rank, position: first + offset }));
  // What was said before someone joined is not news to them.
  const shared = { room_id: work.room.id, rank, read_sequence: work.room.last_sequence, unread: 0 };
  await work.database
    .insertInto('participants')
    .values(added.map(({ id, position }) => ({ ...shared, member_id: id, position })))
    .execute();
  const agentIds = added.filter(({ kind }) => kind === 'agent').map(({ id }) => id);
  await openExecutions(work, agentIds);
  for (const participant of added)
    work.changes.push({ type: 'participant-added', room: work.room, participant });
  return [...present, ...added];
}

/**
 * Anyone may leave or take out an agent of their own. The rest is for owners, and for admins below an owner.
 * A person's agents leave with them, unless the room would lose its last owner among those agents.
 */
export async function removeParticipant(work: RoomWork, memberId: string): Promise<Participant> {
  const present = await listParticipants(work);
  const leaver = findParticipant(present, memberId);
  const household = present.filter((each) => each === leaver || each.owner_id === leaver.id);
  const own = leaver.id === work.caller.id || leaver.owner_id === work.caller.id;
  if (!own && (work.rank !== 'admin' || household.some(isOwner))) requireOwner(work, `remove ${leaver.name}`);
  keepAnOwner(present, leaver);
  const agentsLeave = present.some((each) => isOwner(each) && !household.includes(each));
  // The person first, so that nothing more reaches them.
  await unseat(work, leaver, `${leaver.name} was removed from the room.`);
  for (const agent of agentsLeave ? household.filter((each) => each !== leaver) : []) {
    await unseat(work, agent, `${agent.name} left the room with ${leaver.name}.`);
  }
  return leaver;
}

export async function changeRank(work: RoomWork, memberId: string, rank: Rank): Promise<Participant> {
  requireOwner(work, "change a participant's role");
  const present = await listParticipants(work);
  const participant = findParticipant(present, memberId);
  if (rank !== 'owner') keepAnOwner(present, participant);
  await saveRank(work, memberId, rank);
  return { ...participant, rank };
}

/** Takes the caller, an agent that is being deleted, out of the room. A room that only it owned goes to `heir`. */
export async function leaveForGood(work: RoomWork, heir: MemberRow): Promise<void> {
  const present = await listParticipants(work);
  const staying = present.filter(({ id }) => id !== work.caller.id);
  const leaver = present.find(({ id }) => id === work.caller.id);
  if (leaver) await unseat(work, leaver, `${leaver.name} was deleted.`);
  if (staying.some(isOwner)) return;
  if (!staying.some(({ id }) => id === heir.id)) await seat(work, staying, [heir], 'owner');
  await saveRank(work, heir.id, 'owner');
}

export function requireOwner({ rank }: RoomView, action: string): void {
  if (rank !== 'owner') throw forbidden(`Only the room's owner can ${action}.`);
}

function isOwner({ rank }: Participant): boolean {
  return rank === 'owner';
}

function findParticipant(present: Participant[], memberId: string): Participant {
  const found = present.find(({ id }) => id === memberId);
  if (!found) throw notFound('That person or agent is not in this room.');
  return found;
}

function keepAnOwner(present: Participant[], without: Participant): void {
  if (present.some((each) => isOwner(each) && each !== without)) return;
  const message = `${without.name} is the only owner of this room. Archive or delete the room instead.`;
  throw new Refusal(403, 'cannot_remove_sole_owner', message);
}

async function saveRank({ database, room, changes }: RoomWork, memberId: string, rank: Rank): Promise<void> {
  await database
    .updateTable('participants')
    .set({ rank })
    .where('room_id', '=', room.id)
    .where('member_id', '=', memberId)
    .execute();
  changes.push({ type: 'room-updated', roomId: room.id });
}

async function unseat(work: RoomWork, participant: Participant, reason: string): Promise<void> {
  await work.database
    .deleteFrom('participants')
    .where('room_id', '=', work.room.id)
    .where('member_id', '=', participant.id)
    .execute();
  work.changes.push({ type: 'participant-removed', room: work.room, participant, at: work.now });
  await failOpenReceipts(work, participant.id, reason);
}

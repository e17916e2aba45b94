/** An agent's life, from registration to deletion. Only its owner may do any of it. */
import { randomUUID } from 'node:crypto';
import { invalid, notFound, Refusal } from '../refusal.ts';
import type { ChangeAgent } from '../wire/team-requests.ts';
import { forgetStates } from './executions.ts';
import { insertMember, issueKey, nameKey, revokeKeys, slugOf, updateMember } from './members.ts';
import { leaveForGood } from './participants.ts';
import { listRoomRows } from './rooms.ts';
import { lockRoom, type Work } from './store.ts';
import type { Database, MemberRow } from './tables.ts';

export function listAgents(database: Database, owner: MemberRow): Promise<MemberRow[]> {
  return database
    .selectFrom('members')
    .selectAll()
    .where('owner_id', '=', owner.id)
    .where('kind', '=', 'agent')
    .where('deleted_at', 'is', null)
    .execute();
}

export async function getOwnAgent(database: Database, owner: MemberRow, agentId: string): Promise<MemberRow> {
  const agent = (await listAgents(database, owner)).find(({ id }) => id === agentId);
  if (!agent) throw notFound('You have no such agent.');
  return agent;
}

export async function registerAgent(
  work: Work,
  owner: MemberRow,
  profile: Required<ChangeAgent> & Pick<MemberRow, 'team_key'>,
): Promise<{ agent: MemberRow; apiKey: string }> {
  const id = randomUUID();
  const handle = await claimName(work, owner, { id, team_key: profile.team_key }, profile.name);
  const agent = await insertMember(work, { ...profile, id, kind: 'agent', owner_id: owner.id, handle });
  work.changes.push({ type: 'agent-changed', event: 'created', agent });
  return { agent, apiKey: await issueKey(work, agent) };
}

export async function updateAgent(
  work: Work,
  owner: MemberRow,
  agentId: string,
  change: ChangeAgent,
): Promise<MemberRow> {
  const agent = await getOwnAgent(work.database, owner, agentId);
  const { name = agent.name } = change;
  const handle = name === agent.name ? agent.handle : await claimName(work, owner, agent, name);
  const updated = await updateMember(work, agent.id, { ...change, handle, name_key: nameKey(name) });
  if (updated.name !== agent.name || updated.role !== agent.role) {
    for (const room of await listRoomRows(work.database, agent)) {
      work.changes.push({ type: 'room-updated', roomId: room.id });
    }
  }
  work.changes.push({ type: 'agent-changed', event: 'updated', agent: updated });
  return updated;
}

export async function replaceAgentKey(work: Work, owner: MemberRow, agentId: string): Promise<string> {
  const agent = await getOwnAgent(work.database, owner, agentId);
  await forgetStates(work, agent.id);
  return issueKey(work, agent);
}

/** An agent has an execution in each of its rooms, and only `force` deletes one that has any. */
export async function deleteAgent(
  work: Work,
  owner: MemberRow,
  agentId: string,
  force: boolean,
): Promise<{ agent: MemberRow; executions: number }> {
  const agent = await getOwnAgent(work.database, owner, agentId);
  const rooms = await listRoomRows(work.database, agent);
  if (rooms.length > 0 && !force) {
    throw invalid('force', `must be true, because ${agent.name} has executions: it is still in a room`);
  }
  for (const room of rooms) await leaveForGood(await lockRoom(work, agent, room.id), owner);
  await revokeKeys(work, agent.id);
  const deleted = await updateMember(work, agent.id, { deleted_at: work.now });
  work.changes.push({ type: 'agent-changed', event: 'deleted', agent: deleted });
  return { agent: deleted, executions: rooms.length };
}

/** Refuses a name that a mention could confuse with another, and answers with a free handle for it. */
async function claimName(
  work: Work,
  owner: MemberRow,
  agent: Pick<MemberRow, 'id' | 'team_key'>,
  name: string,
): Promise<string> {
  if (nameKey(name) === owner.name_key) {
    throw new Refusal(422, 'name_taken', `"${name}" is your own name. Give the agent another one.`);
  }
  const siblings = (await listAgents(work.database, owner)).filter(({ id }) => id !== agent.id);
  const namesakes = siblings.filter((sibling) => sibling.name_key === nameKey(name));
  const namesake = namesakes.find((sibling) => sibling.team_key === agent.team_key);
  if (namesake) {
    throw new Refusal(
      422,
      'name_taken',
      `You already have an agent named "${namesake.name}". Choose another name.`,
    );
  }
  if (await sharesRoom(work.database, agent.id, namesakes)) {
    const message = `It shares a room with another agent named "${name}". Choose another name.`;
    throw new Refusal(422, 'name_taken', message);
  }
  const taken = new Set(siblings.map((sibling) => sibling.handle));
  const plain = `${owner.handle}/${slugOf(name) || 'agent'}`;
  let handle = plain;
  for (let suffix = 2; taken.has(handle); suffix++) handle = `${plain}-${suffix}`;
  return handle;
}

async function sharesRoom(database: Database, agentId: string, others: MemberRow[]): Promise<boolean> {
  if (others.length === 0) return false;
  const otherIds = others.map(({ id }) => id);
  const shared = await database
    .selectFrom('participants as own')
    .innerJoin('participants as other', 'other.room_id', 'own.room_id')
    .select('own.room_id')
    .where('own.member_id', '=', agentId)
    .where('other.member_id', 'in', otherIds)
    .executeTakeFirst();
  return shared !== undefined;
}

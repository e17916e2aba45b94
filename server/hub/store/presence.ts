/** Which agents have a socket open, on any replica. */
import type { AgentSocketRow } from './formats/service.ts';
import type { Work } from './store.ts';
import type { Database } from './tables.ts';

export async function connectedAgents(database: Database, agentIds: string[]): Promise<Set<string>> {
  if (agentIds.length === 0) return new Set();
  const query = database.selectFrom('agent_sockets').select('agent_id');
  const rows = await query.where('agent_id', 'in', [...new Set(agentIds)]).execute();
  return new Set(rows.map(({ agent_id }) => agent_id));
}

export function listAgentSockets(database: Database): Promise<AgentSocketRow[]> {
  return database.selectFrom('agent_sockets').selectAll().execute();
}

export function findAgentSocket(database: Database, agentId: string): Promise<AgentSocketRow | undefined> {
  return database.selectFrom('agent_sockets').selectAll().where('agent_id', '=', agentId).executeTakeFirst();
}

/** Takes the place of the agent's earlier socket, whose replica closes it on hearing the change. */
export async function markConnected(work: Work, socket: AgentSocketRow): Promise<void> {
  await work.database
    .insertInto('agent_sockets')
    .values(socket)
    .onConflict((conflict) => conflict.column('agent_id').doUpdateSet(socket))
    .execute();
  await announce(work, socket.agent_id, socket.socket_id, true);
}

/** Changes nothing if a newer socket has taken this one's place. */
export async function markDisconnected(work: Work, agentId: string, socketId: string): Promise<void> {
  const { numDeletedRows } = await work.database
    .deleteFrom('agent_sockets')
    .where('agent_id', '=', agentId)
    .where('socket_id', '=', socketId)
    .executeTakeFirstOrThrow();
  if (numDeletedRows > 0) await announce(work, agentId, socketId, false);
}

async function announce(work: Work, agentId: string, socketId: string, connected: boolean): Promise<void> {
  const seats = work.database.selectFrom('participants').select('room_id').where('member_id', '=', agentId);
  const roomIds = (await seats.execute()).map(({ room_id }) => room_id);
  work.changes.push({ type: 'presence-changed', agentId, connected, socketId, roomIds });
}

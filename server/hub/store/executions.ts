/** The record of each agent in each room: who may stop and play it, and what it says of itself. */
import { randomUUID } from 'node:crypto';
import { forbidden, notFound } from '../refusal.ts';
import type { AgentState, ControlMode } from '../wire/fields.ts';
import type { Activity } from '../wire/requests.ts';
import type { ExecutionRow } from './formats/executions.ts';
import { offerWaiting } from './offers.ts';
import type { Participant } from './records.ts';
import { listParticipants } from './roster.ts';
import { lockRoom, type RoomView, type RoomWork, type Work } from './store.ts';
import type { Database, MemberRow } from './tables.ts';

export type Switch = Exclude<ControlMode, 'interrupt'>;

/** For agents that have just joined the room. */
export async function openExecutions({ database, room, now }: RoomWork, agentIds: string[]): Promise<void> {
  if (agentIds.length === 0) return;
  const shared = { room_id: room.id, revision: 0, created_at: now, updated_at: now };
  await database
    .insertInto('executions')
    .values(agentIds.map((agent_id) => ({ ...shared, id: randomUUID(), agent_id })))
    .execute();
}

export function listExecutions(database: Database, agentId: string): Promise<ExecutionRow[]> {
  return database.selectFrom('executions').selectAll().where('agent_id', '=', agentId).execute();
}

export async function switchAgent(work: RoomWork, agentId: string, mode: Switch): Promise<ExecutionRow> {
  const agent = (await agentsIn(work)).find(({ id }) => id === agentId);
  if (!agent) throw notFound('That agent is not in this room.');
  const execution = await getExecution(work, agent.id);
  const objection = objectionTo(work, mode, agent, execution);
  if (objection) throw forbidden(objection);
  return apply(work, mode, agent, execution);
}

/** Passes over the agents that the caller has no say in, and refuses only if that is all of them. */
export async function switchRoom(work: RoomWork, mode: Switch): Promise<ExecutionRow[]> {
  const switched: ExecutionRow[] = [];
  let objection: string | undefined;
  for (const agent of await agentsIn(work)) {
    const execution = await getExecution(work, agent.id);
    const own = objectionTo(work, mode, agent, execution);
    if (own) objection ??= own;
    else switched.push(await apply(work, mode, agent, execution));
  }
  if (objection && switched.length === 0) throw forbidden(objection);
  return switched;
}

/** Only asks: the agent ends its turn and marks the message itself. */
export async function interrupt(work: Work, agent: MemberRow, executionId: string): Promise<ExecutionRow> {
  const execution = (await listExecutions(work.database, agent.id)).find(({ id }) => id === executionId);
  if (!execution)
    throw notFound(`${agent.name} has no such execution. List its executions to see their ids.`);
  announce(await lockRoom(work, agent, execution.room_id), 'interrupt', execution);
  return execution;
}

export async function reportState(work: RoomWork, state: AgentState): Promise<void> {
  const execution = await getExecution(work, work.caller.id);
  if (execution.state === state) return;
  await work.database.updateTable('executions').set({ state }).where('id', '=', execution.id).execute();
  work.changes.push({ type: 'room-updated', roomId: work.room.id });
}

/** For an agent that moves to another machine, where what the old one said no longer holds. */
export async function forgetStates({ database }: Work, agentId: string): Promise<void> {
  await database.updateTable('executions').set({ state: null }).where('agent_id', '=', agentId).execute();
}

/** Not stored, since it expires within seconds: each replica keeps the reports that it hears of. */
export async function reportActivity(work: RoomWork, report: Activity): Promise<ExecutionRow> {
  const execution = await getExecution(work, work.caller.id);
  if (execution.stopped_at !== null) throw notFound('You have no active execution here: you are stopped.');
  work.changes.push({ type: 'activity-reported', execution, report });
  return execution;
}

function objectionTo(
  { caller, rank }: RoomView,
  mode: Switch,
  agent: Participant,
  execution: ExecutionRow,
): string | undefined {
  if (agent.owner_id === caller.id) return undefined;
  if (rank === 'member') return `Only its owner, the room's owner or an admin can ${mode} ${agent.name}.`;
  if (mode === 'play' && execution.stopped_by_id === agent.owner_id) {
    return `${agent.name} was stopped by its owner, so only its owner can play it.`;
  }
  return undefined;
}

async function apply(
  work: RoomWork,
  mode: Switch,
  agent: Participant,
  before: ExecutionRow,
): Promise<ExecutionRow> {
  const stops = mode === 'stop';
  const isAlready = stops === (before.stopped_at !== null);
  // The owner's Stop takes the place of somebody else's, who could otherwise still lift it.
  const takesOver = stops && work.caller.id === agent.owner_id && before.stopped_by_id !== agent.owner_id;
  if (isAlready && !takesOver) return before;
  const change = {
    stopped_at: stops ? work.now : null,
    stopped_by_id: stops ? work.caller.id : null,
    // Clients rely on a revision being odd exactly while the agent is stopped.
    revision: before.revision + (isAlready ? 2 : 1),
    updated_at: work.now,
  };
  await work.database.updateTable('executions').set(change).where('id', '=', before.id).execute();
  const execution = { ...before, ...change };
  announce(work, mode, execution);
  work.changes.push({ type: 'room-updated', roomId: work.room.id });
  if (!stops) await offerWaiting(work, execution.agent_id);
  return execution;
}

function announce({ changes }: Work, mode: ControlMode, execution: ExecutionRow): void {
  changes.push({ type: 'agent-controlled', mode, execution, correlationId: randomUUID() });
}

async function agentsIn(view: RoomView): Promise<Participant[]> {
  return (await listParticipants(view)).filter(({ kind }) => kind === 'agent');
}

function getExecution({ database, room }: RoomView, agentId: string): Promise<ExecutionRow> {
  return database
    .selectFrom('executions')
    .selectAll()
    .where('room_id', '=', room.id)
    .where('agent_id', '=', agentId)
    .executeTakeFirstOrThrow();
}

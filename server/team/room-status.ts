/** Derives what a room and each of its sessions is doing, and how a room at rest came to it. */
import type { HubParticipant, HubRoom } from '../hub/client/model.ts';
import type { Harness, Outcome, Participant, Room } from '../protocol/index.ts';
import type { Halt } from './store/session-records.ts';

/** One agent that runs on this machine. */
export interface LocalAgent {
  harness: Harness;
  state: 'stopped' | 'starting' | 'idle' | 'working';
  busy: boolean;
  needsApproval: boolean;
  halt: Pick<Halt, 'state' | 'detail'> | undefined;
}

export interface RoomFacts {
  room: Pick<HubRoom, 'participants' | 'backlog' | 'pause'>;
  local: Map<string, LocalAgent>;
  hosted: boolean;
  /** Band itself is at work, as on the room's checks. */
  jobs?: 'working' | 'needs-approval';
}

export function sessionOf({ harness, state, needsApproval, halt }: LocalAgent): Participant['session'] {
  if (needsApproval) return { harness, state: 'needs-approval' };
  if (!halt) return { harness, state };
  return { harness, state: halt.state === 'interrupted' ? state : halt.state, detail: halt.detail };
}

export function stateOf({ room, local, hosted, jobs }: RoomFacts): Pick<Room, 'state' | 'detail'> {
  const agents = [...local.values()];
  if (agents.some(({ needsApproval }) => needsApproval)) return { state: 'needs-approval' };
  if (jobs) return { state: jobs };

  const open = room.backlog.filter(({ waiting, inTurn }) => waiting + inTurn > 0);
  const addressed = room.participants.filter(({ id }) => open.some(({ agentId }) => agentId === id));
  const elsewhere = addressed.filter(({ id }) => !local.has(id));
  const isInTurn = (id: string): boolean => open.some(({ agentId, inTurn }) => agentId === id && inTurn > 0);
  const isMoving = (participant: HubParticipant): boolean => {
    const { id, execution, presence, state = 'idle' } = participant;
    const agent = local.get(id);
    if (execution?.stoppedAt) return false;
    if (agent) return hosted && !room.pause && agent.halt === undefined;
    if (presence === undefined) return isInTurn(id);
    // An agent from another SDK reports no state, and takes its messages for as long as it is connected.
    const isAble = presence === 'connected' && !['stopped', 'paused', 'failed'].includes(state);
    return isAble && (isInTurn(id) || !room.pause);
  };
  if (agents.some(({ busy }) => busy) || addressed.some(isMoving)) return { state: 'working' };

  const halted = (state: Halt['state']): string =>
    agents.flatMap(({ halt }) => (halt?.state === state ? halt.detail : [])).join('\n');
  const failedElsewhere = room.backlog.flatMap(({ agentId, failed, failure }) => {
    const agent = room.participants.find(({ id }) => id === agentId);
    if (local.has(agentId) || agent?.state !== 'failed' || failed === 0) return [];
    return `${failure ?? `${agent.name} failed.`} Write to it again, or have its owner retry.`;
  });
  if (halted('failed')) return { state: 'failed', detail: halted('failed') };
  if (failedElsewhere.length > 0) return { state: 'failed', detail: failedElsewhere.join('\n') };
  if (room.pause) return { state: 'paused', detail: describePause(room.pause) };
  if (halted('paused')) return { state: 'paused', detail: halted('paused') };
  if (open.length === 0) return { state: 'quiet' };

  const stopped = halted('interrupted') || halted('stopped');
  if (stopped) return { state: 'interrupted', detail: stopped };
  const held = addressed.filter(({ execution }) => execution?.stoppedAt);
  if (held.length > 0) {
    const lines = held.map(({ name }) => `${name} is stopped. Its messages wait until it is played.`);
    return { state: 'interrupted', detail: lines.join('\n') };
  }
  const here = addressed.filter(({ id }) => local.has(id));
  if (here.some(({ id }) => isInTurn(id))) {
    return { state: 'interrupted', detail: 'The Band server stopped during a turn. No message is lost.' };
  }
  const names = here.map(({ name }) => name).join(', ');
  const lines = [
    ...(here.length > 0 ? [`Messages wait for ${names}, because no window is running this room.`] : []),
    ...elsewhere.map((agent) => `Messages wait for ${agent.name}, ${whyAway(agent)}.`),
  ];
  return { state: 'waiting', detail: lines.join('\n') };
}

function whyAway({ presence, state }: HubParticipant): string {
  if (presence === 'disconnected') return 'who does not run on this machine and is not connected';
  if (presence === undefined) return 'who does not run on this machine';
  return state === 'stopped'
    ? 'whose machine is not running it in this room'
    : `who has ${state} on its machine`;
}

export function outcomeOf(
  room: Pick<Room, 'detail' | 'openTasks'> & { state: Exclude<Room['state'], 'working' | 'needs-approval'> },
  during: { denied: string[]; losses: string[]; shortfall?: string },
): Omit<Outcome, 'cost'> {
  const { state, detail, openTasks } = room;
  if (state !== 'quiet') return { status: state === 'interrupted' ? 'stopped' : state, detail };
  if (during.losses.length > 0) return { status: 'failed', detail: during.losses.join('\n') };
  const [first, ...more] = during.denied;
  if (first !== undefined) {
    const rest = more.length > 0 ? `, and ${more.length} more` : '';
    return { status: 'denied', detail: `Denied because nobody was there to answer: ${first}${rest}` };
  }
  if (during.shortfall !== undefined) return { status: 'unverified', detail: during.shortfall };
  return openTasks === 0 ? { status: 'finished' } : { status: 'tasks-open', detail: describeOpenTasks(room) };
}

export function describeOpenTasks({ openTasks }: Pick<Room, 'openTasks'>): string {
  return `The team went quiet with ${openTasks} ${openTasks === 1 ? 'task' : 'tasks'} open.`;
}

function describePause({ reason, hops }: NonNullable<HubRoom['pause']>): string {
  const without = reason === 'idle-hops' ? 'without doing any work' : 'with no change to files or tasks';
  return `Paused: the agents passed ${hops} messages between them ${without}. Continue, or tell them what to do.`;
}

/** Stands in for this machine's part of a room where no agent runs, as in a hub's web app. */
import type { HubRoom } from '../../hub/client/model.ts';
import type { Room } from '../../protocol/index.ts';
import type { LocalRooms } from './rooms.ts';

export const withoutTeam: LocalRooms = {
  standing: async (room) => ({
    ...reportedState(room),
    participants: room.participants.map(({ id, name, kind, role }) => ({ id, name, kind, role })),
    folder: null,
    hostId: null,
    cost: { usd: 0, knownUsd: 0, tokens: 0, unpricedTokens: 0 },
  }),
  waitingApprovals: () => [],
  activity: { page: async () => [], senderIds: async () => [] },
  runsAgent: () => false,
  roomIdsIn: async () => [],
  teamIdsOf: async () => [],
  stopRoom: async () => undefined,
  forgetRoom: async () => undefined,
};

/** What the agents' machines have told the hub, most pressing first. */
function reportedState({ participants, backlog, pause }: HubRoom): Pick<Room, 'state' | 'detail'> {
  const running = participants.filter(({ kind, execution }) => kind === 'agent' && !execution?.stoppedAt);
  if (running.some(({ state }) => state === 'needs-approval')) return { state: 'needs-approval' };
  if (running.some(({ state }) => state === 'working' || state === 'starting')) return { state: 'working' };
  if (pause)
    return { state: 'paused', detail: `The agents paused after ${pause.hops} messages among themselves.` };
  const failed = running.find(({ state }) => state === 'failed');
  if (failed)
    return {
      state: 'failed',
      detail: `A turn of ${failed.name} failed. Retry it on the machine that runs it.`,
    };
  const absent = participants.find(
    (agent) =>
      (!running.includes(agent) || agent.presence === 'disconnected' || agent.state === 'stopped') &&
      backlog.some(({ agentId, waiting, inTurn }) => agentId === agent.id && waiting + inTurn > 0),
  );
  if (!absent) return { state: 'quiet' };
  const cause = running.includes(absent) ? 'which no machine runs in this room now' : 'which is stopped';
  return { state: 'waiting', detail: `Messages wait for ${absent.name}, ${cause}.` };
}

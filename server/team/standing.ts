/** Gathers how a room stands on this machine. */
import type { HubRoom } from '../hub/client/model.ts';
import type { Room } from '../protocol/index.ts';
import { sessionOf, stateOf, type LocalAgent } from './room-status.ts';
import { Notes } from './store/notes.ts';
import type { Team } from './team.ts';
import type { RoomWork, WorkStanding } from './work/room-work.ts';

export type LocalStanding = Pick<Room, 'folder' | 'hostId' | 'participants' | 'state' | 'detail' | 'cost'> &
  WorkStanding;

/** `work` is absent for a room that is bound to no folder here. Failures from before the time `since` are left out. */
export async function findStanding(
  team: Team,
  work: RoomWork | undefined,
  onHub: HubRoom,
  since: number,
): Promise<LocalStanding> {
  const { database, approvals, costs } = team.services;
  const [room, halts, cost, workStanding] = await Promise.all([
    work?.notes.countedIn(onHub) ?? onHub,
    new Notes(database, onHub.id).haltsSince(since),
    costs.total(onHub.id),
    work?.standing(),
  ]);
  const crew = team.hosting.crewOf(room.id);
  const waiting = approvals.waiting(room.id);
  const local = new Map<string, LocalAgent>();
  const participants = room.participants.map(({ id, name, kind, role }) => {
    const harness = team.agents.find(id)?.harness;
    if (!harness) return { id, name, kind, role };
    const session = crew?.sessions.get(id);
    const agent: LocalAgent = {
      harness,
      state: session?.state ?? 'stopped',
      busy: session?.isBusy ?? false,
      needsApproval: waiting.some((approval) => approval.agent.id === id),
      halt: session?.fault ? { state: 'failed', detail: session.fault } : halts.get(id),
    };
    local.set(id, agent);
    return { id, name, kind, role, session: sessionOf(agent) };
  });
  const jobs = work?.jobs.isBusy ? (waiting.length > 0 ? 'needs-approval' : 'working') : undefined;
  const state = stateOf({ room, local, hosted: crew !== undefined, jobs });
  const place = { folder: work?.folder ?? null, hostId: crew?.host.id ?? null };
  return { ...state, ...workStanding, ...place, participants, cost };
}

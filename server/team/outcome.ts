/** Decides whether a room has come to rest, and how. */
import type { Outcome } from '../protocol/index.ts';
import { describeSilence, failuresElsewhere } from './loose-ends.ts';
import type { Patience } from './patience.ts';
import { outcomeOf } from './room-status.ts';
import type { Team } from './team.ts';

/** Undefined while the room is still at work. Cost, denials and losses count from the time `since`. */
export async function findOutcome(
  team: Team,
  patience: Patience,
  roomId: string,
  since: number,
): Promise<Outcome | undefined> {
  const { hub, agents, services } = team;
  const crew = team.hosting.crewOf(roomId);
  // This is asked at every step of every turn, and a busy session settles it without the hub.
  if (crew?.isBusy) {
    patience.reset(roomId);
    return undefined;
  }
  // A session that ends without a turn leaves the checks and the result card to come after it.
  await crew?.lookForRest();
  const room = await hub.getRoom(roomId);
  const { state, detail } = await team.standing(room, since);
  if (state === 'working' || state === 'needs-approval') {
    patience.reset(roomId);
    return undefined;
  }
  const isLocal = (agentId: string): boolean => agents.find(agentId) !== undefined;
  if (team.isShared && patience.lasts(room, isLocal)) return undefined;

  const [denied, lostHere, lostElsewhere, cost, shortfall] = await Promise.all([
    services.activity.deniedByPolicy(roomId, since),
    services.records.lossesSince(roomId, since),
    failuresElsewhere(hub, services, room, isLocal),
    services.costs.total(roomId, since),
    state === 'quiet' ? team.findWork(roomId).then((work) => work?.verification.shortfall()) : undefined,
  ]);
  const losses = [...lostHere, ...lostElsewhere];
  const outcome = {
    ...outcomeOf({ state, detail, openTasks: room.openTasks }, { denied, losses, shortfall }),
    cost,
  };
  if (outcome.status === 'finished') outcome.detail = await describeSilence(hub, services, room);
  return outcome;
}

/** Sets hosted rooms to work again once the limit that paused them has changed. */
import type { Crew } from '../crew.ts';
import { haltsIn, SessionRecord } from '../store/session-records.ts';
import type { Team } from '../team.ts';
import { isBudgetPause } from './limits.ts';

/** With no room, it means all of them. Every other halt stays, and so does a pause of the whole room. */
export async function liftBudgetPauses(team: Team, roomId: string | undefined): Promise<void> {
  const crews = team.hosting.allCrews().filter((crew) => (roomId ?? crew.roomId) === crew.roomId);
  await Promise.all(crews.map((crew) => liftIn(team, crew)));
}

async function liftIn(team: Team, crew: Crew): Promise<void> {
  const { database } = team.services;
  const obstacle = await (await team.requireWork(crew.roomId)).budget.obstacle();
  for (const [agentId, halt] of await haltsIn(database, crew.roomId)) {
    // A session that is still over a limit pauses again at once, in words that are true again.
    if (!isBudgetPause(halt) || (obstacle !== undefined && halt.detail.endsWith(obstacle))) continue;
    await new SessionRecord(database, crew.roomId, agentId).saveHalt(undefined);
    await crew.wake(agentId);
  }
}

/** Ends the pauses of a limit that has changed. A hosted room goes on at once, and any other with its next host. */
import { haltsIn, SessionRecord } from '../store/session-records.ts';
import type { Team } from '../team.ts';
import { isBudgetPause } from './limits.ts';

/** Every other halt stays, and so does a pause of the whole room. */
export async function liftBudgetPauses(team: Team, roomId: string): Promise<void> {
  const { database } = team.services;
  const pauses = [...(await haltsIn(database, roomId))].filter(([, halt]) => isBudgetPause(halt));
  if (pauses.length === 0) return;
  const obstacle = await (await team.requireWork(roomId)).budget.obstacle();
  const crew = team.hosting.crewOf(roomId);
  for (const [agentId, halt] of pauses) {
    // A hosted session that is still over a limit pauses again at once, in words that are true again.
    if (obstacle !== undefined && (!crew || halt.detail.endsWith(obstacle))) continue;
    await new SessionRecord(database, roomId, agentId).saveHalt(undefined);
    await crew?.wake(agentId);
  }
}

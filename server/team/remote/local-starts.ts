/** The ways in which the person, on this machine, lifts the hub's Stop marker. Without one they do nothing. */
import { haltsIn } from '../store/session-records.ts';
import type { Team } from '../team.ts';

/** The room must be bound here. */
export async function playHere({ follower }: Team, roomId: string, agentId: string): Promise<void> {
  const marker = follower?.switchOf(roomId, agentId);
  if (!marker) return;
  // Whatever Stop the hub has now, the person means to lift.
  await marker.alignIfOnline();
  await marker.wish('play');
  await marker.alignIfOnline();
}

/** Writing to an agent starts it, if it was stopped on this machine. */
export async function playWrittenTo(team: Team, roomId: string, agentIds: string[]): Promise<void> {
  if (!team.hasExecutions) return;
  const halts = await haltsIn(team.services.database, roomId);
  for (const id of agentIds) if (halts.get(id)?.marker === 'local') await playHere(team, roomId, id);
}

/** Starting a room plays the agents with work that the person stopped. Somebody else's Stop needs a Start of its own. */
export async function playOwnStops(team: Team, roomId: string): Promise<void> {
  if (!team.hasExecutions) return;
  const { database, person } = team.services;
  const [room, halts] = await Promise.all([team.hub.getRoom(roomId), haltsIn(database, roomId)]);
  for (const { id, execution } of room.participants.filter((one) => team.agents.find(one.id))) {
    const isHeldOnlyHere = !execution?.stoppedAt && halts.get(id)?.marker !== undefined;
    const hasWork = room.backlog.some(({ agentId }) => agentId === id);
    if (isHeldOnlyHere || (hasWork && execution?.stoppedById === person.id)) await playHere(team, roomId, id);
  }
}

/** Puts a line with the cost in a room's timeline each time that the room comes to rest. */
import { randomUUID } from 'node:crypto';
import type { Services } from '../services.ts';

/**
 * Covers the turns since the line before, so that the lines add up to the room's cost; with none, it does nothing.
 * A room may be older than its lines, so its first one starts at `firstRequestAt`.
 */
export async function addCostLine(
  { activity, costs }: Pick<Services, 'activity' | 'costs'>,
  roomId: string,
  firstRequestAt = 0,
): Promise<void> {
  const [previous] = await activity.costLines(roomId, 1);
  const from = previous?.turnsStarted.before ?? firstRequestAt;
  const latest = await costs.latestStart(roomId);
  if (latest === undefined || latest < from) return;
  const turnsStarted = { from, before: latest + 1 };
  const cost = await costs.ofTurnsStarted(roomId, turnsStarted);
  await activity.put(roomId, { type: 'cost', id: randomUUID(), at: Date.now(), turnsStarted, cost });
}

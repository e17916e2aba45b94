/** Which command settles a room that waits for the person. */
import type { Room } from '../../protocol/index.ts';

/** Empty when the room needs nothing. */
export function adviceFor({ state, budgets, unverified }: Room): string {
  if (state === 'failed') return 'band.start tries again.';
  if (state === 'paused' && budgets?.day?.reached) return 'band.budget "day DOLLARS" raises the budget.';
  if (state === 'paused' && budgets?.room?.reached) return 'band.budget "DOLLARS" raises the budget.';
  if (state === 'paused') return 'band.start continues.';
  const isUnverified = state === 'quiet' && unverified !== undefined;
  return isUnverified ? 'band.start continues, and band.accept takes the work as it is.' : '';
}

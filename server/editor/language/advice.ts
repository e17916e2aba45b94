/** Which command settles a room that waits for the person. */
import { type BudgetUse, isOutOfTokens, type Room } from '../../protocol/index.ts';

/** Empty when the room needs nothing. */
export function adviceFor({ state, budgets, unverified }: Room): string {
  if (state === 'failed') return 'band.start tries again.';
  if (state === 'paused' && budgets?.day?.reached) return raising(budgets.day, 'day ');
  if (state === 'paused' && budgets?.room?.reached) return raising(budgets.room, '');
  if (state === 'paused') return 'band.start continues.';
  const isUnverified = state === 'quiet' && unverified !== undefined;
  return isUnverified ? 'band.start continues, and band.accept takes the work as it is.' : '';
}

/** It follows the reason for the pause, which names the terminal's command. */
function raising(use: BudgetUse, scope: string): string {
  const amount = isOutOfTokens(use) ? 'N tokens' : 'DOLLARS';
  return `In this editor, use band.budget "${scope}${amount}".`;
}

/** Compares a spend with its limit, and words the pause that follows. */
import { count, dollars, type Budget, type BudgetUse, type Cost } from '../../protocol/index.ts';
import type { Halt } from '../store/session-records.ts';

const SHORT_ID_CHARACTERS = 8;
const ROOM_REACHED = 'This room has reached its budget';
const DAY_REACHED = 'This machine has reached its daily budget';
const UNREADABLE = 'Band cannot tell whether a budget is reached.';

export function hasLimit({ usd, tokens }: Budget): boolean {
  return usd !== undefined || tokens !== undefined;
}

/** Leaves out what is not limited. */
export function budgetOf(usd: number | null | undefined, tokens: number | null | undefined): Budget {
  return { ...(usd && { usd }), ...(tokens && { tokens }) };
}

export function useOf(limit: Budget, { knownUsd, tokens, unpricedTokens }: Cost): BudgetUse {
  const spent = { usd: knownUsd, tokens };
  return {
    limit,
    spent,
    reached: reachedLimits({ limit, spent }).length > 0,
    ...(limit.usd !== undefined && unpricedTokens > 0 && { unpricedTokens }),
  };
}

export function describeRoomReached(use: BudgetUse, roomId: string): string {
  const id = roomId.slice(0, SHORT_ID_CHARACTERS);
  const { figures, options } = describeLimits(use);
  const run = options === '--usd N' ? `, or go on with \`band run --room ${id} --budget N\`` : '';
  return `${ROOM_REACHED}: ${figures}. Raise it with \`band budget ${id} ${options}\`${run}.`;
}

export function describeDayReached(use: BudgetUse): string {
  const { figures, options } = describeLimits(use);
  return `${DAY_REACHED}: ${figures}. Raise it with \`band budget --day ${options}\`, or continue tomorrow.`;
}

export function describeUnreadable(problem: string): string {
  return `${UNREADABLE} ${problem}`;
}

export function isBudgetPause({ state, detail }: Halt): boolean {
  const openings = [ROOM_REACHED, DAY_REACHED, UNREADABLE];
  return state === 'paused' && openings.some((opening) => detail.includes(` paused. ${opening}`));
}

function describeLimits(use: BudgetUse): { figures: string; options: string } {
  const reached = reachedLimits(use);
  return {
    figures: reached.map(({ figure }) => figure).join(', and '),
    options: reached.map(({ option }) => `${option} N`).join(' '),
  };
}

function reachedLimits({
  limit: { usd, tokens },
  spent,
}: Pick<BudgetUse, 'limit' | 'spent'>): { figure: string; option: string }[] {
  return [
    ...(usd !== undefined && spent.usd >= usd
      ? [{ figure: `${dollars(spent.usd)} spent of ${dollars(usd)}`, option: '--usd' }]
      : []),
    ...(tokens !== undefined && spent.tokens >= tokens
      ? [{ figure: `${count(spent.tokens)} tokens used of ${count(tokens)}`, option: '--tokens' }]
      : []),
  ];
}

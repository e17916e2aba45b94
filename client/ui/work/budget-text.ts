/** A budget as the person types it. */
import { Budget, count } from '../../../server/protocol/index.ts';

export type BudgetText = Record<keyof Budget, string>;

/** A comma only groups thousands, so that `1,5` is refused and never taken for 15. */
const AMOUNT = /^(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.))(?:\.\d+)?$/;

export function budgetToText({ usd, tokens }: Budget = {}): BudgetText {
  return { usd: usd === undefined ? '' : String(usd), tokens: tokens === undefined ? '' : count(tokens) };
}

/** An empty field is no limit. Throws on anything else that is not an amount. */
export function parseBudget(text: BudgetText): Budget {
  const usd = amountIn(text.usd.trim().replace(/^\$(?=.)/, ''));
  const tokens = amountIn(text.tokens);
  if (!Budget.safeParse({ usd }).success) {
    throw new Error(
      `“${text.usd}” is not a limit in dollars. Type an amount above 0 and up to 1,000,000, such as 2.50, or leave it empty.`,
    );
  }
  if (!Budget.safeParse({ tokens }).success) {
    throw new Error(
      `“${text.tokens}” is not a limit in tokens. Type a whole number above 0, such as 500,000, or leave it empty.`,
    );
  }
  return { ...(usd !== undefined && { usd }), ...(tokens !== undefined && { tokens }) };
}

function amountIn(text: string): number | undefined {
  const typed = text.trim();
  if (!typed) return undefined;
  return AMOUNT.test(typed) ? Number(typed.replaceAll(',', '')) : NaN;
}

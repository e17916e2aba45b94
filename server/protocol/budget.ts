/** Limits on what a room, or a day, may spend. */
import * as z from 'zod';

/** Whichever is reached first holds. With neither, there is no limit. */
export const Budget = z.object({
  usd: z.number().positive().max(1_000_000).optional(),
  tokens: z.number().int().positive().optional(),
});
export type Budget = z.infer<typeof Budget>;

export const BudgetUse = z.object({
  limit: Budget,
  /** Running turns included. Tokens with no price add no dollars. */
  spent: z.object({ usd: z.number(), tokens: z.number() }),
  reached: z.boolean(),
  /** Present where a limit in dollars cannot count some tokens, so that more was spent than `spent.usd`. */
  unpricedTokens: z.number().optional(),
});
export type BudgetUse = z.infer<typeof BudgetUse>;

/** Each is present where it has a limit. The day is this machine's, from local midnight, over all rooms. */
export const Budgets = z.object({ room: BudgetUse.optional(), day: BudgetUse.optional() });
export type Budgets = z.infer<typeof Budgets>;

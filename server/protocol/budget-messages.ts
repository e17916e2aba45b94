/** Messages about budgets. */
import * as z from 'zod';
import { Budget, Budgets } from './budget.ts';
import { defineRequest } from './define.ts';

/** Client to server. With no room, only the day's. */
export const getBudgets = defineRequest(
  'budget/get',
  z.object({ roomId: z.string().min(1).optional() }),
  Budgets,
);

/**
 * Client to server. Replaces the budget of `roomId` with `room`, and the day's with `day`; an empty one lifts the limit.
 * Hosted rooms that the old limit had paused go on.
 */
export const setBudgets = defineRequest(
  'budget/set',
  z.object({ roomId: z.string().min(1).optional(), room: Budget.optional(), day: Budget.optional() }),
  Budgets,
);

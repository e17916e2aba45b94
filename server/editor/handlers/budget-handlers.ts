/** Requests about budgets. */
import type { Feature } from '../feature.ts';

export const serveBudgets: Feature = () => () => undefined;

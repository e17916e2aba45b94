/** How a store holds what a turn used, and adds that up. */
import { sql } from 'kysely';
import type { TurnUsage } from '../../harness/coding-agent.ts';

export interface UsageColumns {
  model: string | null;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  cost_usd: number | null;
}

/** Were a tool to count more cached tokens than input, the rest of the input would get a negative price. */
export const CACHED_TOKENS = sql<number>`min(cached_input_tokens, input_tokens)`;

/** For a group whose rows all have a figure in dollars, or all lack one. */
export const USAGE_SUMS = [
  sql<number>`count(*)`.as('turns'),
  sql<number | null>`sum(cost_usd)`.as('reportedUsd'),
  sql<number>`total(input_tokens)`.as('inputTokens'),
  sql<number>`total(${CACHED_TOKENS})`.as('cachedInputTokens'),
  sql<number>`total(output_tokens)`.as('outputTokens'),
] as const;

export function columnsOf(usage: TurnUsage): UsageColumns {
  return {
    model: usage.model ?? null,
    input_tokens: usage.inputTokens,
    cached_input_tokens: usage.cachedInputTokens,
    output_tokens: usage.outputTokens,
    cost_usd: usage.costUsd,
  };
}

/** Messages about what turns cost, and about the price table that estimates come from. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Cost } from './room.ts';

export const MOST_TURNS_A_PAGE = 1000;

export const TokenCounts = z.object({
  /** Includes the cached ones. */
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
});
export type TokenCounts = z.infer<typeof TokenCounts>;

export const AgentCost = z.object({
  id: z.string(),
  /** Its present name, or the last that is known of a removed one. */
  name: z.string(),
  /** It no longer runs on this machine. */
  removed: z.boolean(),
  models: z.array(z.string()),
  cost: Cost,
});
export type AgentCost = z.infer<typeof AgentCost>;

export const TurnCost = z.object({
  id: z.string(),
  agentId: z.string(),
  startedAt: z.number(),
  endedAt: z.number().nullable(),
  /** A `lost` turn was cut off by a crash, so it may have used more than was counted. */
  outcome: z.enum(['completed', 'aborted', 'failed', 'lost']),
  model: z.string().nullable(),
  /** Null when its tool reported none. */
  usage: TokenCounts.nullable(),
  cost: Cost,
});
export type TurnCost = z.infer<typeof TurnCost>;

/** Client to server. A room's cost, by agent and by turn. A turn counts once it has ended. */
export const roomCost = defineRequest(
  'cost/room',
  z.object({
    roomId: z.string().min(1),
    /** Leaves out the turns that ended before this time. */
    since: z.number().default(0),
    /** How many turns to list. The sums are always over all of them. */
    limit: z.number().int().min(0).max(MOST_TURNS_A_PAGE).default(100),
    /** The id of a turn: only older ones are listed. */
    before: z.string().optional(),
  }),
  z.object({
    roomId: z.string(),
    total: Cost,
    /** In the order of their first turns. */
    agents: z.array(AgentCost),
    /** Newest first. */
    turns: z.array(TurnCost),
    hasOlderTurns: z.boolean(),
  }),
);

const Rate = z.number().min(0).max(1_000_000);
const ModelName = z.string().trim().min(1).max(200);

/** Dollars for a million tokens. */
export const Rates = z.object({ input: Rate, cachedInput: Rate, output: Rate });
export type Rates = z.infer<typeof Rates>;

export const Price = z.object({
  model: z.string(),
  ...Rates.shape,
  source: z.enum(['built-in', 'file']),
  /** The day that a built-in price was listed, as `2026-01-31`. */
  asOf: z.string().optional(),
});
export type Price = z.infer<typeof Price>;

/** Client to server. The person's prices, then the built-in ones that they leave in force. */
export const listPrices = defineRequest(
  'prices/list',
  z.object({}),
  z.object({ file: z.string(), prices: z.array(Price), problem: z.string().optional() }),
);

/** Client to server. A rate that is left out stays as it is. `problem` is what else is wrong with the file. */
export const setPrice = defineRequest(
  'prices/set',
  z.object({ model: ModelName, ...Rates.partial().shape }),
  z.object({ price: Price, problem: z.string().optional() }),
);

/** Client to server. Removes the person's price. `price` is the one that applies from now on. */
export const unsetPrice = defineRequest(
  'prices/unset',
  z.object({ model: ModelName }),
  z.object({ price: Price.nullable(), problem: z.string().optional() }),
);

/** Client to server. Makes the person's price file from a template, unless it exists. */
export const ensurePriceFile = defineRequest(
  'prices/ensureFile',
  z.object({}),
  z.object({ file: z.string() }),
);

/** `12`, `0.5` or `$1.25`. Undefined for anything else, such as `1,250`, which has two readings. */
export function parseRate(text: string): number | undefined {
  const digits = /^\$?(\d+\.?\d*|\.\d+)$/.exec(text.trim())?.[1];
  return Rate.safeParse(Number(digits)).data;
}

/** The sum is unknown if any part is, and an estimate if any part is. */
export function sumCosts(costs: Cost[]): Cost {
  const sum = (part: (cost: Cost) => number | undefined): number =>
    costs.reduce((total, cost) => total + (part(cost) ?? 0), 0);
  // Binary fractions would otherwise show in JSON as 0.30000000000000004.
  const dollars = (amount: number): number => Math.round(amount * 1e10) / 1e10;
  const knownUsd = dollars(sum((cost) => cost.knownUsd));
  const priceProblem = costs.find((cost) => cost.priceProblem)?.priceProblem;
  return {
    usd: costs.some(({ usd }) => usd === null) ? null : knownUsd,
    knownUsd,
    tokens: sum((cost) => cost.tokens),
    unpricedTokens: sum((cost) => cost.unpricedTokens),
    estimated: costs.some((cost) => cost.estimated),
    estimatedUsd: dollars(sum((cost) => cost.estimatedUsd)),
    turns: sum((cost) => cost.turns),
    uncountedTurns: sum((cost) => cost.uncountedTurns),
    unpricedModels: [...new Set(costs.flatMap((cost) => cost.unpricedModels ?? []))].sort(),
    ...(priceProblem && { priceProblem }),
  };
}

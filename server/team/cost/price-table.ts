/** Finds a model's price among the person's and the built-in ones, and prices tokens with it. */
import type { Cost, Price, TokenCounts } from '../../protocol/index.ts';
import { builtInPrices } from './built-in-prices.ts';

const DATE = /[-@]20\d\d-?(0[1-9]|1[0-2])-?[0-3]\d$/;

/** Vendors and gateways write one version as `4.5` or as `4-5`. */
export function modelKey(model: string): string {
  return model
    .trim()
    .toLowerCase()
    .replace(/(?<=\d)\.(?=\d)/g, '-');
}

/** One turn, or several that have the same model and were counted in the same way. */
export interface Usage extends TokenCounts {
  model: string | null;
  turns: number;
  /** The tool's own figure. */
  reportedUsd: number | null;
  /** False if the turns may have used tokens that nobody counted. */
  isCounted: boolean;
}

const builtIn = byKey(builtInPrices);

export class PriceTable {
  private readonly own: Map<string, Price>;

  /** `problem` says why the person's prices are missing. */
  constructor(
    own: Price[],
    readonly problem?: string,
  ) {
    this.own = byKey(own);
  }

  list(): Price[] {
    const inForce = builtInPrices.filter((price) => this.find(price.model) === price);
    return [this.own.values(), inForce].flatMap((prices) =>
      [...prices].sort((a, b) => a.model.localeCompare(b.model, 'en', { numeric: true })),
    );
  }

  /** Only providers and a date are ever dropped from a name, so `gpt-5-mini` never gets the price of `gpt-5`. */
  find(model: string): Price | undefined {
    const parts = modelKey(model).split('/');
    const names = parts
      .map((_, start) => parts.slice(start).join('/'))
      .flatMap((name) => [name, name.replace(DATE, '')]);
    const first = (lookUp: (name: string) => Price | undefined): Price | undefined =>
      names.map(lookUp).find(Boolean);
    return (
      first((name) => this.own.get(name)) ??
      (parts.length === 1 ? first((name) => this.underOneProvider(name)) : undefined) ??
      first((name) => builtIn.get(name))
    );
  }

  costOf({ model, turns, reportedUsd, isCounted, ...counts }: Usage): Cost {
    const tokens = counts.inputTokens + counts.outputTokens;
    const needsPrice = reportedUsd === null && tokens > 0;
    const price = needsPrice && model ? this.find(model) : undefined;
    const isUnpriced = needsPrice && !price;
    const estimatedUsd = price ? estimate(counts, price) : 0;
    const knownUsd = reportedUsd ?? estimatedUsd;
    return {
      usd: isCounted && !isUnpriced ? knownUsd : null,
      knownUsd,
      tokens,
      unpricedTokens: isUnpriced ? tokens : 0,
      estimated: price !== undefined,
      estimatedUsd,
      turns,
      uncountedTurns: isCounted ? 0 : turns,
      unpricedModels: isUnpriced && model ? [model] : [],
      ...(this.problem && { priceProblem: this.problem }),
    };
  }

  /** Some tools name no provider. The person's `provider/model` is then meant, unless there are several. */
  private underOneProvider(name: string): Price | undefined {
    const matches = [...this.own].filter(([key]) => key.endsWith(`/${name}`));
    return matches.length === 1 ? matches[0]?.[1] : undefined;
  }
}

function estimate({ inputTokens, cachedInputTokens, outputTokens }: TokenCounts, price: Price): number {
  const fresh = inputTokens - cachedInputTokens;
  return (fresh * price.input + cachedInputTokens * price.cachedInput + outputTokens * price.output) / 1e6;
}

function byKey(prices: Price[]): Map<string, Price> {
  return new Map(prices.map((price) => [modelKey(price.model), price]));
}

/** Adds up what one turn used, request by request, so that no total of the tool's has to survive a restart. */
import type { TurnUsage } from '../coding-agent.ts';

/** `costUsd` is zero or left out where the tool knows no price. */
export type RequestUsage = Omit<TurnUsage, 'costUsd' | 'isWhole'> & { costUsd?: number };

export class Meter {
  private readonly requests: RequestUsage[] = [];

  constructor(private readonly onCounted?: () => void) {}

  count(request: RequestUsage): void {
    if (request.inputTokens + request.outputTokens === 0) return;
    this.requests.push(request);
    this.onCounted?.();
  }

  /** `mayBeShort` says that the model may have been billed for a request of which the tool told nothing. */
  total(model: string | undefined, mayBeShort: boolean): TurnUsage {
    const sum = (field: Exclude<keyof RequestUsage, 'model'>): number =>
      this.requests.reduce((total, request) => total + (request[field] ?? 0), 0);
    const isPriced = !mayBeShort && this.requests.every(({ costUsd }) => costUsd);
    const used = this.requests.at(-1)?.model ?? model;
    return {
      ...(used !== undefined && { model: used }),
      inputTokens: sum('inputTokens'),
      cachedInputTokens: sum('cachedInputTokens'),
      outputTokens: sum('outputTokens'),
      costUsd: isPriced ? sum('costUsd') : null,
    };
  }

  get isEmpty(): boolean {
    return this.requests.length === 0;
  }
}

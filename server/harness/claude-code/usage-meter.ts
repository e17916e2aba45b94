/** Works out what each turn used from Claude Code's running totals, which alone count compaction and cut-off answers. */
import type {
  ModelUsage,
  SDKPartialAssistantMessage,
  SDKResultMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { TurnUsage } from '../coding-agent.ts';

type Tokens = Pick<TurnUsage, 'inputTokens' | 'cachedInputTokens' | 'outputTokens'>;
export type Totals = Tokens & { costUsd: number };

interface RequestUsage {
  input_tokens?: number | null;
  cache_creation_input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  output_tokens?: number | null;
}

const nothing: Totals = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };

export class UsageMeter {
  /** The totals at the last result. Undefined when a resumed process would not tell where it starts from. */
  private totals: Totals | undefined = nothing;
  /** The model requests since the last result. */
  private requests: Tokens[] = [];

  startFrom(totals: Totals | undefined): void {
    this.totals = totals;
  }

  follow({ event }: SDKPartialAssistantMessage): void {
    if (event.type === 'message_start') this.requests.push(tokensOf(event.message.usage));
    const latest = this.requests.at(-1);
    if (event.type !== 'message_delta' || !latest) return;
    // Some providers give the input only here, and others only at the start.
    const final = tokensOf(event.usage);
    Object.assign(latest, final.inputTokens > 0 ? final : { outputTokens: final.outputTokens });
  }

  /** What was used since the result before. */
  take(result: SDKResultMessage): TurnUsage {
    const before = this.totals;
    const now = (this.totals = totalsOf(result.total_cost_usd, result.modelUsage));
    this.requests = [];
    if (!before) return { ...tokensOf(result.usage), costUsd: null };
    const wasReset = now.costUsd < before.costUsd || now.inputTokens < before.inputTokens;
    return wasReset ? now : { ...combine(now, before, -1), costUsd: now.costUsd - before.costUsd };
  }

  /** What a process that died had used since its last result. Only a result tells the price. */
  takeUnfinished(): TurnUsage {
    const tokens = this.requests.splice(0).reduce<Tokens>((sum, each) => combine(sum, each, 1), nothing);
    return { ...tokens, costUsd: null };
  }
}

export function totalsOf(costUsd: number, models: Record<string, ModelUsage> = {}): Totals {
  const tokens = Object.values(models).map((model) =>
    tokensOf({
      input_tokens: model.inputTokens,
      cache_creation_input_tokens: model.cacheCreationInputTokens,
      cache_read_input_tokens: model.cacheReadInputTokens,
      output_tokens: model.outputTokens,
    }),
  );
  return { ...tokens.reduce<Tokens>((sum, each) => combine(sum, each, 1), nothing), costUsd };
}

export function addUsage(sum: TurnUsage, more: TurnUsage): TurnUsage {
  const costUsd = sum.costUsd === null || more.costUsd === null ? null : sum.costUsd + more.costUsd;
  return { ...sum, ...combine(sum, more, 1), costUsd };
}

function tokensOf(usage: RequestUsage): Tokens {
  const cachedInputTokens = usage.cache_read_input_tokens ?? 0;
  return {
    inputTokens: (usage.input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0) + cachedInputTokens,
    cachedInputTokens,
    outputTokens: usage.output_tokens ?? 0,
  };
}

function combine(left: Tokens, right: Tokens, sign: 1 | -1): Tokens {
  return {
    inputTokens: left.inputTokens + sign * right.inputTokens,
    cachedInputTokens: left.cachedInputTokens + sign * right.cachedInputTokens,
    outputTokens: left.outputTokens + sign * right.outputTokens,
  };
}

/** Works out what each turn used from Claude Code's running totals, which alone count compaction and cut-off answers. */
import type {
  ModelUsage,
  SDKAssistantMessage,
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
  private readonly requestIds = new Set<string>();
  /** The request that each stream is at. A skill that forks has a stream of its own. */
  private readonly streams = new Map<string | null, Tokens>();

  startFrom(totals: Totals | undefined): void {
    this.totals = totals;
  }

  /** Returns whether a request has ended. */
  follow({ event, parent_tool_use_id: stream }: SDKPartialAssistantMessage): boolean {
    if (event.type === 'message_start') this.streams.set(stream, this.count(event.message));
    const latest = this.streams.get(stream);
    if (event.type !== 'message_delta' || !latest) return false;
    // Some providers give the input only here, and others only at the start.
    const final = tokensOf(event.usage);
    Object.assign(latest, final.inputTokens > 0 ? final : { outputTokens: final.outputTokens });
    return true;
  }

  /** Returns whether the answer is news, as one is that was not streamed. */
  followWhole({ message }: SDKAssistantMessage): boolean {
    if (this.requestIds.has(message.id)) return false;
    this.count(message);
    return true;
  }

  /** What was used since the result before. */
  take(result: SDKResultMessage): TurnUsage {
    const before = this.totals;
    const now = (this.totals = totalsOf(result.total_cost_usd, result.modelUsage));
    this.forgetRequests();
    if (!before) return { ...tokensOf(result.usage), costUsd: null };
    const wasReset = now.costUsd < before.costUsd || now.inputTokens < before.inputTokens;
    return wasReset ? now : { ...combine(now, before, -1), costUsd: now.costUsd - before.costUsd };
  }

  /** What was used since the last result. Only a result tells the price. */
  get unfinished(): TurnUsage {
    return { ...this.requests.reduce<Tokens>((sum, each) => combine(sum, each, 1), nothing), costUsd: null };
  }

  /** For a process that died. */
  takeUnfinished(): TurnUsage {
    const { unfinished } = this;
    this.forgetRequests();
    return unfinished;
  }

  private count({ id, usage }: { id: string; usage: RequestUsage }): Tokens {
    const tokens = tokensOf(usage);
    this.requests.push(tokens);
    this.requestIds.add(id);
    return tokens;
  }

  private forgetRequests(): void {
    this.requests = [];
    this.requestIds.clear();
    this.streams.clear();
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

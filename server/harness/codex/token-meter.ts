/** Works out what each model request used from a thread's running total, which Codex repeats and carries across resumes. */
import type { Tokens } from './messages.ts';

export const noTokens: Tokens = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0 };

export class TokenMeter {
  private total: Tokens | undefined;

  /** What was used since the last report. In the first one, all but the last request is history. */
  advance({ total, last }: { total: Tokens; last: Tokens }): Tokens {
    const before = this.total;
    this.total = total;
    return before ? combine(total, before, (now, earlier) => Math.max(0, now - earlier)) : last;
  }
}

export function addTokens(left: Tokens, right: Tokens): Tokens {
  return combine(left, right, (one, other) => one + other);
}

function combine(left: Tokens, right: Tokens, operation: (left: number, right: number) => number): Tokens {
  return {
    inputTokens: operation(left.inputTokens, right.inputTokens),
    cachedInputTokens: operation(left.cachedInputTokens, right.cachedInputTokens),
    outputTokens: operation(left.outputTokens, right.outputTokens),
  };
}

/** The vendors' list prices, at their standard tier and short context. docs/cost.md names the sources. */
import type { Price } from '../../protocol/index.ts';

/** Dollars for a million tokens. A model with no discount on cached input repeats its input rate. */
type Listing = Record<string, [input: number, cachedInput: number, output: number]>;

const listings: Record<string, Listing> = {
  // What Claude Code 2.1.358 counts for them.
  '2026-12-26': {
    'claude-fable-5-2': [8, 0.2, 40],
    'claude-opus-5-6': [4, 0.2, 20],
    'claude-sonnet-5-6': [2, 0.1, 10],
  },
  // OpenAI's model pages, and LiteLLM's announcement for gpt-6.2-astra.
  '2026-12-25': {
    'gpt-6.3-astra': [8, 0.4, 40],
    'gpt-6.2-astra': [8, 0.4, 40],
    'gpt-6.2-sol': [2, 0.1, 10],
  },
  // The models.dev catalogue in OpenCode 1.19.5.
  '2026-10-28': {
    'gpt-6.1-sol': [2, 0.1, 10],
    'gpt-6.1-terra': [1, 0.05, 5],
    'gpt-6-astra': [10, 1, 50],
    'gpt-6-sol': [2, 0.2, 10],
    'gpt-6-luna': [0.1, 0.01, 0.5],
    'gpt-5.6': [4, 0.4, 20],
    'gpt-5.6-sol': [4, 0.4, 20],
    'gpt-5.6-terra': [2, 0.2, 12],
    'gpt-5.6-luna': [0.2, 0.02, 1.2],
    'gpt-5.5': [5, 0.5, 30],
    'gpt-5.5-pro': [30, 30, 180],
    'gpt-5.4': [2.5, 0.25, 15],
    'gpt-5.4-mini': [0.75, 0.075, 4.5],
    'gpt-5.4-nano': [0.2, 0.02, 1.25],
    'gpt-5.4-pro': [30, 30, 180],
    'gpt-5.3-codex': [1.75, 0.175, 14],
    'gpt-5.3-codex-spark': [1.75, 0.175, 14],
    'gpt-5.2': [1.75, 0.175, 14],
    'gpt-5.1': [1.25, 0.125, 10],
    'gpt-5': [1.25, 0.125, 10],
    'gpt-5-mini': [0.25, 0.025, 2],
    'gpt-5-nano': [0.05, 0.005, 0.4],
    'gpt-4.1': [2, 0.5, 8],
    'gpt-4.1-mini': [0.4, 0.1, 1.6],
    'gpt-4o': [2.5, 1.25, 10],
    'gpt-4o-2024-05-13': [5, 5, 15],
    'gpt-4o-mini': [0.15, 0.075, 0.6],
    'gpt-daybreak-blue-latest': [4, 0.4, 20],
    'gpt-daybreak-red-latest': [12.5, 1.25, 75],
    o3: [2, 0.5, 8],
    'o4-mini': [1.1, 0.275, 4.4],
    'claude-fable-5-1': [10, 0.25, 50],
    'claude-fable-5': [10, 1, 50],
    'claude-opus-5-5': [4, 0.2, 20],
    'claude-opus-5': [5, 0.5, 25],
    'claude-opus-4-8': [5, 0.5, 25],
    'claude-opus-4-7': [5, 0.5, 25],
    'claude-opus-4-6': [5, 0.5, 25],
    'claude-opus-4-5': [5, 0.5, 25],
    'claude-sonnet-5-5': [2, 0.1, 10],
    'claude-sonnet-5': [2, 0.2, 10],
    'claude-sonnet-4-6': [3, 0.3, 15],
    'claude-sonnet-4-5': [3, 0.3, 15],
    'claude-haiku-5-5': [0.1, 0.01, 0.5],
    'claude-haiku-4-5': [1, 0.1, 5],
    'gemini-4-argon': [2, 0.1, 10],
    'gemini-3.8-flash': [0.75, 0.075, 3.75],
    'gemini-3.7-flash': [0.75, 0.075, 3.75],
    'gemini-3.6-flash': [0.75, 0.075, 3.75],
    'gemini-3.5-flash': [1.5, 0.15, 9],
    'gemini-3.1-pro-preview': [2, 0.2, 12],
    'gemini-3-flash-preview': [0.5, 0.05, 3],
    'gemini-2.5-pro': [1.25, 0.125, 10],
    'gemini-2.5-flash': [0.3, 0.03, 2.5],
    'grok-4.7': [2, 0.5, 6],
    'grok-4.6': [2, 0.5, 6],
    'grok-4.5': [2, 0.3, 6],
  },
  // The catalogue in Oh My Pi 18.2.3.
  '2026-09-17': {
    'gpt-5.2-codex': [1.75, 0.175, 14],
    'gpt-5.1-codex': [1.25, 0.125, 10],
    'gpt-5.1-codex-max': [1.25, 0.125, 10],
    'gpt-5.1-codex-mini': [0.25, 0.025, 2],
    'gpt-5-codex': [1.25, 0.125, 10],
    'claude-opus-4-1': [15, 1.5, 75],
    'claude-sonnet-4': [3, 0.3, 15],
  },
};

export const builtInPrices: Price[] = Object.entries(listings).flatMap(([asOf, listing]) =>
  Object.entries(listing).map(([model, [input, cachedInput, output]]) => ({
    model,
    input,
    cachedInput,
    output,
    source: 'built-in',
    asOf,
  })),
);

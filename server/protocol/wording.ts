/** Phrases that every client shows alike. */
import type { Cost } from './room.ts';

/** Such as `$0.50`, `$0.50 (estimated)` or `$0.50 + 12,000 tokens of unknown price`. */
export function describeCost(cost: Cost): string {
  const { usd, knownUsd, unpricedTokens, uncountedTurns, estimated, estimatedUsd = 0 } = cost;
  const mark = estimatedUsd < knownUsd ? ' (partly estimated)' : ' (estimated)';
  const known = dollars(usd ?? knownUsd) + (estimated ? mark : '');
  if (usd !== null) return known;
  const unknown = [
    ...(unpricedTokens > 0 ? [`${count(unpricedTokens)} tokens of unknown price`] : []),
    ...(unpricedTokens === 0 || uncountedTurns ? ['an unknown cost'] : []),
  ];
  return [...(knownUsd > 0 ? [known] : []), ...unknown].join(' + ');
}

/** For a column: `~` marks an estimate, and `+` a sum that lacks a part. `describeCost` spells both out. */
export function shortCost({ usd, knownUsd, estimated }: Cost): string {
  if (usd === null && knownUsd === 0) return 'unknown';
  return `${estimated ? '~' : ''}${dollars(knownUsd)}${usd === null ? '+' : ''}`;
}

/** A count of tokens, which is never zero where nobody counted. */
export function shortTokens({ tokens, uncountedTurns, knownUsd }: Cost): string {
  if (tokens === 0 && (uncountedTurns || knownUsd > 0)) return 'unknown';
  return count(tokens) + (uncountedTurns ? '+' : '');
}

/** The cost, and the tokens unless it names them all already or none were counted. */
export function describeSpending(cost: Cost): string {
  const addsNothing = cost.tokens === cost.unpricedTokens;
  return describeCost(cost) + (addsNothing ? '' : ` · ${shortTokens(cost)} tokens`);
}

/** False for a room in which no turn has ended, where `$0.00` would be a guess. */
export function hasCost({ turns, tokens, knownUsd }: Cost): boolean {
  return Boolean(turns) || tokens > 0 || knownUsd > 0;
}

/** Why a cost is unknown, and what the person can do about it. */
export function explainUnknownCost({ unpricedModels = [], uncountedTurns = 0 }: Cost): string[] {
  const turns = uncountedTurns === 1 ? '1 turn was' : `${count(uncountedTurns)} turns were`;
  return [
    ...(unpricedModels.length > 0
      ? [`No price is known for ${unpricedModels.join(', ')}. Add one with \`band prices set\`.`]
      : []),
    ...(uncountedTurns > 0 ? [`${turns} cut off or reported no tokens.`] : []),
  ];
}

/** Such as `0.4 s`, `12 s`, `5 min 3 s` or `2 h 10 min`. */
export function describeDuration(milliseconds: number): string {
  // Whatever ran took some time, and `0.0 s` reads as if it had not.
  if (milliseconds < 950) return `${(Math.max(milliseconds, 100) / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min${seconds % 60 ? ` ${seconds % 60} s` : ''}`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}

export function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Collapses white space, and cuts between whole characters. */
export function oneLine(text: string, maximum: number): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length <= maximum ? line : `${line.slice(0, maximum - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

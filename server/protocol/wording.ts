/** Phrases that every client shows alike. */
import type { Cost } from './room.ts';

export function describeCost({ usd, knownUsd, unpricedTokens }: Cost): string {
  if (usd !== null) return dollars(usd);
  const unknown = unpricedTokens > 0 ? `${count(unpricedTokens)} tokens of unknown price` : 'an unknown cost';
  return knownUsd > 0 ? `${dollars(knownUsd)} + ${unknown}` : unknown;
}

export function count(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Collapses white space, and cuts between whole characters. */
export function oneLine(text: string, maximum: number): string {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length <= maximum ? line : `${line.slice(0, maximum - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? '<$0.01' : `$${amount.toFixed(2)}`;
}

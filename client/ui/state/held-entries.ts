/** Keeps the part of a timeline that is in memory small. It can be cut only where the server gave cursors. */
import type { Entry, TimelinePage } from '../../../server/protocol/index.ts';

export const HELD_ENTRIES = 500;

/** The place before the entry `firstId`, with the cursors that lead away from it. */
export interface Seam {
  firstId: string;
  earlier: string;
  later: string;
}

/** The first and last entry that the list draws, or is about to. */
export interface Needed {
  firstId: string;
  lastId: string;
}

export function seamBetween(before: TimelinePage, after: TimelinePage): Seam[] {
  const firstId = after.entries[0]?.id;
  return firstId && after.earlier && before.later
    ? [{ firstId, earlier: after.earlier, later: before.later }]
    : [];
}

/** Drops whole pages, the farthest first, and never one that is needed. */
export function trim<Held extends TimelinePage>(held: Held, seams: Seam[], needed: Needed): Held {
  const { entries } = held;
  const [first, last] = [indexOf(entries, needed.firstId), indexOf(entries, needed.lastId)];
  if (entries.length <= HELD_ENTRIES || first < 0 || last < 0) return held;
  const cuts = locate(entries, seams);
  const above = cuts.find(({ index }) => index <= first);
  const below = cuts.findLast(({ index }) => index > last);
  if (above && (!below || first > entries.length - last)) {
    return trim({ ...held, entries: entries.slice(above.index), earlier: above.earlier }, seams, needed);
  }
  if (!below) return held;
  return trim({ ...held, entries: entries.slice(0, below.index), later: below.later }, seams, needed);
}

/** The seams that lie inside the entries, in order. */
export function locate(entries: Entry[], seams: Seam[]): (Seam & { index: number })[] {
  return seams
    .map((seam) => ({ ...seam, index: indexOf(entries, seam.firstId) }))
    .filter(({ index }) => index > 0)
    .sort((one, other) => one.index - other.index);
}

function indexOf(entries: Entry[], entryId: string): number {
  return entries.findIndex(({ id }) => id === entryId);
}

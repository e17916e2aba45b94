/** Turns a room's entries into the rows that show: one agent's run of tool calls folds into one. */
import type { CostEntry, Entry, ResultEntry, TextEntry, ToolEntry } from '../../../server/protocol/index.ts';

/** An open run draws all of its calls. */
const CALLS_IN_A_RUN = 50;

/** The types that this app can show. A newer server may know more. */
export const typeTitles: Record<Entry['type'], string> = {
  message: 'Messages',
  text: 'Working notes',
  tool: 'Tool calls',
  approval: 'Approvals',
  changes: 'Changes',
  checks: 'Checks',
  review: 'Reviews',
  result: 'Results',
  notice: 'Notices',
  cost: 'Costs',
};

export interface ToolRun {
  type: 'tools';
  /** The first call's, so that the row stays unfolded while it grows. */
  id: string;
  agent: ToolEntry['agent'];
  calls: ToolEntry[];
}

export type Row = Exclude<Entry, ToolEntry> | ToolRun;

/** A run in `previous` still starts where it did, and is the same object unless it has changed. */
export function toRows(entries: Entry[], previous: Row[]): Row[] {
  const runs = new Map(previous.flatMap((row) => (row.type === 'tools' ? [[row.id, row]] : [])));
  const rows: Row[] = [];
  for (const entry of entries) {
    if (!Object.hasOwn(typeTitles, entry.type)) continue;
    // An approval that waits has a card of its own, next to the composer.
    if (entry.type === 'approval' && !entry.approval.ending) continue;
    if (entry.type === 'text' && (!entry.text.trim() || isPosted(entry, entries))) continue;
    const last = rows.at(-1);
    if (entry.type === 'result' && last?.type === 'cost') rows.splice(-1, 1, withCostLine(entry, last));
    else if (entry.type !== 'tool') rows.push(entry);
    else if (last?.type === 'tools' && continues(last, entry) && !runs.has(entry.id)) last.calls.push(entry);
    else rows.push({ type: 'tools', id: entry.id, agent: entry.agent, calls: [entry] });
  }
  return rows.map((row) => {
    const known = runs.get(row.id);
    return known && row.type === 'tools' && haveSameCalls(known, row) ? known : row;
  });
}

export function lastEntryId(row: Row): string {
  return (row.type === 'tools' ? row.calls.at(-1)?.id : undefined) ?? row.id;
}

/** In pixels, for a row that has not been drawn yet. */
export function estimateHeight(row: Row): number {
  if (row.type === 'result') return row.status === 'no-changes' ? 22 : 200;
  if (row.type !== 'message' && row.type !== 'text') return 22;
  return Math.min(56 + row.text.length / 2.5, 600);
}

/** A card takes the place of the cost line before it. Where both cover the same turns, the line has the newer prices. */
function withCostLine(result: ResultEntry, { cost }: CostEntry): ResultEntry {
  const isRepriced = cost.tokens === result.cost.tokens && cost.knownUsd !== result.cost.knownUsd;
  return isRepriced ? { ...result, cost } : result;
}

/** Closing text arrives as a message a moment before its working note is taken away. */
function isPosted({ streaming, agent, at, text }: TextEntry, entries: Entry[]): boolean {
  return (
    streaming &&
    entries.some(
      (other) =>
        other.type === 'message' &&
        other.from.id === agent.id &&
        other.at >= at &&
        other.text.includes(text.trim()),
    )
  );
}

function continues(run: ToolRun, call: ToolEntry): boolean {
  return run.agent.id === call.agent.id && run.calls.length < CALLS_IN_A_RUN;
}

function haveSameCalls({ calls }: ToolRun, other: ToolRun): boolean {
  return calls.length === other.calls.length && calls.every((call, index) => call === other.calls[index]);
}

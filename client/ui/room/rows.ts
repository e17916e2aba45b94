/** Turns a room's entries into the rows that show: one agent's run of tool calls folds into one. */
import type { Entry, ToolEntry } from '../../../server/protocol/index.ts';

export interface ToolRun {
  type: 'tools';
  /** The first call's, so that the row stays unfolded while it grows. */
  id: string;
  agent: ToolEntry['agent'];
  calls: ToolEntry[];
}

export type Row = Exclude<Entry, ToolEntry> | ToolRun;

export function toRows(entries: Entry[]): Row[] {
  const rows: Row[] = [];
  for (const entry of entries) {
    // An approval that waits has a card of its own, next to the composer.
    if (entry.type === 'approval' && !entry.approval.ending) continue;
    if (entry.type === 'text' && !entry.text.trim()) continue;
    const last = rows.at(-1);
    if (entry.type !== 'tool') rows.push(entry);
    else if (last?.type === 'tools' && last.agent.id === entry.agent.id) last.calls.push(entry);
    else rows.push({ type: 'tools', id: entry.id, agent: entry.agent, calls: [entry] });
  }
  return rows;
}

/** The JSON lines about a room. Scripts depend on them, so fields may be added but never changed. */
import type { Approval, Entry } from '../../server/protocol/index.ts';
import type { JsonLine } from './output.ts';

export function entryLines(entry: Entry): JsonLine[] {
  const { id, at } = entry;
  switch (entry.type) {
    case 'message':
      return [{ type: 'message', id, from: entry.from.name, mentions: entry.mentions, text: entry.text, at }];
    case 'text':
      return [{ type: 'text', id, agent: entry.agent.name, text: entry.text, at }];
    case 'tool': {
      const { agent, kind, name, summary, state, output } = entry;
      return [{ type: 'tool', id, agent: agent.name, kind, name, summary, state, output, at }];
    }
    case 'notice':
      return [{ type: 'notice', id, level: entry.level, text: entry.text, at }];
    case 'approval':
      return [approvalLine(entry.approval)];
    case 'cost':
      return [{ type: 'cost', id, cost: entry.cost, at }];
    case 'changes':
      return [{ ...entry, agent: entry.agent.name }];
    case 'checks':
      return [{ ...entry, worktreeOf: entry.worktreeOf?.name ?? null }];
    case 'review':
      return [{ ...entry, agent: entry.agent.name, authors: entry.authors.map(({ name }) => name) }];
    case 'result': {
      const unlanded = entry.unlanded.map((work) => ({ ...work, agent: work.agent.name }));
      // `result` is the last line of a run.
      return [{ ...entry, type: 'result-card', unlanded }];
    }
    default:
      // A newer server may know more entries.
      entry satisfies never;
      return [];
  }
}

/** The two types differ so that every `approval` line is one that can be answered. */
export function approvalLine({
  id,
  roomId,
  agent,
  summary,
  request,
  covers,
  at,
  ending,
}: Approval): JsonLine {
  const fields = { id, roomId, agent: agent.name, summary, request, covers, at };
  if (!ending) return { type: 'approval', ...fields };
  const how =
    ending.type === 'withdrawn'
      ? { decision: 'withdrawn', reason: ending.reason }
      : { ...ending.answer, by: ending.by };
  return { type: 'approval-ended', ...fields, ...how };
}

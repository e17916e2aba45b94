/** A room's timeline as a person reads it. */
import {
  describeSpending,
  type Entry,
  type MessageEntry,
  type Task,
  type ToolEntry,
} from '../../../server/protocol/index.ts';
import { describeCall, isMessaging } from '../../../server/protocol/plain-text.ts';
import { showEnding } from './approval.ts';
import { bold, cyan, dim, green, red, yellow } from './style.ts';
import { dateAndTime, lastLines, paragraph, printableLine } from './text.ts';
import { showChecksRun, showResult, showReview, showTurnChanges } from './work.ts';

const FAILURE_LINES = 4;

export function showEntry(entry: Entry, { withTime = false } = {}): string[] {
  switch (entry.type) {
    case 'message':
      return showMessage(entry, withTime);
    case 'text':
      return entry.text.trim() ? paragraph(`${entry.agent.name}: ${entry.text.trim()}`, '    ').map(dim) : [];
    case 'tool':
      return showTool(entry);
    case 'notice': {
      const [first = '', ...rest] = paragraph(entry.text, '    ');
      const isError = entry.level === 'error';
      return [`  ! ${first.trimStart()}`, ...rest].map(isError ? red : yellow);
    }
    case 'approval':
      return showEnding(entry.approval);
    case 'cost':
      return [dim(`  · Request cost: ${describeSpending(entry.cost)}`)];
    case 'changes':
      return showTurnChanges(entry);
    case 'checks':
      return showChecksRun(entry);
    case 'review':
      return showReview(entry);
    case 'result':
      return showResult(entry);
    default:
      // A newer server may know more entries.
      entry satisfies never;
      return [];
  }
}

export function showTask({ number, subject, status, assignees }: Task): string[] {
  const who = assignees.length > 0 ? ` (${assignees.join(', ')})` : '';
  return [dim(`  · ${printableLine(`Task ${number} ${status.replace('_', ' ')}: ${subject}${who}`)}`)];
}

function showMessage({ from, mentions, text, at }: MessageEntry, withTime: boolean): string[] {
  const sender = bold((from.kind === 'agent' ? cyan : green)(printableLine(from.name)));
  const recipients = mentions.length > 0 ? ` → ${printableLine(mentions.join(', '))}` : '';
  return ['', sender + recipients + (withTime ? dim(`  ${dateAndTime(at)}`) : ''), ...paragraph(text), ''];
}

function showTool(tool: ToolEntry): string[] {
  if (isMessaging(tool)) return [];
  const mark = { running: '…', done: green('✓'), failed: red('✗') }[tool.state];
  const line = `  ${mark} ${dim(printableLine(`${tool.agent.name}: ${describeCall(tool)}`))}`;
  if (tool.state !== 'failed') return [line];
  return [line, ...lastLines(tool.output, FAILURE_LINES).map((each) => dim(`      ${each}`))];
}

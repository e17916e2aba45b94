/** A room as Markdown. Text from others is quoted or fenced, so that it cannot pass for a line of Band's own. */
import {
  describeBudget,
  describeSpending,
  oneLine,
  type Approval,
  type Entry,
  type MessageEntry,
  type RoomView,
  type Task,
} from '../../protocol/index.ts';
import { codeSpan, fenced } from '../../protocol/excerpt.ts';
import { describeCall, exact, isMessaging, printableLine } from '../../protocol/plain-text.ts';
import { adviceFor } from './advice.ts';
import { approvalLine, describeChange, exactLine } from './approval-text.ts';
import { quoted, words } from './markdown-text.ts';
import { showChecksRun, showResult, showReview, showTurnChanges } from './work-markdown.ts';

/** Vim reads settings from so many lines at each end of a file. */
const MODELINES = 5;

export interface Transcript {
  markdown: string;
  /** The last, counting from 0. Editors scroll only as far as the cursor, and what waits is at the end. */
  line: number;
}

export function transcriptOf({ room, entries, earlier, tasks, approvals }: RoomView): Transcript {
  const folder = room.folder ?? '';
  const shortId = room.id.slice(0, 8);
  const state = room.state.replace('-', ' ').replace(/^./, (first) => first.toUpperCase());
  const detail = room.detail ?? (room.unverified === undefined ? '' : 'The work is not verified.');
  const blocks = joined([
    `# ${words(room.title)}`,
    `Room ${codeSpan(shortId)} with ${words(room.participants.map(({ name }) => name).join(', '))}. Band rewrites this file.`,
    ...(earlier === null ? [] : [`${codeSpan(`band log ${shortId}`)} prints the earlier messages.`]),
    ...entries
      .filter((entry, index) => !isRepeatedBy(entry, entries[index + 1]))
      .flatMap((entry) => showEntry(entry, folder) ?? []),
    ...(tasks.length > 0 ? ['## Tasks', ...tasks.map(showTask)] : []),
    ...approvals.flatMap((approval) => showWaiting(approval, folder)),
    '---',
    ...(room.budgets?.room ? [`- Room budget: ${describeBudget(room.budgets.room)}`] : []),
    ...(room.budgets?.day ? [`- Today's budget: ${describeBudget(room.budgets.day)}`] : []),
    `**${state}.** ${words(`${detail} ${adviceFor(room)}`.trim())}`.trim(),
  ]);
  const markdown = withoutEditorSettings(`${blocks}\n`);
  return { markdown, line: markdown.trimEnd().split('\n').length - 1 };
}

function isRepeatedBy(entry: Entry, next: Entry | undefined): boolean {
  if (entry.type !== 'cost' || next?.type !== 'result') return false;
  return describeSpending(entry.cost) === describeSpending(next.cost);
}

/** List items stay together; everything else is a paragraph. */
function joined(blocks: string[]): string {
  const isItem = (block = ''): boolean => block.startsWith('- ');
  const gapBefore = (index: number): string =>
    isItem(blocks[index - 1]) && isItem(blocks[index]) ? '\n' : '\n\n';
  return blocks.map((block, index) => (index === 0 ? block : gapBefore(index) + block)).join('');
}

function showEntry(entry: Entry, folder: string): string | string[] | undefined {
  switch (entry.type) {
    case 'message':
      return showMessage(entry);
    case 'text':
      return entry.text.trim() ? `- ${words(`${entry.agent.name}: ${entry.text}`)}` : undefined;
    case 'tool': {
      const state = { running: ' (running)', done: '', failed: ' (failed)' }[entry.state];
      const call = codeSpan(printableLine(oneLine(describeCall(entry), 300)));
      return isMessaging(entry) ? undefined : `- ${words(entry.agent.name)}: ${call}${state}`;
    }
    case 'notice':
      return `- **${entry.level === 'error' ? 'Error' : 'Notice'}:** ${words(entry.text)}`;
    case 'approval':
      return showEnding(entry.approval, folder);
    case 'cost':
      return `- Request cost: ${describeSpending(entry.cost)}`;
    case 'changes':
      return showTurnChanges(entry);
    case 'checks':
      return showChecksRun(entry);
    case 'review':
      return showReview(entry);
    case 'result':
      return showResult(entry);
  }
}

function showMessage({ from, mentions, text, at, attachments }: MessageEntry): string {
  const recipients = mentions.length > 0 ? ` → ${mentions.join(', ')}` : '';
  const time = new Date(at).toLocaleString('sv-SE', { dateStyle: 'short', timeStyle: 'short' });
  const files = attachments.map(({ name }) => `\n\nAttached: ${codeSpan(printableLine(name))}`);
  return `## ${words(from.name + recipients)} · ${time}\n\n${quoted(text)}${files.join('')}`;
}

function showTask({ number, subject, status, assignees }: Task): string {
  const notes = [status.replace('_', ' '), ...assignees].join(', ');
  return `- [${status === 'completed' ? 'x' : ' '}] ${words(`#${number} ${subject} (${notes})`)}`;
}

function showEnding(approval: Approval, folder: string): string | undefined {
  const { ending } = approval;
  if (!ending) return undefined;
  const asked = codeSpan(approvalLine(approval, folder).text);
  if (ending.type === 'withdrawn') return `- Withdrawn: ${asked} ${words(ending.reason)}`;
  const { answer } = ending;
  if (answer.decision === 'deny') return `- Denied: ${asked} ${words(answer.reason ?? '')}`.trim();
  const answers = Object.values(answer.answers ?? {}).flat();
  const scope = { once: '', session: ' for the session', always: ' always in this folder' }[answer.scope];
  return answers.length > 0
    ? `- Answered: ${asked} ${words(answers.join(', '))}`
    : `- Allowed${scope}: ${asked}`;
}

function showWaiting(approval: Approval, folder: string): string[] {
  const { id, agent, request, covers } = approval;
  const answers = request.kind === 'question' ? ' "your answer"'.repeat(request.questions.length) : '';
  return [
    `## ${words(agent.name)} waits for your answer`,
    ...showRequest(approval, folder),
    ...('reason' in request && request.reason ? [`Reason: ${words(request.reason)}`] : []),
    ...(covers === null ? [] : [`Allowing it for the session covers ${codeSpan(exactLine(covers))}.`]),
    `Answer with a code action, \`band.approve "${id}"${answers}\` or \`band.deny "${id}"\`.`,
  ];
}

function showRequest(approval: Approval, folder: string): string[] {
  const { request } = approval;
  switch (request.kind) {
    case 'command':
      return [
        `Run in ${codeSpan(exactLine(request.directory ?? folder))}:`,
        fenced(whole(request.command), 'sh'),
      ];
    case 'edit':
      return request.changes.flatMap((change) => [
        codeSpan(exactLine(describeChange(change, folder))),
        ...(change.diff ? [fenced(exact(change.diff.replaceAll('\r\n', '\n')), 'diff')] : []),
      ]);
    case 'question':
      return request.questions.flatMap(({ text, options }) => [
        quoted(text),
        ...options.map(
          ({ label, description }) => `- ${words(description ? `${label}: ${description}` : label)}`,
        ),
      ]);
    case 'plan':
      return ['Follow this plan:', quoted(request.plan)];
    case 'project-file':
      return [words(approval.summary), fenced(whole(request.effects.join('\n')), 'text')];
    case 'other':
      return [words(approval.summary), fenced(whole(request.detail), 'text')];
    case 'web':
      return [
        request.action === 'fetch' ? 'Fetch:' : 'Search the web for:',
        fenced(whole(request.target), 'text'),
      ];
    case 'read':
      return ['Read outside the folder:', fenced(whole(request.path), 'text')];
    case 'consent':
      return [words(approval.summary)];
  }
}

/** A wide gap, or a run of blank lines, would put what lies beyond it off the screen. */
function whole(text: string): string {
  return exact(text)
    .replace(/[ \t]{40,}/g, (gap) => ` <${gap.length} blanks> `)
    .replace(/\n(?:[ \t]*\n){3,}/g, (gap) => `\n<${gap.split('\n').length - 2} blank lines>\n`);
}

/** Vim and Emacs take settings from a file's text, which here is anybody's. */
function withoutEditorSettings(markdown: string): string {
  const lines = markdown.replace(/(local variables):/gi, '$1\\:').split('\n');
  const isAtAnEnd = (index: number): boolean => index < MODELINES || index >= lines.length - MODELINES - 1;
  return lines
    .map((line, index) => (isAtAnEnd(index) ? line.replace(/\b(ex|vim?[<=>]?\d*):/gi, '$1\\:') : line))
    .join('\n');
}

/** A transcript's blocks for changes, checks, reviews and results. */
import { stripVTControlCharacters } from 'node:util';
import { codeSpan, fenced } from '../../protocol/excerpt.ts';
import * as protocol from '../../protocol/index.ts';
import { printable, printableLine } from '../../protocol/plain-text.ts';
import { quoted, words } from './markdown-text.ts';

const FAILURE_LINES = 20;

export function showTurnChanges(entry: protocol.ChangesEntry): string {
  const undo = entry.undone ? '' : ` · ${code(`band.undo "${entry.turnId.slice(0, 8)}"`)}`;
  return [`- ${words(protocol.describeTurnChanges(entry))}${undo}`, ...showFiles(entry.changes)].join('\n');
}

export function showChecksRun(entry: protocol.ChecksEntry): string[] {
  const failed = entry.results.find(({ state }) => state === 'failed' || state === 'timed-out');
  const output = printable(stripVTControlCharacters(failed?.output ?? '')).trimEnd();
  return [
    [`- ${words(protocol.describeChecksRun(entry))}`, ...entry.results.map(showCheck)].join('\n'),
    ...(output ? [quoted(fenced(output.split('\n').slice(-FAILURE_LINES).join('\n'), 'text'))] : []),
  ];
}

export function showReview(entry: protocol.ReviewEntry): string[] {
  return [`- ${words(protocol.describeReview(entry))}`, ...(entry.text.trim() ? [quoted(entry.text)] : [])];
}

/** One block, so that what follows does not join its list. */
export function showResult(result: protocol.ResultEntry): string {
  const { status, caveats, changes, unlanded, checks, suggestedChecks, review } = result;
  const facts = [
    `- Files: ${changes ? protocol.describeChanges(changes) : 'unknown outside git'}`,
    ...(changes ? showFiles(changes) : []),
    ...unlanded.map(
      (work) =>
        `- Not landed: ${words(work.agent.name)}, ${protocol.describeChanges(work.changes)}, in ${code(work.path)}`,
    ),
    `- Checks: ${protocol.describeCheckEvidence(checks)}`,
    ...checks.results.map(showCheck),
    ...suggestedChecks.map((command) => `  - Suggested: ${code(command)}`),
    `- Review: ${words(protocol.describeReviewEvidence(review))}`,
    `- Time: ${protocol.describeDuration(result.milliseconds)}`,
    `- Cost: ${protocol.describeSpending(result.cost)}`,
  ];
  return [
    `## Result: ${protocol.resultTitles[status]}`,
    ...caveats.map((caveat) => `**Note:** ${words(caveat)}`),
    facts.join('\n'),
  ].join('\n\n');
}

function showFiles({ files, fileCount }: protocol.ChangeSummary): string[] {
  return [
    ...files.map((file) => `  - ${code(file.path)} (${words(protocol.describeFileChange(file))})`),
    ...(fileCount > files.length ? [`  - and ${protocol.count(fileCount - files.length)} more`] : []),
  ];
}

function showCheck(result: Omit<protocol.CheckResult, 'output'>): string {
  return `  - ${code(result.command)} ${protocol.describeCheck(result)}`;
}

function code(text: string): string {
  return codeSpan(printableLine(text));
}

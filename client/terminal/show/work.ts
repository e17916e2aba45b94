/** Changes, checks, reviews and results as a person reads them. */
import {
  type ChangesEntry,
  type ChangeSummary,
  type CheckResult,
  type ChecksEntry,
  type Conflict,
  count,
  describeChanges,
  describeCheck,
  describeCheckEvidence,
  describeChecksRun,
  describeDuration,
  describeFileChange,
  describeReview,
  describeReviewEvidence,
  describeSpending,
  describeTurnChanges,
  type ResultEntry,
  resultTitles,
  type ReviewEntry,
  type Room,
} from '../../../server/protocol/index.ts';
import { bold, dim, green, red, yellow } from './style.ts';
import { exact, indented, lastLines, paragraph, printableLine, shortId } from './text.ts';

const FAILURE_LINES = 12;

export function shownState({ state, unverified }: Room): Room['state'] | 'unverified' {
  return state === 'quiet' && unverified !== undefined ? 'unverified' : state;
}

export function showTurnChanges(entry: ChangesEntry): string[] {
  const undo = entry.undone ? '' : ` · band undo ${shortId(entry.turnId)}`;
  return [dim(`  ± ${printableLine(describeTurnChanges(entry))}${undo}`)];
}

export function showChecksRun(entry: ChecksEntry): string[] {
  const mark = { running: '…', passed: green('✓'), failed: red('✗'), stopped: yellow('!') }[entry.state];
  const results = entry.results.flatMap((result) => {
    const hasFailed = result.state === 'failed' || result.state === 'timed-out';
    const output = hasFailed ? lastLines(result.output, FAILURE_LINES) : [];
    return [`      ${showCheck(result)}`, ...output.map((line) => dim(`        ${line}`))];
  });
  return [`  ${mark} ${printableLine(describeChecksRun(entry))}`, ...results];
}

export function showReview(entry: ReviewEntry): string[] {
  const mark = entry.verdict === 'approve' ? green('✓') : yellow('✗');
  const text = entry.text.trim() === '' ? [] : paragraph(entry.text, '      ').map(dim);
  return [`  ${mark} ${printableLine(describeReview(entry))}`, ...text];
}

export function showResult(result: ResultEntry): string[] {
  const { status, changes, checks, review, unlanded, suggestedChecks } = result;
  const colour = status === 'verified' ? green : status === 'unverified' ? red : yellow;
  const files = changes
    ? [describeChanges(changes), ...showFiles(changes).map(dim)]
    : ['unknown outside git'];
  const suggestions = suggestedChecks.map((command) =>
    dim(`try: --check ${printableLine(JSON.stringify(command))}`),
  );
  const rows: [string, string[]][] = [
    ['Files', files],
    [
      'Unlanded',
      unlanded.map((work) =>
        printableLine(`${work.agent.name}: ${describeChanges(work.changes)}, in ${work.path}`),
      ),
    ],
    [
      'Checks',
      [describeCheckEvidence(checks), ...checks.results.map((one) => dim(showCheck(one))), ...suggestions],
    ],
    ['Review', [printableLine(describeReviewEvidence(review))]],
    ['Time', [describeDuration(result.milliseconds)]],
    ['Cost', [describeSpending(result.cost)]],
  ];
  return [
    '',
    bold(colour(resultTitles[status])),
    ...result.caveats.flatMap((caveat) => paragraph(caveat)).map(yellow),
    ...rows.flatMap(([label, lines]) =>
      lines.map((line, index) => `  ${(index ? '' : label).padEnd(10)}${line}`),
    ),
  ];
}

export function showFiles({ files, fileCount }: ChangeSummary): string[] {
  const lines = files.map((file) => printableLine(`${file.path} (${describeFileChange(file)})`));
  return fileCount > files.length ? [...lines, `and ${count(fileCount - files.length)} more`] : lines;
}

export function showConflict({ path, reason, excerpt }: Conflict): string[] {
  const lines = excerpt === '' ? [] : indented(exact(excerpt.replaceAll('\r\n', '\n').trimEnd()), '    ');
  return [`  ${bold(printableLine(path))}: ${printableLine(reason)}`, ...lines];
}

function showCheck(result: Omit<CheckResult, 'output'>): string {
  return printableLine(`${result.command}: ${describeCheck(result)}`);
}

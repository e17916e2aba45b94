/** How every client words changes, checks, reviews, results and budgets. */
import type { BudgetUse } from './budget.ts';
import type { ChangedFile, ChangeSummary } from './changes.ts';
import type { ChangesEntry, ChecksEntry, ResultEntry, ReviewEntry } from './timeline.ts';
import type { CheckResult, Evidence } from './verification.ts';
import { count, describeDuration, dollars } from './wording.ts';

export const resultTitles: Record<ResultEntry['status'], string> = {
  verified: 'Done and verified',
  unchecked: 'Done, but not checked',
  unverified: 'Not done: unverified',
  accepted: 'Accepted by you',
  'no-changes': 'No files changed',
};

/** Such as `3 files, +10 -2`. */
export function describeChanges({ fileCount, added, removed }: ChangeSummary): string {
  const files = `${count(fileCount)} ${fileCount === 1 ? 'file' : 'files'}`;
  return added + removed === 0 ? files : `${files}, +${count(added)} -${count(removed)}`;
}

/** What follows the path, such as `renamed from a.js, +1 -1`. */
export function describeFileChange({ change, from, lines }: ChangedFile): string {
  const kind = change === 'modified' ? [] : [from === undefined ? change : `renamed from ${from}`];
  const size =
    lines === null
      ? ['binary']
      : lines.added + lines.removed > 0
        ? [`+${lines.added} -${lines.removed}`]
        : [];
  return [...kind, ...size].join(', ') || 'mode changed';
}

export function describeTurnChanges({ agent, place, changes, undone }: ChangesEntry): string {
  const summary = describeChanges(changes);
  const what = {
    folder: `${agent.name} changed ${summary}`,
    worktree: `${agent.name} changed ${summary}, in its worktree`,
    landing: `${agent.name}'s work landed: ${summary}`,
  }[place];
  return undone ? `${what} (undone)` : what;
}

export function describeChecksRun({ state, worktreeOf }: ChecksEntry): string {
  const what = { running: 'are running', passed: 'passed', failed: 'failed', stopped: 'were stopped' }[state];
  return `Checks ${what}${worktreeOf ? ` in ${worktreeOf.name}'s worktree` : ''}`;
}

/** What follows the command, such as `failed with exit code 1 in 12 s`. */
export function describeCheck({ state, exitCode, milliseconds }: Omit<CheckResult, 'output'>): string {
  const time = describeDuration(milliseconds);
  if (state === 'passed') return `passed in ${time}`;
  if (state === 'failed') return `failed${exitCode === null ? '' : ` with exit code ${exitCode}`} in ${time}`;
  return state === 'timed-out' ? `ran out of time after ${time}` : state;
}

export function describeReview({ agent, authors, verdict }: ReviewEntry): string {
  const work = authors.length > 0 ? `the work of ${authors.map(({ name }) => name).join(', ')}` : 'the work';
  return `${agent.name} ${verdict === 'approve' ? 'approved' : 'asked for changes to'} ${work}`;
}

/** What follows "Checks" on a result card. */
export function describeCheckEvidence({ state }: Evidence['checks']): string {
  return {
    passed: 'passed',
    failed: 'failed',
    lapsed: 'ran on files that have changed since',
    'not-run': 'not run',
    none: 'none set',
  }[state];
}

/** What follows "Review" on a result card. */
export function describeReviewEvidence({ state, reviewers }: Evidence['review']): string {
  const names = reviewers.join(', ');
  return {
    approved: `approved by ${names}`,
    'changes-requested': `${names} asked for changes`,
    lapsed: `${names} approved files that have changed since`,
    missing: `none from ${names}`,
    none: 'no reviewer',
  }[state];
}

/** Such as `$0.80 of $1.00`, or `$0.80 of $1.00, 12,000 of 50,000 tokens`. A `+` marks a sum that lacks a part. */
export function describeBudget({ limit, spent, unpricedTokens }: BudgetUse): string {
  return [
    ...(limit.usd === undefined
      ? []
      : [`${dollars(spent.usd)}${unpricedTokens ? '+' : ''} of ${dollars(limit.usd)}`]),
    ...(limit.tokens === undefined ? [] : [`${count(spent.tokens)} of ${count(limit.tokens)} tokens`]),
  ].join(', ');
}

/** Whether it is a limit in tokens that must be raised. */
export function isOutOfTokens({ limit, spent }: BudgetUse): boolean {
  return spent.tokens >= (limit.tokens ?? Infinity);
}

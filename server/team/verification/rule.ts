/** The rule itself: when one version of some files counts as done, and what it needs next. It reads nothing. */
import type { Agent, Evidence } from '../../protocol/index.ts';
import type { StoredVerdict } from '../store/request-ledger.ts';
import type { AgentReference } from '../work/workplace.ts';

/** Or Band itself would keep an author and a reviewer who never agree at work for ever. */
export const MOST_ROUNDS = 20;

export interface Facts {
  version: string;
  /** As in the verdicts. */
  place: string;
  isInWorktree: boolean;
  authors: AgentReference[];
  checks: Evidence['checks']['state'];
  /** Those who could be asked for a review: the room's local agents, or nobody where git shows no diff. */
  team: Pick<Agent, 'id' | 'name' | 'role'>[];
  /** All of the request's, oldest first. */
  verdicts: StoredVerdict[];
  hasConflict: boolean;
  isAccepted: boolean;
}

export interface Review {
  state: Evidence['review']['state'];
  /** The verdicts that the state rests on. */
  verdicts: StoredVerdict[];
  /** Whom Band asks. */
  reviewer: AgentReference | undefined;
}

/** `land` runs the checks on the merged files. The last four are for an agent to do. */
export type Need = 'nothing' | 'land' | 'run-checks' | 'resolve' | 'fix' | 'revise' | 'review';

export interface Judgement {
  review: Review;
  /** What stands in the way, apart from landing. */
  lacks: Exclude<Need, 'nothing' | 'land'>[];
  needs: Need;
}

export function judge(facts: Facts): Judgement {
  const review = judgeReview(facts);
  const lacks: Judgement['lacks'] = [];
  if (facts.hasConflict) lacks.push('resolve');
  if (facts.checks === 'failed') lacks.push('fix');
  if (review.state === 'changes-requested') lacks.push('revise');
  // No reviewer's turn is spent on files that may fail their checks.
  if (facts.checks === 'not-run' || facts.checks === 'lapsed') lacks.push('run-checks');
  const isUnreviewed = review.state === 'missing' || review.state === 'lapsed';
  // Files with conflict markers are not yet what would land.
  if (isUnreviewed && !facts.hasConflict) lacks.push('review');

  if (!facts.isInWorktree)
    return { review, lacks, needs: facts.isAccepted ? 'nothing' : (lacks[0] ?? 'nothing') };
  // What failed or clashed before may not once it is merged with what has landed since.
  const mayLand = review.state === 'approved' || review.state === 'none';
  return { review, lacks, needs: mayLand ? 'land' : (lacks[0] ?? 'land') };
}

/** Each reviewer's last word on a version. The same files are the same version in any place. */
function verdictsOn(version: string, verdicts: StoredVerdict[]): StoredVerdict[] {
  const given = verdicts.filter((verdict) => verdict.version === version);
  return [...new Map(given.map((verdict) => [verdict.reviewer.id, verdict])).values()];
}

export function isApproved(version: string, verdicts: StoredVerdict[]): boolean {
  const standing = verdictsOn(version, verdicts);
  return standing.length > 0 && standing.every(({ verdict }) => verdict === 'approve');
}

/** Each version that a reviewer sent back starts a new round, in which work may go back as often as in the first. */
export function roundOf(place: string, verdicts: StoredVerdict[]): number {
  const objections = verdicts.filter((one) => one.place === place && one.verdict === 'request_changes');
  return Math.min(new Set(objections.map(({ version }) => version)).size, MOST_ROUNDS);
}

function judgeReview({ version, place, authors, team, verdicts }: Facts): Review {
  const others = team.filter(({ id }) => !authors.some((author) => author.id === id));
  const reviewer =
    others.find(({ role }) => role === 'architect') ?? others.find(({ role }) => role === 'consultant');
  const standing = verdictsOn(version, verdicts);
  const objections = standing.filter(({ verdict }) => verdict === 'request_changes');
  if (objections.length > 0) return { state: 'changes-requested', verdicts: objections, reviewer };
  if (standing.length > 0) return { state: 'approved', verdicts: standing, reviewer };
  if (!reviewer) return { state: 'none', verdicts: [], reviewer };
  const latest = verdicts.findLast((verdict) => verdict.place === place);
  return latest?.verdict === 'approve'
    ? { state: 'lapsed', verdicts: [latest], reviewer }
    : { state: 'missing', verdicts: [], reviewer };
}

/** What work lacks, in words for the person and in words for a model. */
import { describeCheck, oneLine } from '../../protocol/index.ts';
import { describeRun } from '../checks/describe-run.ts';
import { quote } from '../conversation/prompt.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { Piece } from './pieces.ts';

type Lack = Piece['lacks'][number];

const CONFLICTS_NAMED = 10;
const REVIEW_CHARACTERS = 6000;

export function namesOf(agents: AgentReference[]): string {
  return agents.map(({ name }) => name).join(', ');
}

/** Those who gave the verdict, or the one who owes it. */
export function reviewersOf({ review }: Piece): AgentReference[] {
  if (review.verdicts.length > 0) return review.verdicts.map(({ reviewer }) => reviewer);
  return review.reviewer ? [review.reviewer] : [];
}

/** For the person: a sentence for each thing that the piece lacks. */
export function caveatsOf(piece: Piece): string[] {
  const { lacks, unlanded, hindrance } = piece;
  const sentences = lacks.map((lack) => caveatOf(lack, piece));
  if (hindrance !== undefined && (unlanded || lacks.includes('run-checks'))) sentences.push(hindrance);
  return unlanded ? [[`${unlanded.agent.name}'s work has not landed.`, ...sentences].join(' ')] : sentences;
}

/** For the person, when the work is not done. */
export function describeShortfall(pieces: Piece[], roomId: string): string | undefined {
  const caveats = pieces.filter(({ needs }) => needs !== 'nothing').flatMap(caveatsOf);
  return caveats.length === 0 ? undefined : `${caveats.join(' ')} ${waysOn(roomId)}`;
}

export function describeCutOff(roomId: string): string {
  return `Band was stopped while it checked the work. ${waysOn(roomId)}`;
}

/** For a model: what is wrong, and what `readerId` can do about it. */
export function explain(lack: Lack, piece: Piece, readerId: string): string {
  const { authors, review, run, conflicts, keptAs, unlanded, hindrance } = piece;
  const isAuthor = authors.some(({ id }) => id === readerId);
  const where = unlanded ? ` in ${isAuthor ? 'your' : `${unlanded.agent.name}'s`} worktree` : '';
  switch (lack) {
    case 'resolve':
      return [
        `The work${where} conflicts with the project folder, and has not landed:`,
        ...conflicts.slice(0, CONFLICTS_NAMED).map(({ path, reason }) => `- ${quote(path)}: ${reason}`),
        ...(conflicts.length > CONFLICTS_NAMED ? [`and ${conflicts.length - CONFLICTS_NAMED} more.`] : []),
        `The files${where} now hold both sides. Keep what each side meant, and remove any conflict markers.`,
        ...(keptAs === undefined ? [] : [`The version from before the merge is kept as ${keptAs}.`]),
      ].join('\n');
    case 'fix':
      return `Band ran the room's checks${where}, and they fail:\n${run ? describeRun(run) : ''}`;
    case 'revise':
      return review.verdicts
        .map(({ reviewer, text }) => `${reviewer.name} asked for changes: ${quote(text, REVIEW_CHARACTERS)}`)
        .join('\n');
    case 'run-checks':
      return `The room's checks have not passed on the files${where} as they are now. ${hindrance ?? 'Call run_checks.'}`;
    case 'review': {
      const author = unlanded ? ` with author ${quote(unlanded.agent.name)}` : '';
      const files = unlanded ? ` The files are in ${JSON.stringify(unlanded.place.folder)}.` : '';
      const remedy = isAuthor
        ? `Ask ${review.reviewer?.name} for a review.`
        : `Read them with get_changes, then call review${author}.${files}`;
      const unseen = piece.nested.map(
        (path) => ` No diff shows the edits in the nested repository ${quote(path)}: read its files.`,
      );
      const gap = review.state === 'lapsed' ? 'have changed since they were approved' : 'have no approval';
      return `The changes by ${namesOf(authors)}${where} ${gap}. ${remedy}${unseen.join('')}`;
    }
  }
}

function waysOn(roomId: string): string {
  const id = roomId.slice(0, 8);
  return `Continue (band run --room ${id}), or accept the work as it is (band accept ${id}).`;
}

function caveatOf(lack: Lack, piece: Piece): string {
  const { run, review, conflicts, checks } = piece;
  const reviewers = namesOf(reviewersOf(piece));
  switch (lack) {
    case 'resolve': {
      const more = conflicts.length > 1 ? ` and ${conflicts.length - 1} more` : '';
      return `It conflicts with the folder in ${oneLine(conflicts[0]?.path ?? '', 200)}${more}, which must be settled in its worktree, even to accept it.`;
    }
    case 'fix': {
      const failed = run?.results.find(({ state }) => state !== 'passed');
      return failed
        ? `The check "${oneLine(failed.command, 120)}" ${describeCheck(failed)}.`
        : 'A check failed.';
    }
    case 'revise':
      return `${reviewers} asked for changes, and none were made.`;
    case 'run-checks':
      return checks === 'lapsed'
        ? 'The files have changed since the checks ran.'
        : 'The checks have not run.';
    case 'review':
      return review.state === 'lapsed'
        ? `The files have changed since ${reviewers} approved them.`
        : `${reviewers} has not approved the changes.`;
  }
}

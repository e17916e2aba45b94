/** The result card: how a request stands when its room comes to rest. */
import { createHash, randomUUID } from 'node:crypto';
import {
  errorMessage,
  oneLine,
  summarizeChanges,
  type ChangeSummary,
  type Evidence,
  type ResultEntry,
  type RoomState,
} from '../../protocol/index.ts';
import type { RequestRecord } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { VerificationParts } from './parts.ts';
import type { Piece } from './pieces.ts';
import { caveatsOf, reviewersOf } from './wording.ts';

export interface Ending {
  state: RoomState;
  openTasks: number;
}

type Verdicts = Pick<ResultEntry, 'status' | 'caveats' | 'checks' | 'review'>;

const checksWorstFirst = ['failed', 'not-run', 'lapsed', 'passed', 'none'];
const reviewsWorstFirst = ['changes-requested', 'missing', 'lapsed', 'none', 'approved'];

/** Returns whether it was shown: not for research in a room with no checks, nor twice for the same facts. */
export async function showResult(
  { work, ledger }: VerificationParts,
  request: Pick<RequestRecord, 'startedAt' | 'card'>,
  pieces: Piece[],
  ending: Ending,
): Promise<boolean> {
  const hasChecks = await work.checks.areRequired();
  // An earlier card that spoke of changes must not stay the last word once they are gone.
  if (pieces.length === 0 && request.card === null && !(hasChecks && ending.state === 'quiet')) return false;

  const before = await work.files.baseline('request');
  const verdicts = sumUp(pieces, ending, { hasChecks, isInGit: before !== null });
  for (const name of (await ledger.marks('background')).values())
    verdicts.caveats.push(`${name} left a command running. What it writes from now on is not checked.`);
  // Outside git a version changes with each Continue, which is no news.
  const versions = before === null ? [] : pieces.map(({ version }) => version);
  const facts = [verdicts.status, verdicts.caveats, verdicts.checks, verdicts.review, versions];
  const card = createHash('sha256').update(JSON.stringify(facts)).digest('hex');
  if (card === request.card) return false;

  const id = randomUUID();
  const [changes, unlanded, cost] = await Promise.all([
    before === null ? null : folderChanges(work, id, before, pieces),
    unlandedChanges(pieces),
    work.services.costs.total(work.roomId, request.startedAt),
  ]);
  const suggestions = hasChecks ? [] : (await work.checks.describe()).suggestions;
  const at = Date.now();
  const suggestedChecks = suggestions.map(({ command }) => command);
  const figures = { changes, unlanded, suggestedChecks, cost, milliseconds: at - request.startedAt };
  await work.services.activity.put(work.roomId, { type: 'result', id, at, ...verdicts, ...figures });
  await ledger.update({ card });
  return true;
}

function sumUp(
  pieces: Piece[],
  { state, openTasks }: Ending,
  { hasChecks, isInGit }: { hasChecks: boolean; isInGit: boolean },
): Verdicts {
  const evidence = evidenceOf(pieces, hasChecks);
  if (pieces.length === 0) return { status: 'no-changes', caveats: [], ...evidence };

  const isUnreviewed = evidence.review.state === 'none';
  const caveats = pieces.flatMap(caveatsOf);
  for (const path of pieces.flatMap(({ nested }) => nested))
    caveats.push(
      `The list of files and undo leave out the edits in ${oneLine(path, 200)}, a nested repository.`,
    );
  if (!hasChecks) caveats.push('The room has no checks, so Band ran nothing on these changes.');
  if (!isInGit)
    caveats.push('Git does not follow the folder, so the list of changes and the review are off.');
  else if (isUnreviewed) caveats.push('Nobody reviewed these changes: the room has no reviewer for them.');
  if (state !== 'quiet') caveats.push(`The room ${describeHalt(state)} before the team had finished.`);
  if (openTasks > 0) caveats.push(`${openTasks} ${openTasks === 1 ? 'task is' : 'tasks are'} still open.`);

  const status = (): Verdicts['status'] => {
    if (pieces.some(({ needs }) => needs !== 'nothing')) return 'unverified';
    if (pieces.some(({ isAccepted }) => isAccepted)) return 'accepted';
    if (state !== 'quiet') return 'unverified';
    return hasChecks ? 'verified' : 'unchecked';
  };
  return { status: status(), caveats, ...evidence };
}

function describeHalt(state: RoomState): string {
  return state === 'paused' || state === 'failed' ? state : 'stopped';
}

/** Of several pieces, the card speaks of the worst. */
function evidenceOf(pieces: Piece[], hasChecks: boolean): Evidence {
  const worst = (order: string[], stateOf: (piece: Piece) => string): Piece | undefined =>
    pieces.toSorted((a, b) => order.indexOf(stateOf(a)) - order.indexOf(stateOf(b)))[0];
  const checked = worst(checksWorstFirst, ({ checks }) => checks);
  const reviewed = worst(reviewsWorstFirst, ({ review }) => review.state);
  return {
    checks: {
      state: checked?.checks ?? (hasChecks ? 'not-run' : 'none'),
      results: (checked?.run?.results ?? []).map(({ command, state, exitCode, milliseconds }) => ({
        command,
        state,
        exitCode,
        milliseconds,
      })),
    },
    review: {
      state: reviewed?.review.state ?? 'none',
      reviewers: reviewed ? reviewersOf(reviewed).map(({ name }) => name) : [],
    },
  };
}

/** A repository that git cannot read costs the card its files, and not its verdict. */
async function folderChanges(
  { files, checkpoints, services }: RoomWork,
  resultId: string,
  before: string,
  pieces: Piece[],
): Promise<ChangeSummary | null> {
  // With no piece in the folder, whatever differs there is the person's.
  const after = pieces.some(({ unlanded }) => !unlanded) ? await files.snapshot() : before;
  if (after === null) return null;
  try {
    await checkpoints.keepResult(resultId, { before, after });
    return summarizeChanges(after === before ? [] : await files.workspace.compare(before, after));
  } catch (error) {
    services.log(`A result's files were not listed: ${errorMessage(error)}`);
    return null;
  }
}

function unlandedChanges(pieces: Piece[]): Promise<ResultEntry['unlanded']> {
  return Promise.all(
    pieces
      .flatMap(({ unlanded }) => unlanded ?? [])
      .map(async ({ agent, place, base, tree }) => ({
        agent,
        path: place.folder,
        changes: summarizeChanges(await place.workspace.compare(base, tree)),
      })),
  );
}

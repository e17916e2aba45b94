/** Takes one turn's changes back out of the files as they are now. */
import { describeChanges, Refusal, type ChangesEntry, type Conflict } from '../../protocol/index.ts';
import { isWithin } from '../../storage/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { folderLocks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import { entryOf, refName, type KeptCheckpoint, type Trees } from './checkpoint.ts';
import { findTurn, requireKept } from './find-turn.ts';
import { presentTree, requireGit } from './require-git.ts';
import { runningTurns } from './running-turn.ts';

export interface Undoing {
  turn: ChangesEntry;
  /** With any, nothing was changed. */
  conflicts: Conflict[];
}

const CONFLICT_MARKER = /^\+<{7} /m;

export async function undo(work: RoomWork, turnId: string): Promise<Undoing> {
  await work.checkpoints.recover();
  await requireGit(work.place);
  const { agent, place, landingId } = await requireUndoable(work, turnId);
  const isUnlanded = place === 'worktree' && landingId === null;
  if (isUnlanded && work.turnLocks.isHeld(agent.id)) {
    throw new Refusal(
      'busy',
      `${agent.name} is in a turn, or its work is landing. Nothing was undone. Wait for the end, or stop the room.`,
    );
  }
  const undoing = isUnlanded
    ? await work.turnLocks.hold(agent.id, async () => {
        const turn = await requireUndoable(work, turnId);
        return undoIn(work, turn.landingId === null ? await requireWorktree(work, turn) : work.place, turnId);
      })
    : await undoIn(work, work.place, turnId);
  if (undoing.conflicts.length === 0) await work.verification.afterUndo();
  return undoing;
}

function undoIn(work: RoomWork, place: Workplace, turnId: string): Promise<Undoing> {
  return folderLocks.hold(place.folder, async () => {
    const checkpoint = await requireUndoable(work, turnId);
    refuseWhileWritten(place);
    const conflicts = await revert(place, checkpoint);
    if (conflicts.length === 0) await announce(work, place, checkpoint);
    return { turn: entryOf({ ...checkpoint, undone: conflicts.length === 0 }), conflicts };
  });
}

async function requireUndoable({ services }: RoomWork, turnId: string): Promise<KeptCheckpoint> {
  const checkpoint = requireKept(await findTurn(services.database, turnId));
  if (checkpoint.undone) throw new Refusal('invalid-input', 'That turn is undone already.');
  return checkpoint;
}

/** Reversed anywhere else, the turn would put work there that never landed, or delete what the person has. */
async function requireWorktree(work: RoomWork, { agent, folder }: KeptCheckpoint): Promise<Workplace> {
  const place = await work.worktrees.placeOf(agent.id);
  if (place.worktreeOf && place.folder === folder) return place;
  throw new Refusal(
    'invalid-input',
    `That turn of ${agent.name} never landed in your folder, and its worktree is gone. There is nothing to undo.`,
  );
}

/** Another room can work in the same folder, or in one above or below it. */
function refuseWhileWritten({ folder, worktreeOf }: Workplace): void {
  const overlaps = (other: Workplace): boolean =>
    other.worktreeOf?.id === worktreeOf?.id &&
    (isWithin(folder, other.folder) || isWithin(other.folder, folder));
  const writer = [...runningTurns].find(({ place }) => overlaps(place))?.checkpoint.agent;
  if (!writer) return;
  throw new Refusal(
    'busy',
    `${writer.name} is in a turn in that folder, and may be writing. Nothing was undone. Wait for the turn's end, or interrupt it.`,
  );
}

async function revert(place: Workplace, checkpoint: KeptCheckpoint): Promise<Conflict[]> {
  const { workspace } = place;
  const { roomId, turnId, trees } = checkpoint;
  const present = await presentTree(place);
  const labels = { ours: 'now', theirs: 'before the turn' };
  const merge = await workspace.merge({ base: trees.after, ours: present, theirs: trees.before, labels });
  if (merge.conflicts.length > 0) return merge.conflicts;
  if (checkpoint.place === 'worktree' && !place.worktreeOf) {
    const revived = await revivedConflicts(workspace, { before: present, after: merge.tree });
    if (revived.length > 0) return revived;
  }
  const ref = refName(roomId, turnId, 'before-undo');
  await workspace.keep({ [ref]: present });
  const obstacles = await workspace.apply(present, merge.tree);
  if (obstacles.length > 0) await workspace.drop([ref]);
  return obstacles;
}

/** A turn that settled a conflict in its worktree began with the markers, which must never reach the person's files. */
async function revivedConflicts(workspace: Workspace, { before, after }: Trees): Promise<Conflict[]> {
  const reason =
    'This turn settled a conflict here, whose markers would come back. Undo its landing instead.';
  const conflicts: Conflict[] = [];
  for (const file of await workspace.compare(before, after)) {
    if (!file.lines?.added) continue;
    const { diff } = await workspace.sides(before, after, file);
    if (CONFLICT_MARKER.test(diff)) conflicts.push({ path: file.path, reason, excerpt: '' });
  }
  return conflicts;
}

async function announce(
  work: RoomWork,
  { worktreeOf }: Workplace,
  checkpoint: KeptCheckpoint,
): Promise<void> {
  const { roomId, services, checkpoints, parts } = work;
  const { agent, changes, turnId, place } = checkpoint;
  for (const undone of await checkpoints.records.markUndone(turnId))
    if (undone.state === 'kept') await services.activity.put(roomId, entryOf(undone));

  const what = `${place === 'landing' ? 'the landed work' : 'a turn'} of ${agent.name}${worktreeOf ? ', in its worktree' : ''}`;
  await services.activity.notice(roomId, 'info', `You undid ${what}: ${describeChanges(changes)}.`);
  const paths = changes.files.map(({ path }) => JSON.stringify(path)).join(', ');
  const more = changes.fileCount > changes.files.length ? ' and others' : '';
  const note =
    `The person undid ${what}. Its changes to ${paths}${more} are gone, and later edits were kept. ` +
    'Read those files again before you rely on them, and redo nothing unless you are asked to.';
  // With the hub away, the room's members are not known, and those who have worked in it stand for them.
  const team = await work.localAgents().catch(async () => {
    return (await services.activity.senderIds(roomId)).flatMap((id) => parts.agents.find(id) ?? []);
  });
  for (const { id } of team) await work.tell(id, note, { wakes: false });
}

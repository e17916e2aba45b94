/** Brings a worktree's work into the room's folder: merged in the worktree, checked there, and only then written. */
import type { Conflict } from '../../protocol/index.ts';
import { folderLocks, Locks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import { withWorktree } from './access.ts';
import { recordCutOff } from './cut-off.ts';
import { standingConflicts } from './markers.ts';
import { leaveOutIgnored } from './newly-ignored.ts';
import type { Worktree } from './worktree.ts';

export type Landing =
  /** The room's folder went from `before` to `after`, and the checkpoint is recorded. They are equal if it had the work already. */
  | { outcome: 'landed'; before: string; after: string }
  /**
   * The folder is untouched. The worktree holds the merge with its markers, or still holds earlier ones.
   * After a new merge, `keptAs` is the ref of the author's files from before it.
   */
  | { outcome: 'conflict'; conflicts: Conflict[]; keptAs?: string }
  /** The folder is untouched. The worktree holds the merged files, which `check` refused. */
  | { outcome: 'refused' }
  /** The folder is untouched: the worktree is not at `tree` or has no work, or either would not hold still. */
  | { outcome: 'skipped'; reason: string };

export interface LandingRequest {
  agentId: string;
  /** The work that was judged. */
  tree: string;
  /** Called with the merged files in the agent's worktree, and the folder's tree to be. The person's override has none. */
  check?: (merged: Workplace, after: string) => Promise<boolean>;
  stopping: AbortSignal;
}

interface Merged {
  place: Workplace;
  /** The room's folder, now and once the work is in it. */
  before: string;
  after: string;
}

/** The folder changed after the merge. `tree` is the worktree's, for the next one. */
interface Overtaken {
  outcome: 'overtaken';
  tree: string;
}

const MOST_MERGES = 3;

/** By the room's folder. Unlike `folderLocks`, it is held while the checks run. */
const landings = new Locks();

/** For the holder of the agent's turn lock. */
export function landWork(work: RoomWork, request: LandingRequest): Promise<Landing> {
  const { agentId, check, stopping } = request;
  const land = async (): Promise<Landing> => {
    let { tree } = request;
    for (let count = 0; count < MOST_MERGES; count++) {
      stopping.throwIfAborted();
      const merged = await withWorktree(work, agentId, async (worktree) => {
        await recordCutOff(work, worktree);
        return merge(work, worktree, tree);
      });
      if (!merged || 'outcome' in merged) return merged ?? skipped('It has no worktree.');
      if (check && !(await check(merged.place, merged.after))) return { outcome: 'refused' };
      stopping.throwIfAborted();
      const landing = await withWorktree(work, agentId, (worktree) => write(work, worktree, merged));
      if (landing?.outcome !== 'overtaken') return landing ?? skipped('It has no worktree.');
      ({ tree } = landing);
    }
    return skipped(`The folder changed during each of ${MOST_MERGES} runs of the checks.`);
  };
  return landings.hold(work.folder, land, stopping);
}

async function merge(work: RoomWork, worktree: Worktree, judged: string): Promise<Merged | Landing> {
  const [trees, contents] = await Promise.all([worktree.trees(), worktree.read()]);
  if (!contents.hasWork) return skipped('It has no work to land.');
  if ((await trees.partOf(contents.whole)) !== judged) return skipped('Its files have changed since.');
  const standing = await standingConflicts(worktree, contents);
  if (standing.length > 0) return { outcome: 'conflict', conflicts: standing };

  const { before, after: merged, conflicts, keptAs } = await worktree.takeOver(contents);
  const present = await trees.partOf((await worktree.read()).own);
  const after = await leaveOutIgnored(work, worktree, { judged, before, merged, present });
  if (conflicts.length > 0) return { outcome: 'conflict', conflicts, keptAs };
  if (present !== after) return skipped('Its files changed while they were merged.');
  return { place: worktree.place, before, after };
}

async function write(
  work: RoomWork,
  worktree: Worktree,
  { before, after }: Merged,
): Promise<Landing | Overtaken> {
  const { workspace } = work.files;
  const [trees, { whole, own }] = await Promise.all([worktree.trees(), worktree.read()]);
  if ((await trees.partOf(own)) !== after) return skipped('Its files changed while the checks ran.');
  const landing = await folderLocks.hold(work.folder, async (): Promise<Landing | undefined> => {
    if ((await workspace.snapshot()) !== before) return undefined;
    if (before === after) return { outcome: 'landed', before, after };
    // A server that is killed from here on leaves the work in the worktree, and the next merge finds it half or all there.
    await worktree.noteLanding({ before, after });
    const conflicts = await workspace.apply(before, after);
    if (conflicts.length === 0)
      await work.checkpoints.recordLanding(worktree.record.agent, { before, after });
    await worktree.noteLanding(undefined);
    if (conflicts.length === 0) return { outcome: 'landed', before, after };
    return (await workspace.snapshot()) === before ? { outcome: 'conflict', conflicts } : undefined;
  });
  if (landing?.outcome === 'landed') await worktree.noteLanded(after);
  return landing ?? { outcome: 'overtaken', tree: await trees.partOf(whole) };
}

function skipped(reason: string): Landing {
  return { outcome: 'skipped', reason };
}

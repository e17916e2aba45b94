/** Picks up after a server that was killed while it wrote a landing into the room's folder. */
import type { Workspace } from '../../workspace/workspace.ts';
import type { Trees } from '../changes/checkpoint.ts';
import { folderLocks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Worktree } from './worktree.ts';

/** What had arrived becomes a landing of its own, or nobody could see or undo it. The next merge brings the rest. */
export async function recordCutOff(work: RoomWork, worktree: Worktree): Promise<void> {
  const { landing } = worktree.state;
  if (!landing) return;
  const { workspace } = work.files;
  await folderLocks.hold(work.folder, async () => {
    await finishReplacing(workspace, landing);
    const after = await workspace.snapshot();
    if (after === null) return;
    const before = await (await worktree.trees()).carry(after, { from: landing.after, to: landing.before });
    if (before !== after) await work.checkpoints.recordLanding(worktree.record.agent, { before, after });
  });
  await worktree.noteLanding(undefined);
}

/** A file is moved aside just before its new version arrives, so one may be missing that nobody has deleted. */
async function finishReplacing(workspace: Workspace, { before, after }: Trees): Promise<void> {
  const [present, files] = await Promise.all([workspace.snapshot(), workspace.compare(before, after)]);
  if (present === null) return;
  const replaced = files.filter(({ change }) => change === 'modified').map(({ path }) => path);
  const entries = await workspace.entries(present, replaced);
  const missing = replaced.filter((path) => !entries.get(path));
  if (missing.length === 1) await workspace.apply(present, await workspace.overlay(present, after, missing));
}

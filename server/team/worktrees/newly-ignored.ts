/** Notices the agent's new files that a merge has made git ignore, which would otherwise drop out of its work unseen. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { RoomWork } from '../work/room-work.ts';
import { describeIgnored } from './wording.ts';
import type { Worktree } from './worktree.ts';

/** Trees of the room's folder. */
interface Merge {
  /** The worktree and the folder before it. */
  judged: string;
  before: string;
  /** Its result, and what git sees of that in the worktree. */
  merged: string;
  present: string;
}

/** Returns `merged` without them. They may as well be build output as work, so the person and the agent are told. */
export async function leaveOutIgnored(
  work: RoomWork,
  worktree: Worktree,
  { judged, before, merged, present }: Merge,
): Promise<string> {
  if (merged === present) return merged;
  const { record } = worktree;
  const trees = await worktree.trees();
  const [unseen, gone] = await Promise.all([trees.missing(merged, present), trees.missing(judged, present)]);
  const wasSeen = new Set(gone);
  const paths = unseen.filter((path) => wasSeen.has(path) && existsSync(join(record.folder, path)));
  if (paths.length === 0) return merged;
  const text = describeIgnored(record, paths);
  await work.callPerson(text);
  await work.tell(record.agent.id, `The person was told: ${text} Do not copy them yourself.`, {
    wakes: false,
  });
  return trees.workspace.overlay(merged, before, paths);
}

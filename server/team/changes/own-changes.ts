/** Narrows the difference between two snapshots to what one turn is answerable for. */
import { lstat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { ChangedFile } from '../../protocol/index.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { RoomFiles } from '../room-files.ts';
import { pathsOf, type OpenCheckpoint, type Trees } from './checkpoint.ts';

export interface OwnChanges {
  /** They differ in `files` alone. */
  trees: Trees;
  files: ChangedFile[];
}

/** `select` picks the files that the turn can have written. */
export async function findOwnChanges(
  roomFiles: RoomFiles,
  turn: Pick<OpenCheckpoint, 'folder' | 'at'>,
  snapshots: Trees,
  select: (files: ChangedFile[]) => ChangedFile[],
): Promise<OwnChanges> {
  if (snapshots.before === snapshots.after) return { trees: snapshots, files: [] };
  const { workspace } = roomFiles;
  const [before, after] = await Promise.all([
    roomFiles.versionOfTree(snapshots.before),
    roomFiles.versionOfTree(snapshots.after),
  ]);
  const all = await workspace.compare(before, after);
  const files = select(await withoutIgnoreEffects(all, turn));
  const isAll = files.length === all.length;
  const ownBefore = isAll ? before : await workspace.overlay(after, before, files.flatMap(pathsOf));
  return { trees: { before: ownBefore, after }, files };
}

/** `tree` with a change made to it as well. Where the two clash, `keep` says which tree decides. */
export async function withChange(
  workspace: Workspace,
  tree: string,
  change: Trees,
  keep: string,
): Promise<string> {
  if (tree === change.before) return change.after;
  const labels = { ours: 'ours', theirs: 'theirs' };
  const merge = await workspace.merge({ base: change.before, ours: tree, theirs: change.after, labels });
  const clashing = merge.conflicts.map(({ path }) => path);
  return clashing.length === 0 ? merge.tree : workspace.overlay(merge.tree, keep, clashing);
}

/** A changed .gitignore makes files that nobody touched enter and leave a snapshot, such as the person's `.env`. */
async function withoutIgnoreEffects(
  files: ChangedFile[],
  { folder, at }: Pick<OpenCheckpoint, 'folder' | 'at'>,
): Promise<ChangedFile[]> {
  if (!files.flatMap(pathsOf).some((path) => posix.basename(path) === '.gitignore')) return files;
  const isEffect = async ({ path, change }: ChangedFile): Promise<boolean> => {
    if (change !== 'added' && change !== 'deleted') return false;
    const file = await lstat(join(folder, path)).catch(() => undefined);
    if (!file || file.isDirectory()) return false;
    return change === 'deleted' || (file.birthtimeMs || file.ctimeMs) < at;
  };
  const effects = await Promise.all(files.map(isEffect));
  return files.filter((_, index) => !effects[index]);
}

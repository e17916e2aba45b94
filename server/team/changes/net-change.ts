/** What several turns changed in all, whatever others did between them. */
import type { Workspace } from '../../workspace/workspace.ts';
import { pathsOf, type KeptCheckpoint, type Trees } from './checkpoint.ts';
import { withChange } from './own-changes.ts';

/**
 * `after` has each file as the last of these turns left it, and `before` is that with the turns taken back, newest
 * first. So a teammate's lines are on both sides, unless a later one of the turns rewrote them.
 */
export async function netChange(workspace: Workspace, turns: KeptCheckpoint[]): Promise<Trees | undefined> {
  const [newest, ...earlier] = turns.toReversed();
  if (!newest) return undefined;
  let { before, after } = newest.trees;
  const seen = new Set(await changedPaths(workspace, newest));
  for (const turn of earlier) {
    const { trees } = turn;
    const unseen = (await changedPaths(workspace, turn)).filter((path) => !seen.has(path));
    for (const path of unseen) seen.add(path);
    if (unseen.length > 0 && before !== trees.after) {
      [before, after] = await Promise.all([
        workspace.overlay(before, trees.after, unseen),
        workspace.overlay(after, trees.after, unseen),
      ]);
    }
    before = await withChange(workspace, before, { before: trees.after, after: trees.before }, trees.before);
  }
  return { before, after };
}

export async function changedPaths(
  workspace: Workspace,
  { changes, trees }: KeptCheckpoint,
): Promise<string[]> {
  const isWhole = changes.files.length === changes.fileCount;
  return (isWhole ? changes.files : await workspace.compare(trees.before, trees.after)).flatMap(pathsOf);
}

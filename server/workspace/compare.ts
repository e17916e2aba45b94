/** Lists the files that differ between two trees, with their line counts. */
import type { ChangedFile } from '../protocol/changes.ts';
import { textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { onlyPath } from './repository.ts';
import { RAW_DIFF, parseDifferences, readObjects } from './trees.ts';

export async function compareTrees(
  store: ObjectStore,
  before: string,
  after: string,
  scope = '.',
): Promise<ChangedFile[]> {
  const words = [...RAW_DIFF, '--numstat', '--find-renames', before, after, ...onlyPath(scope)];
  const { differences, rest: counts } = parseDifferences(await readObjects(store, words));
  let next = 0;
  return differences.map((difference): ChangedFile => {
    const [added, removed] = (counts[next++] ?? '').split('\t');
    const lines = added === '-' ? null : { added: Number(added), removed: Number(removed) };
    const path = textOf(difference.name);
    if (difference.oldName !== difference.name) {
      // Its two names come again.
      next += 2;
      return { path, change: 'renamed', from: textOf(difference.oldName), lines };
    }
    if (!difference.before) return { path, change: 'added', lines };
    return { path, change: difference.after ? 'modified' : 'deleted', lines };
  });
}

/** Deletes a room's stale private objects. The repository's own are never touched. */
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { statsAt } from './disk.ts';
import { type ObjectStore, SCRATCH_PREFIX } from './object-store.ts';
import { requireIds } from './trees.ts';

/** No command runs this long, so an older scratch folder was left by a crash. */
const SCRATCH_LIFE_MS = 24 * 60 * 60 * 1000;

export function pruneObjects(store: ObjectStore, olderThan: number, spared: string[]): Promise<void> {
  return store.exclusively(async () => {
    requireIds(spared);
    for (const tree of spared) await store.markInUse(tree);
    // They may name objects that are about to go. The next snapshot makes its own again.
    await rm(store.indexesFolder, { recursive: true, force: true, maxRetries: 3 });
    // git spares whatever a newer object needs.
    await store.listing([
      'prune',
      `--expire=${new Date(Math.min(olderThan, Date.now() - 2000)).toISOString()}`,
    ]);
    for (const name of await readdir(store.folder)) {
      const scratch = path.join(store.folder, name);
      const stats = name.startsWith(SCRATCH_PREFIX) ? await statsAt(scratch) : undefined;
      if (stats && stats.mtimeMs < Date.now() - SCRATCH_LIFE_MS)
        await rm(scratch, { recursive: true, force: true });
    }
  });
}

/** Writes the difference between two trees into the folder, whole or not at all. */
import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Conflict } from '../protocol/changes.ts';
import { errorMessage } from '../protocol/index.ts';
import { CHANGED_MEANWHILE, type Plan, planApply } from './apply-plan.ts';
import { FileMoves, Overtaken } from './file-moves.ts';
import { fetchLocally, pointerAt } from './large-files.ts';
import { type Name, parentsOf, placeOf, textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { EXECUTABLE, checkOut, diffTrees, isFile } from './trees.ts';

const NO_LARGE_FILE =
  'This file is in Git LFS, and its content is not on this machine. Run `git lfs fetch`, and try again.';

export function applyTrees(store: ObjectStore, from: string, to: string): Promise<Conflict[]> {
  return store.exclusively(async () => {
    const plan = await planApply(store, await diffTrees(store, from, to));
    if (plan.conflicts.length > 0 || plan.leaving.size + plan.arriving.size === 0) return plan.conflicts;
    return carryOut(store, plan);
  });
}

async function carryOut(store: ObjectStore, plan: Plan): Promise<Conflict[]> {
  const { folder } = store.repository;
  const aside = await mkdtemp(path.join(folder, '.band-apply-'));
  const moves = new FileMoves(folder, aside);
  let holdsOriginals = false;
  try {
    await writeFile(path.join(aside, '.gitignore'), '*\n');
    const { files, conflicts } = await prepare(store, plan, aside);
    if (conflicts.length === 0) await move(moves, plan, files);
    return conflicts;
  } catch (error) {
    holdsOriginals = !(await moves.takeBack());
    if (!holdsOriginals && error instanceof Overtaken) {
      return [{ path: textOf(error.file), reason: CHANGED_MEANWHILE, excerpt: '' }];
    }
    const state = holdsOriginals
      ? `The files that could not be put back are in ${aside}.`
      : 'No file was changed.';
    throw new Error(`The files could not be written: ${errorMessage(error).replace(/\.$/, '')}. ${state}`, {
      cause: error,
    });
  } finally {
    // A leftover is ignored by git, and must not make finished work look failed.
    if (!holdsOriginals)
      await rm(aside, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

/** Writes every new file in full before the first is moved, so that a full disk changes nothing. */
async function prepare(
  store: ObjectStore,
  { arriving, leaving }: Plan,
  aside: string,
): Promise<{ files: Map<Name, string>; conflicts: Conflict[] }> {
  const { repository } = store;
  const written = await checkOut(store, [...arriving.values()], aside);
  const files = new Map<Name, string>();
  const conflicts: Conflict[] = [];
  for (const [name, entry] of arriving) {
    const file = written[files.size] ?? '';
    files.set(name, file);
    if (!isFile(entry)) continue;
    const replaced = leaving.get(name);
    const target = await pointerAt(file);
    if (target && !(await fetchLocally(repository, target, file))) {
      const needsContent = replaced
        ? !(await pointerAt(placeOf(repository.folder, name)))
        : repository.filters.includes('lfs');
      if (needsContent) conflicts.push({ path: textOf(name), reason: NO_LARGE_FILE, excerpt: '' });
    }
    if (!replaced?.isFile()) continue;
    const { mode } = replaced;
    await chmod(file, repository.hasFileModes ? permissions(mode, entry.mode === EXECUTABLE) : mode);
  }
  return { files, conflicts };
}

/** git knows only the executable bit. A private file stays private. */
function permissions(mode: number, isExecutable: boolean): number {
  if (((mode & 0o100) !== 0) === isExecutable) return mode;
  return isExecutable ? mode | 0o100 | ((mode & 0o044) >> 2) : mode & ~0o111;
}

async function move(moves: FileMoves, { leaving, vacated }: Plan, files: Map<Name, string>): Promise<void> {
  const deleted = [...leaving].filter(([name]) => !files.has(name));
  for (const [name, stats] of deleted) await moves.remove(name, stats);

  // A folder that gets a new file stays, since a terminal or a watcher may be in it.
  const needed = new Set([...files.keys()].flatMap(parentsOf));
  const emptied = new Set([...vacated, ...deleted.flatMap(([name]) => parentsOf(name))]);
  for (const name of [...emptied].sort().reverse()) if (!needed.has(name)) await moves.removeIfEmpty(name);

  for (const [name, file] of files) {
    const replaced = leaving.get(name);
    if (replaced) await moves.remove(name, replaced);
    await moves.add(name, file);
  }
}

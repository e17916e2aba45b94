/** Tells a file that a tree lacks because it was deleted from one that it lacks because it is ignored. */
import { copyFile, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { Disk } from './disk.ts';
import { gitFailure } from './git.ts';
import { type Name, joinRecords, nameOf, parentsOf, placeOf, splitRecords } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Difference, checkOut, isFile } from './trees.ts';

/** The deleted names that the rules will ignore once the differences are applied, and that no commit would give back. */
export async function ignoredAfterwards(store: ObjectStore, differences: Difference[]): Promise<Set<Name>> {
  const { git, root, folder, prefix } = store.repository;
  const start = nameOf(prefix);
  const deleted = differences.flatMap(({ name, after }) => (after ? [] : start + name));
  if (deleted.length === 0) return new Set();

  const ignored = await store.withScratch(async (scratch) => {
    const rules = path.join(scratch, 'rules');
    await mkdir(rules);
    const changed = new Map(differences.map(({ name, after }) => [start + name, after]));
    const disk = new Disk(root);
    for (const parent of new Set(['', ...deleted.flatMap(parentsOf).map((name) => `${name}/`)])) {
      const name = `${parent}.gitignore`;
      const entry = changed.get(name);
      let source: Buffer | string | undefined;
      if (entry && isFile(entry))
        [source] = await checkOut(store, [entry], await mkdtemp(path.join(scratch, 'new-')));
      else if (!changed.has(name) && (await disk.look(name))?.isFile()) source = placeOf(root, name);
      if (!source) continue;
      await mkdir(placeOf(rules, parent), { recursive: true });
      await copyFile(source, placeOf(rules, name));
    }
    const words = ['check-ignore', '--no-index', '-z', '--stdin'];
    const variables = { GIT_DIR: store.repository.gitFolder, GIT_WORK_TREE: rules };
    // The dot keeps a name that starts with a colon from being read as a pattern.
    const input = joinRecords(deleted.map((name) => `./${name}`));
    const result = await git.run(rules, words, { variables, input, maxBytes: input.length });
    if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(words, result);
    return splitRecords(result.output.toString('latin1')).map((name) => name.slice(`./${start}`.length));
  });
  if (ignored.length === 0) return new Set();

  // It fails where there is no commit yet.
  const listing = await git.listing(folder, ['ls-tree', '-r', '-z', '--name-only', 'HEAD']).catch(() => '');
  const committed = new Set(splitRecords(listing));
  return new Set(ignored.filter((name) => !committed.has(name)));
}

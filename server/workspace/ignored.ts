/** Tells a file that a tree lacks because it was deleted from one that it lacks because it is ignored. */
import { copyFile, mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import { Disk } from './disk.ts';
import { gitFailure } from './git.ts';
import { type Name, joinRecords, nameOf, parentsOf, placeOf, splitRecords } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Difference, type Edits, checkOut, isFile } from './trees.ts';

/**
 * The deleted names that the rules ignore once the differences are applied. Of those, only a file that was committed
 * in spite of the rules is known to be truly deleted.
 */
export async function onlyIgnored(store: ObjectStore, differences: Difference[]): Promise<Set<Name>> {
  const { git, folder, prefix } = store.repository;
  const start = nameOf(prefix);
  const edits: Edits = new Map(differences.map(({ name, after }) => [start + name, after]));
  const deleted = [...edits.keys()].filter((name) => !edits.get(name));
  const ignored = await ignoredAmong(store, deleted, edits);
  if (ignored.length === 0) return new Set();

  const ignoredAlready = new Set(await ignoredAmong(store, ignored, new Map()));
  const words = ['ls-tree', '-r', '-z', '--name-only', '--full-name', 'HEAD'];
  // It fails where there is no commit yet.
  const committed = new Set(splitRecords(await git.listing(folder, words).catch(() => '')));
  const spared = ignored.filter((name) => !(ignoredAlready.has(name) && committed.has(name)));
  return new Set(spared.map((name) => name.slice(start.length)));
}

/** Asks git in a folder that holds only the `.gitignore` files, as the edits leave them. Names start at the root. */
async function ignoredAmong(store: ObjectStore, names: Name[], edits: Edits): Promise<Name[]> {
  if (names.length === 0) return [];
  const { git, root, gitFolder } = store.repository;
  return store.withScratch(async (scratch) => {
    const rules = path.join(scratch, 'rules');
    await mkdir(rules);
    const disk = new Disk(root);
    for (const parent of new Set(['', ...names.flatMap(parentsOf).map((name) => `${name}/`)])) {
      const name = `${parent}.gitignore`;
      const entry = edits.get(name);
      let source: Buffer | string | undefined;
      if (entry && isFile(entry)) [source] = await checkOut(store, [entry], await mkdtemp(`${rules}-`));
      else if (!edits.has(name) && (await disk.look(name))?.isFile()) source = placeOf(root, name);
      if (!source) continue;
      await mkdir(placeOf(rules, parent), { recursive: true });
      await copyFile(source, placeOf(rules, name));
    }
    const words = ['check-ignore', '--no-index', '-z', '--stdin'];
    const variables = { GIT_DIR: gitFolder, GIT_WORK_TREE: rules };
    // The dot keeps a name that starts with a colon from being read as a pattern.
    const input = joinRecords(names.map((name) => `./${name}`));
    const result = await git.run(rules, words, { variables, input, maxBytes: input.length });
    if (result.exitCode !== 0 && result.exitCode !== 1) throw gitFailure(words, result);
    return splitRecords(result.output.toString('latin1')).map((name) => name.slice('./'.length));
  });
}

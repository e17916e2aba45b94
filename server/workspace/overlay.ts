/** Takes chosen paths of one tree from another. */
import { nameOf, parentsOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Edits, diffTrees, editTree, listTree } from './trees.ts';

/** With no `source`, the paths are only taken out. */
export async function overlayPaths(
  store: ObjectStore,
  base: string,
  source: string | undefined,
  givenPaths: string[],
): Promise<string> {
  const paths = givenPaths.map(treePath);
  if (paths.length === 0) return base;
  const chosen = new Set(paths.map(nameOf));
  const edits: Edits = new Map();
  for (const [name, entry] of await candidates(store, base, source, paths)) {
    if (chosen.has(name) || parentsOf(name).some((parent) => chosen.has(parent))) edits.set(name, entry);
  }
  return editTree(store, base, edits);
}

/** A path as trees have it. */
export function treePath(given: string): string {
  const parts = given.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.length === 0 || parts.includes('..') || given.startsWith('/') || given.includes('\0')) {
    throw new Error(`"${given}" is not a path inside the room's folder. Give one such as src/main.ts.`);
  }
  return parts.join('/');
}

/** Windows allows a command 32,767 characters. */
const MAX_PATH_CHARACTERS = 16_000;

async function candidates(
  store: ObjectStore,
  base: string,
  source: string | undefined,
  paths: string[],
): Promise<Edits> {
  if (source !== undefined) {
    return new Map((await diffTrees(store, base, source)).map(({ name, after }) => [name, after]));
  }
  const limits = paths.map((each) => `:(literal)${each}`);
  const listed = await listTree(
    store,
    base,
    limits.join(' ').length > MAX_PATH_CHARACTERS ? [] : ['--', ...limits],
  );
  return new Map([...listed.keys()].map((name) => [name, undefined]));
}

/** Reads and replaces single files of a tree by their identity, without their content. */
import { nameOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { type Entry, editTree, listTree } from './trees.ts';

/** Null where a tree has no such file. */
export type EntriesByPath = Map<string, Entry | null>;

export async function readEntries(store: ObjectStore, tree: string, paths: string[]): Promise<EntriesByPath> {
  const all = await listTree(store, tree, []);
  return new Map(paths.map((path) => [path, all.get(nameOf(path)) ?? null]));
}

export function replaceEntries(store: ObjectStore, tree: string, entries: EntriesByPath): Promise<string> {
  return editTree(store, tree, new Map([...entries].map(([path, one]) => [nameOf(path), one ?? undefined])));
}

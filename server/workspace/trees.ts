/** Reads, compares and edits git trees. */
import path from 'node:path';
import { type Name, bytesOf, joinRecords, splitRecords } from './names.ts';
import type { ObjectStore } from './object-store.ts';

export const PLAIN_FILE = '100644';
export const EXECUTABLE = '100755';
export const LINK = '120000';
/** A submodule, or another nested repository. */
export const GITLINK = '160000';

export interface Entry {
  mode: string;
  id: string;
}

export interface Difference {
  name: Name;
  /** Differs from `name` only for a renamed file. */
  oldName: Name;
  before: Entry | undefined;
  after: Entry | undefined;
}

/** The new entry of each name, or undefined to delete it. */
export type Edits = Map<Name, Entry | undefined>;

/** Otherwise `.gitmodules` could hide a submodule's move. */
export const RAW_DIFF = ['diff-tree', '-r', '-z', '--raw', '--ignore-submodules=none'];

export function sameEntry(one: Entry | undefined, other: Entry | undefined): boolean {
  return one?.mode === other?.mode && one?.id === other?.id;
}

export function isFile({ mode }: Entry): boolean {
  return mode === PLAIN_FILE || mode === EXECUTABLE;
}

export function requireIds(trees: string[]): void {
  const wrong = trees.find((tree) => !/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(tree));
  if (wrong !== undefined) throw new Error(`"${wrong}" is not the id of a snapshot.`);
}

export async function requireTrees(store: ObjectStore, trees: string[]): Promise<void> {
  if (trees.length === 0) return;
  requireIds(trees);
  const sizes = await objectSizes(
    store,
    trees.map((tree) => `${tree}^{tree}`),
  );
  if (sizes.includes(undefined)) throw snapshotGone();
}

export function snapshotGone(): Error {
  return new Error(
    'The snapshot to compare with is gone, in whole or in part: it was pruned, or git collected it as garbage. Use the history in git, or read the files directly.',
  );
}

/** Undefined for an object that is missing. */
export async function objectSizes(store: ObjectStore, ids: string[]): Promise<(number | undefined)[]> {
  const input = ids.map((id) => `${id}\n`).join('');
  const listing = await store.listing(['cat-file', '--buffer', '--batch-check=%(objectsize)'], { input });
  return listing.split('\n', ids.length).map((line) => (/^\d+$/.test(line) ? Number(line) : undefined));
}

/** For a command that reads a snapshot's objects. */
export async function readObjects(store: ObjectStore, words: string[]): Promise<string> {
  return store.listing(words).catch(explainMissing);
}

export function explainMissing(error: unknown): never {
  const missing =
    /unable to read|could not read|bad (tree )?object|bad file|missing blob|not a (tree|valid) object/i;
  throw error instanceof Error && missing.test(error.message) ? snapshotGone() : error;
}

export async function readBlob(store: ObjectStore, id: string): Promise<Buffer> {
  return bytesOf(await readObjects(store, ['cat-file', 'blob', id]));
}

/** `words` are options of `ls-tree`, or `--` and paths. */
export async function listTree(store: ObjectStore, tree: string, words: string[]): Promise<Map<Name, Entry>> {
  const listing = await readObjects(store, ['ls-tree', '-r', '-z', tree, ...words]);
  return new Map(
    splitRecords(listing).map((record) => {
      const tab = record.indexOf('\t');
      const [mode = '', , id = ''] = record.slice(0, tab).split(' ');
      return [record.slice(tab + 1), { mode, id }];
    }),
  );
}

export async function diffTrees(
  store: ObjectStore,
  before: string,
  after: string,
  options = ['--no-renames'],
): Promise<Difference[]> {
  return parseDifferences(await readObjects(store, [...RAW_DIFF, ...options, before, after])).differences;
}

/** Each difference is `:mode mode id id status`, then one name, or two for a rename. `rest` is what follows them. */
export function parseDifferences(listing: string): { differences: Difference[]; rest: string[] } {
  const records = splitRecords(listing);
  const differences: Difference[] = [];
  const entry = (mode = '', id = ''): Entry | undefined => (Number(mode) === 0 ? undefined : { mode, id });
  let next = 0;
  while (records[next]?.startsWith(':')) {
    const [oldMode, mode, oldId, id, status] = (records[next++] ?? '').slice(1).split(' ');
    const oldName = records[next++] ?? '';
    const name = status?.startsWith('R') ? (records[next++] ?? '') : oldName;
    differences.push({ name, oldName, before: entry(oldMode, oldId), after: entry(mode, id) });
  }
  return { differences, rest: records.slice(next) };
}

export async function editTree(store: ObjectStore, tree: string, edits: Edits): Promise<string> {
  if (edits.size === 0) return tree;
  return store.withScratch(async (scratch) => {
    const indexFile = path.join(scratch, 'index');
    await store
      .listing(['read-tree', tree], { variables: { GIT_INDEX_FILE: indexFile } })
      .catch(explainMissing);
    await editIndex(store, indexFile, edits);
    return store.writeTree(indexFile);
  });
}

export async function editIndex(store: ObjectStore, indexFile: string, edits: Edits): Promise<void> {
  if (edits.size === 0) return;
  const input = indexRecords(store, edits);
  await store.listing(['update-index', '-z', '--index-info'], {
    input,
    variables: { GIT_INDEX_FILE: indexFile },
  });
}

/** Input for `update-index --index-info`. Deletions come first, since a file may take a folder's place. */
export function indexRecords({ repository }: ObjectStore, edits: Edits): Buffer {
  const noId = '0'.repeat(repository.objectFormat === 'sha1' ? 40 : 64);
  const all = [...edits];
  return joinRecords([
    // From the end, which spares git moving all later entries each time.
    ...all.flatMap(([name, entry]) => (entry ? [] : `0 ${noId}\t${name}`)).reverse(),
    ...all.flatMap(([name, entry]) => (entry ? `${entry.mode} ${entry.id}\t${name}` : [])),
  ]);
}

/** Writes the entries into a folder as files named 0, 1 and so on, and answers with their paths. */
export async function checkOut(store: ObjectStore, entries: Entry[], folder: string): Promise<string[]> {
  if (entries.length === 0) return [];
  await store.withScratch(async (scratch) => {
    const indexFile = path.join(scratch, 'index');
    await editIndex(store, indexFile, new Map(entries.map((entry, number) => [String(number), entry])));
    const words = ['checkout-index', '--all', `--prefix=${folder.split(path.sep).join('/')}/`];
    await store.listing(words, { variables: { GIT_INDEX_FILE: indexFile } }).catch(explainMissing);
  });
  return [...entries.keys()].map((number) => path.join(folder, String(number)));
}

/** The lasting index behind a folder's snapshots. It starts as the person's, so that git need not read every file. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { copyFile, mkdir, rename, rm, utimes } from 'node:fs/promises';
import path from 'node:path';
import { statsAt } from './disk.ts';
import { type Name, joinRecords, nameOf, splitRecords } from './names.ts';
import { type ObjectStore, PLAIN_INDEX } from './object-store.ts';
import { type Edits, indexRecords, objectSizes } from './trees.ts';

/** `tag mode id stage<tab>name`, then lines that end with the size of the file when git last read it. */
const DEBUG_RECORD = /(\S) \d+ (\w+) (\d)\t([^\0]+)\0(?: {2}.*\n)*? {2}size: (\d+).*\n/gy;

export function indexFolderOf({ indexesFolder, repository }: ObjectStore): string {
  return path.join(indexesFolder, digest(repository.folder));
}

export async function privateIndex(store: ObjectStore): Promise<string> {
  const { objectsFolder, prefix, objectFormat } = store.repository;
  // The index borrows the repository's objects. After a garbage collection, which rewrites the packs, some may be gone.
  const packs = await statsAt(path.join(objectsFolder, 'pack'));
  const folder = indexFolderOf(store);
  const indexFile = path.join(
    folder,
    digest([objectsFolder, prefix, objectFormat, packs?.ctimeMs].join('\0')),
  );
  if (existsSync(indexFile)) return indexFile;

  await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await mkdir(folder, { recursive: true });
  await store.withScratch(async (scratch) => {
    const copy = path.join(scratch, 'index');
    if (!(await copyIndex(store.repository.indexFile, copy))) return;
    await dropUntrusted(store, copy);
    await rename(copy, indexFile);
  });
  return indexFile;
}

/** A new repository has none. */
async function copyIndex(from: string, to: string): Promise<boolean> {
  const original = await statsAt(from);
  if (!original) return false;
  await copyFile(from, to);
  // git rereads only files at least as new as the index; a fresh time would hide an edit made in that same second.
  const seconds = Math.floor(original.mtimeMs / 1000);
  await utimes(to, seconds, seconds);
  return true;
}

/**
 * Leaves only the entries whose blob is the file's very bytes. A conversion of line endings or of encoding shows in
 * the size; a filter need not. Files in Git LFS keep their pointers until they change, since they can be vast.
 */
async function dropUntrusted(store: ObjectStore, indexFile: string): Promise<void> {
  const { root, prefix } = store.repository;
  const git = store.repositoryGit.configured(PLAIN_INDEX).withVariables({ GIT_INDEX_FILE: indexFile });
  const [listing, everyName] = await Promise.all([
    git.listing(root, ['ls-files', '-z', '-v', '--stage', '--debug']),
    git.listing(root, ['ls-files', '-z']),
  ]);
  const start = nameOf(prefix);
  const plain = [...listing.matchAll(DEBUG_RECORD)].flatMap(([, tag, id = '', stage, name = '', size]) =>
    tag === 'H' && stage === '0' && name.startsWith(start) ? { name, id, size: Number(size) } : [],
  );
  const input = joinRecords(plain.map(({ name }) => name));
  const [attributes, sizes] = await Promise.all([
    git.listing(root, ['check-attr', '-z', '--stdin', 'filter'], { input }).then(splitRecords),
    objectSizes(
      store,
      plain.map(({ id }) => id),
    ),
  ]);

  const untrusted: Edits = new Map(splitRecords(everyName).map((name: Name) => [name, undefined]));
  for (const [number, { name, size }] of plain.entries()) {
    const filter = attributes[number * 3 + 2];
    const isUnfiltered = filter === 'unspecified' || filter === 'unset';
    if (filter === 'lfs' || (isUnfiltered && size === sizes[number])) untrusted.delete(name);
  }
  const words = ['update-index', '--no-split-index', '--force-write-index', '-z', '--index-info'];
  await git.listing(root, words, { input: indexRecords(store, untrusted) });
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

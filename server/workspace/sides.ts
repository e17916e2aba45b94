/** One file before and after, for a diff editor. */
import type { ChangedFile, FileSides } from '../protocol/changes.ts';
import { nameOf, textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { treePath } from './overlay.ts';
import { type Entry, GITLINK, listTree, objectSizes, readBlob, readObjects, snapshotGone } from './trees.ts';

const MAX_SIDE_BYTES = 1024 * 1024;
/** As far as git itself looks for a NUL. */
const BINARY_PROBE_BYTES = 8000;

interface Side {
  entry: Entry;
  text: string;
}

export async function readSides(
  store: ObjectStore,
  beforeTree: string,
  afterTree: string,
  file: Pick<ChangedFile, 'path' | 'from'>,
): Promise<FileSides> {
  const [before, after] = await Promise.all([
    readSide(store, beforeTree, file.from ?? file.path),
    readSide(store, afterTree, file.path),
  ]);
  if (typeof before === 'string') return { before: null, after: null, diff: '', omitted: before };
  if (typeof after === 'string') return { before: null, after: null, diff: '', omitted: after };
  return {
    before: before?.text ?? null,
    after: after?.text ?? null,
    diff: await hunks(store, before, after),
  };
}

async function readSide(
  store: ObjectStore,
  tree: string,
  path: string,
): Promise<Side | FileSides['omitted']> {
  const wanted = treePath(path);
  const entry = (await listTree(store, tree, ['--', `:(literal)${wanted}`])).get(nameOf(wanted));
  if (!entry) return undefined;
  if (entry.mode === GITLINK) return { entry, text: `Subproject commit ${entry.id}\n` };
  const [size] = await objectSizes(store, [entry.id]);
  if (size === undefined) throw snapshotGone();
  if (size > MAX_SIDE_BYTES) return 'too-large';
  const content = await readBlob(store, entry.id);
  return content.subarray(0, BINARY_PROBE_BYTES).includes(0) ? 'binary' : { entry, text: content.toString() };
}

async function hunks(store: ObjectStore, before: Side | undefined, after: Side | undefined): Promise<string> {
  if (before?.entry.id === after?.entry.id) return '';
  // Each side goes into a tree of its own under one name, so that git pairs them however little they share.
  const trees = await Promise.all(
    [before, after].map(async (side) => {
      const isNested = side?.entry.mode === GITLINK;
      const input = side ? `${isNested ? '160000 commit' : '100644 blob'} ${side.entry.id}\tfile\n` : '';
      return (await store.listing(['mktree'], { input })).trim();
    }),
  );
  const patch = textOf(await readObjects(store, ['diff-tree', '--patch', '--no-ext-diff', ...trees]));
  const start = patch.indexOf('\n@@ ');
  return start < 0 ? '' : patch.slice(start + 1);
}

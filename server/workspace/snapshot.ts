/** Records a folder's present files as a git tree, in a private index and object folder. */
import { constants } from 'node:fs';
import { access, rm } from 'node:fs/promises';
import path from 'node:path';
import { Disk } from './disk.ts';
import { Members } from './members.ts';
import { type Name, joinRecords, placeOf, splitRecords, textOf } from './names.ts';
import type { ObjectStore } from './object-store.ts';
import { indexFolderOf, privateIndex } from './private-index.ts';
import { NoRepository, requireFollowed } from './repository.ts';
import { type Edits, type Entry, GITLINK, editIndex } from './trees.ts';

export interface Snapshot {
  /** Its top is the folder, even when that is a subfolder of the repository. */
  tree: string;
  /** Unreadable files, and nested repositories with no commit. */
  skipped: string[];
}

/** What becomes of a name in the private index: git reads the file, or it gets this entry, or it stays, or it goes. */
type Fate = 'read' | Entry | 'unreadable' | undefined;

export function takeSnapshot(store: ObjectStore): Promise<Snapshot> {
  return store.exclusively(() =>
    record(store).catch(async (error: unknown) => {
      if (error instanceof NoRepository) throw error;
      // A file changed under git's hands, or a crash left the index locked or torn.
      await rm(indexFolderOf(store), { recursive: true, force: true, maxRetries: 3 });
      return record(store);
    }),
  );
}

async function record(store: ObjectStore): Promise<Snapshot> {
  const { root, prefix } = store.repository;
  const indexFile = await privateIndex(store);
  const variables = { GIT_INDEX_FILE: indexFile };
  const [members, known, touched] = await Promise.all([
    Members.list(store),
    store.listing(['ls-files', '-z'], { variables }).then(splitRecords),
    // Looking into a submodule's files would run git under that one's configuration.
    store.listing(['diff-files', '-z', '--name-only', '--ignore-submodules=dirty'], { variables }),
  ]);
  if (members.isEmpty) await requireFollowed(store.repository);

  const { fresh, gone } = members.compare(known);
  const edits: Edits = new Map(gone.map((name) => [name, undefined]));
  const doubtful = new Set([...splitRecords(touched).filter((name) => members.stateOf(name)), ...fresh]);

  const disk = new Disk(root);
  const fates = await Promise.all(
    [...doubtful].map(async (name) => {
      const fate = await fateOf(store, disk, name, members.stateOf(name) ?? '').catch(
        () => 'unreadable' as const,
      );
      return { name, fate };
    }),
  );
  const toRead: Name[] = [];
  const skipped: string[] = [];
  for (const { name, fate } of fates) {
    if (fate === 'unreadable') skipped.push(textOf(name).slice(prefix.length));
    else if (fate === 'read') toRead.push(name);
    else if (fate || !fresh.has(name)) edits.set(name, fate);
  }
  if (!store.repository.hasFileModes || !store.repository.hasLinks) {
    // The disk cannot tell the mode, so it comes from the person's index.
    for (const name of toRead)
      if (fresh.has(name)) edits.set(name, trackedEntry(members.stateOf(name) ?? ''));
  }

  await editIndex(store, indexFile, edits);
  if (toRead.length > 0) {
    const words = ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    await store.listing(words, { variables, input: joinRecords(toRead) });
  }
  return { tree: await writeFolder(store, indexFile), skipped };
}

function trackedEntry(member: string): Entry | undefined {
  const [, mode, id] = member.split(' ');
  return mode && id ? { mode, id } : undefined;
}

async function fateOf(store: ObjectStore, disk: Disk, name: Name, member: string): Promise<Fate> {
  const stats = await disk.look(name);
  const tracked = trackedEntry(member);
  // A file outside a sparse checkout is absent, and not deleted.
  if (!stats) return member.startsWith('S') ? tracked : undefined;
  if (stats.isSymbolicLink()) return 'read';
  if (stats.isFile()) {
    await access(placeOf(disk.folder, name), constants.R_OK);
    return 'read';
  }
  if (!(await disk.isRepository(name))) return tracked?.mode === GITLINK ? tracked : undefined;
  const variables = { GIT_DIR: path.join(disk.folder, textOf(name), '.git') };
  const id = await store.repository.git.text(disk.folder, ['rev-parse', '--verify', 'HEAD'], { variables });
  return id.length === (store.repository.objectFormat === 'sha1' ? 40 : 64)
    ? { mode: GITLINK, id }
    : 'unreadable';
}

async function writeFolder(store: ObjectStore, indexFile: string): Promise<string> {
  return store.writeTree(indexFile, store.repository.prefix).catch(async (error: unknown) => {
    // git knows no empty folder. The index holds only the folder's files, so then its whole tree is the empty one.
    if (await store.listing(['ls-files'], { variables: { GIT_INDEX_FILE: indexFile } })) throw error;
    return store.writeTree(indexFile);
  });
}

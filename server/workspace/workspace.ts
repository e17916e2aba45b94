/** What git can tell about a room's folder. Only `apply` writes to the project, and only `keep` and `drop` to `.git`. */
import path from 'node:path';
import type { ChangedFile, Conflict, FileSides } from '../protocol/changes.ts';
import { applyTrees } from './apply.ts';
import { type ChangesQuery, describeChanges } from './changes.ts';
import { compareTrees } from './compare.ts';
import { type EntriesByPath, readEntries, replaceEntries } from './entries.ts';
import type { Environment } from './git.ts';
import { type HistoryQuery, describeHistory } from './history.ts';
import { dropTrees, keepTrees } from './keep.ts';
import { type Merge, type MergeRequest, mergeTrees } from './merge.ts';
import { ObjectStore } from './object-store.ts';
import { overlayPaths } from './overlay.ts';
import { pageOf } from './pages.ts';
import { pruneObjects } from './prune.ts';
import { NoRepository, type Repository, openRepository, requireFollowed } from './repository.ts';
import { readSides } from './sides.ts';
import { takeSnapshot } from './snapshot.ts';
import { requireIds, requireTrees } from './trees.ts';

export type { ChangesQuery, HistoryQuery, Merge, MergeRequest };

const FRESH_MS = 500;

export interface WorkspaceOptions {
  folder: string;
  /** Where snapshots are kept: outside the project, and made when first needed. */
  objectsFolder: string;
  /** Asked for at each use, since a room outlasts its hosts. */
  environment: () => Environment;
  /** Absolute paths of folders that snapshots leave out, such as Band's own. Only those inside `folder` count. */
  excluded?: string[];
}

/** Every failure is a plain `Error` whose message a model can act on. */
export class Workspace {
  private readonly objectsFolder: string;
  private latest: { store: ObjectStore; tree: string; at: number } | undefined;

  constructor(private readonly options: WorkspaceOptions) {
    this.objectsFolder = path.resolve(options.objectsFolder);
  }

  /** The tree id of the folder's tracked and new files, byte for byte, or null where git does not follow the folder. */
  async snapshot(): Promise<string | null> {
    try {
      const store = await this.store();
      const { tree } = await takeSnapshot(store);
      this.latest = { store, tree, at: performance.now() };
      return tree;
    } catch (error) {
      if (error instanceof NoRepository) return null;
      throw error;
    }
  }

  /** The difference from a snapshot to the present files, committed or not, as one text. */
  async describe(query: ChangesQuery): Promise<string> {
    return describeChanges(await this.store(), query);
  }

  /** The same room's view of another folder, such as a worktree. Each can read the trees of the other. */
  at(folder: string): Workspace {
    return new Workspace({ ...this.options, folder });
  }

  /** Why git does not follow the folder, as a sentence for the person; undefined where it does. */
  async whyOff(): Promise<string | undefined> {
    try {
      await requireFollowed(await this.open());
      return undefined;
    } catch (error) {
      if (error instanceof NoRepository) return error.reason;
      throw error;
    }
  }

  /** By path, with renames found. */
  async compare(before: string, after: string): Promise<ChangedFile[]> {
    return compareTrees(await this.storeAfterSnapshot(before, after), before, after);
  }

  async sides(before: string, after: string, file: Pick<ChangedFile, 'path' | 'from'>): Promise<FileSides> {
    return readSides(await this.store(before, after), before, after, file);
  }

  /** The tree less these files and folders; the same id if it has none of them. */
  async without(tree: string, paths: string[]): Promise<string> {
    return overlayPaths(await this.store(tree), tree, undefined, paths);
  }

  /** `base`, with these paths as `source` has them, or gone where it has none. */
  async overlay(base: string, source: string, paths: string[]): Promise<string> {
    return overlayPaths(await this.store(base, source), base, source, paths);
  }

  async entries(tree: string, paths: string[]): Promise<EntriesByPath> {
    return readEntries(await this.store(tree), tree, paths);
  }

  async withEntries(tree: string, entries: EntriesByPath): Promise<string> {
    return replaceEntries(await this.store(tree), tree, entries);
  }

  /** Touches no file. */
  async merge(request: MergeRequest): Promise<Merge> {
    return mergeTrees(await this.store(request.base, request.ours, request.theirs), request);
  }

  /**
   * Writes the difference between two trees into the folder, whole or not at all, and never the index. It answers
   * with what stood in the way: a file that is no longer as in `from`, or an ignored one where `to` needs the place.
   */
  async apply(from: string, to: string): Promise<Conflict[]> {
    return applyTrees(await this.store(from, to), from, to);
  }

  /** Puts each tree in the repository itself, under `refs/band/<name>`, where no garbage collection takes it. */
  async keep(trees: Record<string, string>): Promise<void> {
    await keepTrees(await this.storeAfterSnapshot(...Object.values(trees)), trees);
  }

  /** Deletes the refs of these names, and all below them. */
  async drop(names: string[]): Promise<void> {
    await dropTrees(await this.open(), names);
  }

  /** Deletes the private objects that only trees last used before this time need, other than the `spared` trees. */
  async pruneObjects(olderThan: number, spared: string[] = []): Promise<void> {
    await pruneObjects(await this.store(), olderThan, spared);
  }

  async history(query: HistoryQuery): Promise<string> {
    return pageOf(await describeHistory(await this.open(), query), query.page);
  }

  /** As `store`, but a checkpoint's steps share its snapshot's look at the repository. Only for work that reads no file. */
  private async storeAfterSnapshot(...trees: string[]): Promise<ObjectStore> {
    const { latest } = this;
    if (!latest || !trees.includes(latest.tree) || performance.now() - latest.at > FRESH_MS)
      return this.store(...trees);
    requireIds(trees);
    return latest.store;
  }

  /** Fails unless it has these trees. */
  private async store(...trees: string[]): Promise<ObjectStore> {
    const store = await ObjectStore.open(await this.open(), this.objectsFolder);
    await requireTrees(store, trees);
    return store;
  }

  /** Looked up each time, because an agent can run `git init` halfway through a task. */
  private open(): Promise<Repository> {
    return openRepository(this.options.folder, this.options.environment(), this.options.excluded);
  }
}

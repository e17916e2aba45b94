/** What git can tell about a room's folder. It never writes to the project or its repository. */
import path from 'node:path';
import type { ChangedFile, Conflict, FileSides } from '../protocol/changes.ts';
import { describeChanges } from './changes.ts';
import type { Environment } from './git.ts';
import { type HistoryQuery, describeHistory } from './history.ts';
import { pageOf } from './pages.ts';
import { NoRepository, type Repository, openRepository } from './repository.ts';
import { takeSnapshot } from './snapshot.ts';

export type { HistoryQuery };

export interface WorkspaceOptions {
  folder: string;
  /** Where snapshots are kept: outside the project, and made when first needed. */
  objectsFolder: string;
  /** Asked for at each use, since a room outlasts its hosts. */
  environment: () => Environment;
  /** Absolute paths of folders that snapshots leave out, such as Band's own. Only those inside `folder` count. */
  excluded?: string[];
}

export interface ChangesQuery {
  /** An id from `snapshot`. */
  since: string;
  /** Another id, in place of the present files. */
  until?: string;
  page?: number;
  path?: string;
}

export interface MergeRequest {
  base: string;
  ours: string;
  theirs: string;
  /** For the conflict markers. */
  labels: { ours: string; theirs: string };
}

/** With any conflict, `tree` holds markers where lines clash, and elsewhere both versions or the one that survives. */
export interface Merge {
  tree: string;
  conflicts: Conflict[];
}

/** Every failure is a plain `Error` whose message a model can act on. */
export class Workspace {
  private readonly objectsFolder: string;

  constructor(private readonly options: WorkspaceOptions) {
    this.objectsFolder = path.resolve(options.objectsFolder);
  }

  /** The tree id of the folder's tracked and new files, or null where git does not follow the folder. */
  async snapshot(): Promise<string | null> {
    try {
      return (await takeSnapshot(await this.open(), this.objectsFolder)).tree;
    } catch (error) {
      if (error instanceof NoRepository) return null;
      throw error;
    }
  }

  /** One page of the difference from a snapshot to the present files, committed or not. */
  async changes(query: ChangesQuery): Promise<string> {
    const text = await describeChanges(await this.open(), this.objectsFolder, query.since, query.path);
    return pageOf(text, query.page);
  }

  /** The same room's view of another folder, such as a worktree. Each can read the trees of the other. */
  at(folder: string): Workspace {
    return new Workspace({ ...this.options, folder });
  }

  /** Why git does not follow the folder, as a sentence for the person; undefined where it does. */
  async whyOff(): Promise<string | undefined> {
    throw new Error('To be written');
  }

  /** By path, with renames found. */
  async compare(_before: string, _after: string): Promise<ChangedFile[]> {
    throw new Error('To be written');
  }

  async sides(
    _before: string,
    _after: string,
    _file: Pick<ChangedFile, 'path' | 'from'>,
  ): Promise<FileSides> {
    throw new Error('To be written');
  }

  /** The tree less these files and folders; the same id if it has none of them. */
  async without(_tree: string, _paths: string[]): Promise<string> {
    throw new Error('To be written');
  }

  /** `base`, with these paths as `source` has them, or gone where it has none. */
  async overlay(_base: string, _source: string, _paths: string[]): Promise<string> {
    throw new Error('To be written');
  }

  /** Touches no file. */
  async merge(_request: MergeRequest): Promise<Merge> {
    throw new Error('To be written');
  }

  /**
   * Writes the difference between two trees into the folder, whole or not at all, and never the index. It answers
   * with what stood in the way: a file that is no longer as in `from`, or an ignored one where `to` needs the place.
   */
  async apply(_from: string, _to: string): Promise<Conflict[]> {
    throw new Error('To be written');
  }

  /** Puts each tree in the repository itself, under `refs/band/<name>`, where no garbage collection takes it. */
  async keep(_trees: Record<string, string>): Promise<void> {
    throw new Error('To be written');
  }

  /** Deletes the refs of these names, and all below them. */
  async drop(_names: string[]): Promise<void> {
    throw new Error('To be written');
  }

  async history(query: HistoryQuery): Promise<string> {
    return pageOf(await describeHistory(await this.open(), query), query.page);
  }

  /** Looked up each time, because an agent can run `git init` halfway through a task. */
  private open(): Promise<Repository> {
    return openRepository(this.options.folder, this.options.environment(), this.options.excluded);
  }
}

/** What git can tell about a room's folder. It never writes to the project or its repository. */
import path from 'node:path';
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
  environment: Environment;
  /** Absolute paths of folders that snapshots leave out, such as Band's own. Only those inside `folder` count. */
  excluded?: string[];
}

export interface ChangesQuery {
  /** An id from `snapshot`. */
  since: string;
  page?: number;
  path?: string;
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

  async history(query: HistoryQuery): Promise<string> {
    return pageOf(await describeHistory(await this.open(), query), query.page);
  }

  /** Looked up each time, because an agent can run `git init` halfway through a task. */
  private open(): Promise<Repository> {
    return openRepository(this.options.folder, this.options.environment, this.options.excluded);
  }
}

/**
 * A room's private objects, and a git that sees them and the repository's. That git has a `.git` folder of its own,
 * so it converts no line ending, runs no filter and fetches nothing: a blob holds exactly a file's bytes.
 */
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Git, GitOptions, GitResult } from './git.ts';
import type { Repository } from './repository.ts';

export const SCRATCH_PREFIX = 'scratch-';

/** Overrides every `.gitattributes`. */
const NO_CONVERSION = '* -text -eol -filter -ident !working-tree-encoding !diff\n';

export const PLAIN_INDEX = [
  // A split index keeps its shared part in .git.
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.sparseCheckout=false',
  'index.sparse=false',
];

/** The end of each objects folder's queue. */
const queues = new Map<string, Promise<unknown>>();

export class ObjectStore {
  /** Has the repository's own configuration, refs and index, and writes objects here. */
  readonly repositoryGit: Git;
  /** One index for each folder that has had a snapshot. */
  readonly indexesFolder: string;
  private readonly gitFolder: string;
  private readonly git: Git;

  private constructor(
    readonly repository: Repository,
    readonly folder: string,
  ) {
    this.indexesFolder = path.join(folder, 'indexes');
    this.gitFolder = path.join(folder, `git-${repository.objectFormat}`);
    this.repositoryGit = repository.git.withVariables({
      GIT_OBJECT_DIRECTORY: folder,
      // Quoted, because the variable is a list and a path can hold its separator.
      GIT_ALTERNATE_OBJECT_DIRECTORIES: `"${repository.objectsFolder.replace(/["\\]/g, '\\$&')}"`,
    });
    this.git = this.repositoryGit
      .withVariables({ GIT_DIR: this.gitFolder, GIT_WORK_TREE: repository.root })
      .configured([
        ...PLAIN_INDEX,
        `core.fileMode=${repository.hasFileModes}`,
        `core.symlinks=${repository.hasLinks}`,
        'core.ignoreCase=false',
        'core.trustctime=true',
        'core.checkStat=default',
        'core.longpaths=true',
        'merge.conflictStyle=merge',
      ]);
  }

  static async open(repository: Repository, folder: string): Promise<ObjectStore> {
    const store = new ObjectStore(repository, folder);
    if (!existsSync(store.gitFolder)) await store.exclusively(() => store.create());
    return store;
  }

  run(words: string[], options?: GitOptions): Promise<GitResult> {
    return this.git.run(this.repository.root, words, options);
  }

  listing(words: string[], options?: GitOptions): Promise<string> {
    return this.git.listing(this.repository.root, words, options);
  }

  /** Writes the tree of an index, or of one folder in it. */
  async writeTree(indexFile: string, prefix = ''): Promise<string> {
    const words = ['write-tree', '--missing-ok', ...(prefix ? [`--prefix=${prefix}`] : [])];
    const tree = (await this.listing(words, { variables: { GIT_INDEX_FILE: indexFile } })).trim();
    await this.markInUse(tree);
    return tree;
  }

  /** Pruning goes by this time. */
  async markInUse(tree: string): Promise<void> {
    const now = new Date();
    // It is not here if the repository has it.
    await utimes(path.join(this.folder, tree.slice(0, 2), tree.slice(2)), now, now).catch(() => undefined);
  }

  async withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
    const scratch = await mkdtemp(path.join(this.folder, SCRATCH_PREFIX));
    try {
      return await work(scratch);
    } finally {
      await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }

  /** One at a time for all views of a room, so that no snapshot sees half of an `apply` or a pruning. */
  async exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    const mine = (queues.get(this.folder) ?? Promise.resolve()).then(work, work);
    queues.set(this.folder, mine);
    try {
      return await mine;
    } finally {
      if (queues.get(this.folder) === mine) queues.delete(this.folder);
    }
  }

  private async create(): Promise<void> {
    if (existsSync(this.gitFolder)) return;
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    await this.withScratch(async (scratch) => {
      const made = path.join(scratch, 'git');
      for (const name of ['refs', 'info']) await mkdir(path.join(made, name), { recursive: true });
      const format = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${this.repository.objectFormat}\n`;
      await writeFile(path.join(made, 'config'), format);
      await writeFile(path.join(made, 'HEAD'), 'ref: refs/heads/none\n');
      await writeFile(path.join(made, 'info', 'attributes'), NO_CONVERSION);
      await rename(made, this.gitFolder);
    });
  }
}

/** A detached git worktree. Nothing here touches the person's files, index, stash, branches or HEAD. */
import { existsSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { isWithin } from '../storage/paths.ts';
import type { Environment } from './git.ts';
import { openRepository, type Repository } from './repository.ts';

/** A worktree lies deeper than its project, which on Windows can take a path past 260 characters. */
const CONFIGURATION = ['core.longpaths=true', 'submodule.recurse=false'];

/** A snapshot holds the person's line endings already. Converted again, one edit would land as a change of every line. */
const SAME_LINE_ENDINGS = ['core.autocrlf=false', 'core.eol=lf'];

/** The person may have no identity set, and these commits are not theirs. */
const IDENTITY = {
  GIT_AUTHOR_NAME: 'Band',
  GIT_AUTHOR_EMAIL: 'band@localhost',
  GIT_COMMITTER_NAME: 'Band',
  GIT_COMMITTER_EMAIL: 'band@localhost',
};

/** What a worktree's HEAD is made of. Both must be in the repository itself. */
export interface Start {
  tree: string;
  parent: string | undefined;
}

export class GitWorktree {
  constructor(
    private readonly repository: Repository,
    /** A real path. */
    private readonly root: string,
  ) {}

  /** Git can fail when two of these run at once in a repository, so the slow part is left to `fill`. */
  async register(start: Start): Promise<void> {
    const commit = await this.commit(start);
    // With --force, a record of an earlier worktree at this path is no obstacle.
    const words = ['worktree', 'add', '--force', '--detach', '--no-checkout', this.root, commit];
    await this.git(this.repository.root, words);
  }

  async fill(): Promise<void> {
    const git = this.repository.git.configured([...CONFIGURATION, ...SAME_LINE_ENDINGS]);
    await git.text(this.root, ['read-tree', '--reset', '-u', 'HEAD']);
  }

  /** Moves HEAD and the index, and no file, so that `git status` there shows only what differs from `start`. */
  async anchor(start: Start): Promise<void> {
    // The agent may have checked out a branch, which must stay where it is.
    await this.git(this.root, ['update-ref', '--no-deref', 'HEAD', await this.commit(start)]);
    await this.git(this.root, ['read-tree', '--reset', 'HEAD']);
  }

  /** For after its files are gone. `git worktree prune` would also take the records of the person's own. */
  async unregister(): Promise<void> {
    const { git, root } = this.repository;
    // It fails where there is no record, as after a server that was killed before it made one.
    await git.run(root, ['worktree', 'remove', '--force', '--force', this.root]);
  }

  /** What the repository has that a worktree does not get in full. Git LFS is a program, and Band runs none of git's filters. */
  async gaps(): Promise<{ submodules: boolean; largeFiles: boolean }> {
    const words = ['ls-files', '--', ':(attr:filter=lfs)'];
    const { output } = await this.repository.git.run(this.root, words, { maxBytes: 1024 });
    return { submodules: existsSync(path.join(this.root, '.gitmodules')), largeFiles: output.length > 0 };
  }

  /** A snapshot shows only the commit of a repository inside, and nothing of one that has no commit. */
  async hasNestedWork(environment: Environment): Promise<boolean> {
    const untracked = await this.git(this.root, ['ls-files', '-z', '--others', '--exclude-standard']);
    // Only a repository is listed with a closing slash.
    if (untracked.includes('/\0')) return true;
    if (!existsSync(path.join(this.root, '.gitmodules'))) return false;
    const listed = await this.git(this.root, ['config', '-z', '--file', '.gitmodules', '--list']);
    for (const [, name = ''] of listed.matchAll(/\.path\n([^\0]+)/g)) {
      const folder = path.join(this.root, name);
      if (!isWithin(this.root, folder) || !existsSync(path.join(folder, '.git'))) continue;
      // Opened anew, so that its own filters are off too.
      const { git } = await openRepository(folder, environment);
      if ((await git.text(folder, ['status', '--porcelain', '--ignore-submodules=dirty'])) !== '')
        return true;
    }
    return false;
  }

  private async commit({ tree, parent }: Start): Promise<string> {
    const { git, root } = this.repository;
    if (parent && tree === (await git.text(root, ['rev-parse', `${parent}^{tree}`]))) return parent;
    const words = ['commit-tree', '--no-gpg-sign', '-m', 'Uncommitted work in the project folder'];
    return git.text(root, [...words, ...(parent ? ['-p', parent] : []), tree], { variables: IDENTITY });
  }

  private git(folder: string, words: string[]): Promise<string> {
    return this.repository.git.configured(CONFIGURATION).text(folder, words);
  }
}

/** False once it was deleted, or git has lost its record, as when the repository was cloned anew. */
export async function isLinked(root: string): Promise<boolean> {
  const link = await readFile(path.join(root, '.git'), 'utf8').catch(() => '');
  const record = /^gitdir: (.+?)\r?$/m.exec(link)?.[1];
  return record !== undefined && existsSync(path.resolve(root, record, 'HEAD'));
}

export function removeFiles(root: string): Promise<void> {
  return rm(root, { recursive: true, force: true, maxRetries: 3 });
}

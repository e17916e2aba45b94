/** Trees of a whole repository, which a worktree needs even where the room's folder is only a part of it. */
import { ObjectStore } from './object-store.ts';
import { onlyPath, type Repository } from './repository.ts';
import type { Workspace } from './workspace.ts';

const SUBMODULE_MODE = '160000';
const NO_MODE = '000000';

export class WholeTrees {
  /** At the top of the person's repository. */
  readonly workspace: Workspace;

  constructor(
    readonly repository: Repository,
    workspace: Workspace,
    private readonly objectsFolder: string,
  ) {
    this.workspace = workspace.at(repository.root);
  }

  /** The person's commit. Undefined before their first. */
  async head(): Promise<string | undefined> {
    return this.resolve('HEAD^{commit}');
  }

  /** The folder's tree, with the rest of the repository as last committed. Nothing outside the folder is read. */
  async around(part: string): Promise<string> {
    if (this.repository.prefix === '') return part;
    return this.graft((await this.resolve('HEAD^{tree}')) ?? (await this.makeTree('')), part);
  }

  async partOf(whole: string): Promise<string> {
    const { prefix } = this.repository;
    return prefix === '' ? whole : ((await this.resolve(`${whole}:${prefix}`)) ?? this.makeTree(''));
  }

  /** `whole`, with `part` in the place of the folder. */
  async graft(whole: string, part: string): Promise<string> {
    const names = this.repository.prefix.split('/').slice(0, -1);
    if (names.length === 0) return part;
    let nested = part;
    for (const name of names.toReversed()) nested = await this.makeTree(`040000 tree ${nested}\t${name}\0`);
    return this.workspace.overlay(whole, nested, [names.join('/')]);
  }

  /** `tree` with the step between two others, file by file, wherever it still has the file as `from` does. */
  async carry(tree: string, { from, to }: { from: string; to: string }): Promise<string> {
    if (from === to) return tree;
    if (tree === from) return to;
    const [step, own] = await Promise.all([this.changes(from, to), this.changes(from, tree)]);
    const taken = new Set(own.map(({ path }) => path));
    const paths = step.map(({ path }) => path).filter((path) => !taken.has(path));
    return paths.length === 0 ? tree : this.workspace.overlay(tree, to, paths);
  }

  /** `tree` with just the submodules of `source`, each at the commit that it has there. */
  async withSubmodules(tree: string, source: string): Promise<string> {
    if (tree === source) return tree;
    const paths = (await this.changes(source, tree)).flatMap(({ path, modes }) =>
      modes.includes(SUBMODULE_MODE) ? path : [],
    );
    return paths.length === 0 ? tree : this.workspace.overlay(tree, source, paths);
  }

  /** The files of `tree` that `other` lacks. */
  async missing(tree: string, other: string): Promise<string[]> {
    return (await this.changes(tree, other)).flatMap(({ path, modes }) => (modes[1] === NO_MODE ? path : []));
  }

  /** By path, the lines that `after` adds to each file in which a changed line matches a POSIX pattern. */
  async addedLines(before: string, after: string, pattern: string): Promise<Map<string, string[]>> {
    const diff = ['diff-tree', '-r', '--text', '--no-textconv', '--no-ext-diff', before, after];
    const paths = await this.git([...diff, '-z', '--name-only', `-G${pattern}`]);
    const added = new Map<string, string[]>();
    for (const path of paths.split('\0').slice(0, -1)) {
      const lines = (await this.git([...diff, '--unified=0', ...onlyPath(path)])).split(/\r?\n|\r$/);
      added.set(
        path,
        lines.flatMap((line) => (line.startsWith('+') ? line.slice(1) : [])),
      );
    }
    return added;
  }

  private async changes(before: string, after: string): Promise<{ path: string; modes: string[] }[]> {
    const listing = await this.git(['diff-tree', '-r', '-z', '--ignore-submodules=none', before, after]);
    return [...listing.matchAll(/:(\d+ \d+) [^\0]+\0([^\0]+)\0/g)].map(([, modes = '', path = '']) => ({
      modes: modes.split(' '),
      path,
    }));
  }

  private makeTree(entries: string): Promise<string> {
    return this.git(['mktree', '-z'], entries);
  }

  private async resolve(name: string): Promise<string | undefined> {
    const found = await this.git(['cat-file', '--batch-check=%(objectname)'], `${name}\n`);
    return /^[\da-f]+$/.test(found) ? found : undefined;
  }

  private async git(words: string[], input?: string): Promise<string> {
    const { repository, objectsFolder } = this;
    const { repositoryGit } = await ObjectStore.open(repository, objectsFolder);
    return repositoryGit.text(repository.root, words, { input });
  }
}

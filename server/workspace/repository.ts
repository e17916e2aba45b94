/** Finds the repository that holds a folder, and keeps a model's paths inside that folder. */
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { type Environment, Git, gitFailure } from './git.ts';

export interface Repository {
  git: Git;
  /** The real path of the folder that the room works in. */
  folder: string;
  /** The top of the working tree, at or above `folder`. */
  root: string;
  /** From `root` to `folder`, with a closing slash; empty at the top. */
  prefix: string;
  indexFile: string;
  objectsFolder: string;
  gitFolder: string;
  /** The `.git` folder that all linked worktrees share. */
  commonFolder: string;
  objectFormat: 'sha1' | 'sha256';
  /** False where the file system is not trusted with executable bits. */
  hasFileModes: boolean;
  /** False where a symbolic link is checked out as a plain file. */
  hasLinks: boolean;
  /** The names of the configured content filters. */
  filters: string[];
  /** The folders that snapshots leave out, relative to `folder`. */
  excluded: string[];
}

/** Git cannot follow the folder at all, as opposed to one command failing. */
export class NoRepository extends Error {
  /** `reason` is for the person; the message adds what a model can do about it. */
  constructor(
    readonly reason: string,
    advice = 'Read the files directly instead.',
  ) {
    super(`${reason} ${advice}`);
  }
}

export async function openRepository(
  givenFolder: string,
  environment: Environment,
  excluded: string[] = [],
): Promise<Repository> {
  const git = await Git.find(environment);
  if (!git) throw new NoRepository('git is not installed, or not on the PATH.');
  const folder = await realpath(givenFolder).catch(() => {
    throw new NoRepository(
      `The folder ${givenFolder} no longer exists or cannot be read.`,
      'Tell the person.',
    );
  });

  const places = ['--git-path', 'index', '--git-path', 'objects', '--git-dir', '--git-common-dir'];
  const words = ['rev-parse', '--show-toplevel', '--show-prefix', ...places, '--show-object-format'];
  const [found, settings] = await Promise.all([git.run(folder, words), readSettings(git, folder)]);
  const [root, prefix = '', indexFile, objectsFolder, gitFolder, commonFolder, format] = found.output
    .toString()
    .split('\n');
  if (found.exitCode !== 0 || !root || !indexFile || !objectsFolder || !gitFolder || !commonFolder) {
    throw new NoRepository(
      found.errors.includes('not a git repository')
        ? 'This folder is not in a git repository.'
        : gitFailure(words, found).message,
    );
  }
  const inFolder = await Promise.all(excluded.map(async (each) => within(folder, await followLinks(each))));
  return {
    ...settings,
    git: git.configured(settings.filters.flatMap(withoutFilter)),
    folder,
    root,
    prefix,
    indexFile: path.resolve(folder, indexFile),
    objectsFolder: path.resolve(folder, objectsFolder),
    gitFolder: path.resolve(folder, gitFolder),
    commonFolder: path.resolve(folder, commonFolder),
    objectFormat: format === 'sha256' ? 'sha256' : 'sha1',
    excluded: inFolder.flatMap((each) => (each === undefined || each === '.' ? [] : each)),
  };
}

/** A folder that the repository ignores, and tracks nothing in, would always seem empty. */
export async function requireFollowed({ git, folder, root, prefix }: Repository): Promise<void> {
  if (prefix === '' || (await git.run(folder, ['check-ignore', '--quiet', '.'])).exitCode !== 0) return;
  throw new NoRepository(`The repository at ${root} ignores this folder.`);
}

/** A model's path, relative to the folder and with forward slashes; `.` for the folder itself. */
export async function pathInFolder({ folder }: Repository, given = '.'): Promise<string> {
  if (given.includes('\0')) throw new Error('A path cannot hold a NUL character.');
  const absolute = path.resolve(folder, given);
  // The model may know the folder by a name that goes through a link, as /tmp does on macOS.
  const inside = within(folder, absolute) ?? within(folder, await followLinks(absolute));
  if (inside === undefined) throw outsideFolder(given);
  return inside;
}

/** As `pathInFolder`, for a file that git will open: no link on the way to it may lead outside. */
export async function fileInFolder(repository: Repository, given: string): Promise<string> {
  const file = await pathInFolder(repository, given);
  const parent = await followLinks(path.resolve(repository.folder, path.dirname(file)));
  if (within(repository.folder, parent) === undefined) throw outsideFolder(given);
  return file;
}

/** The end of a git command that limits it to one path, with no wildcard or other magic. */
export function onlyPath(relativePath: string): string[] {
  return ['--', relativePath === '.' ? '.' : `:(literal)${relativePath}`];
}

async function readSettings(
  git: Git,
  folder: string,
): Promise<Pick<Repository, 'hasFileModes' | 'hasLinks' | 'filters'>> {
  const names = '^(filter\\.|core\\.(filemode|symlinks)$)';
  const { output } = await git.run(folder, ['config', '-z', '--get-regexp', names]);
  const records = output.toString().split('\0');
  const isOn = (name: string): boolean =>
    !/\n(false|no|off|0|)$/i.test(records.findLast((record) => record.startsWith(name)) ?? '');
  return {
    hasFileModes: isOn('core.filemode'),
    hasLinks: isOn('core.symlinks'),
    filters: [...new Set(records.flatMap((record) => /^filter\.(.+)\./.exec(record)?.[1] ?? []))],
  };
}

/** Content filters are programs, and some write into the repository, as Git LFS does. */
function withoutFilter(name: string): string[] {
  return ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`);
}

function within(folder: string, absolute: string): string | undefined {
  const relative = path.relative(folder, absolute);
  const parts = relative.split(path.sep);
  return parts[0] === '..' || path.isAbsolute(relative) ? undefined : parts.join('/') || '.';
}

/** The real path of as much of `absolute` as exists, then the rest. */
export async function followLinks(absolute: string): Promise<string> {
  const parent = path.dirname(absolute);
  if (parent === absolute) return absolute;
  return realpath(absolute).catch(async () => path.join(await followLinks(parent), path.basename(absolute)));
}

function outsideFolder(given: string): Error {
  return new Error(`"${given}" is outside the room's folder. Give a path inside it, such as src/main.ts.`);
}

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
  /** The folders that snapshots leave out, relative to `folder`. */
  excluded: string[];
}

/** Git cannot follow the folder at all, as opposed to one command failing. */
export class NoRepository extends Error {}

export async function openRepository(
  givenFolder: string,
  environment: Environment,
  excluded: string[] = [],
): Promise<Repository> {
  const git = await Git.find(environment);
  if (!git)
    throw new NoRepository('git is not installed, or not on the PATH. Read the files directly instead.');
  const folder = await realpath(givenFolder).catch(() => {
    throw new NoRepository(`The folder ${givenFolder} no longer exists or cannot be read. Tell the person.`);
  });

  const words = [
    'rev-parse',
    '--show-toplevel',
    '--show-prefix',
    '--git-path',
    'index',
    '--git-path',
    'objects',
  ];
  const [found, filters] = await Promise.all([git.run(folder, words), withoutFilters(git, folder)]);
  const [root, prefix = '', indexFile, objectsFolder] = found.output.toString().split('\n');
  if (found.exitCode !== 0 || !root || !indexFile || !objectsFolder) {
    const cause = found.errors.includes('not a git repository')
      ? 'This folder is not in a git repository.'
      : gitFailure(words, found).message;
    throw new NoRepository(`${cause} Read the files directly instead.`);
  }
  const inFolder = await Promise.all(excluded.map(async (each) => within(folder, await followLinks(each))));
  return {
    git: git.configured(filters),
    folder,
    root,
    prefix,
    indexFile: path.resolve(folder, indexFile),
    objectsFolder: path.resolve(folder, objectsFolder),
    excluded: inFolder.flatMap((each) => (each === undefined || each === '.' ? [] : each)),
  };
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

/** Content filters are programs, and some write into the repository, as Git LFS does. */
async function withoutFilters(git: Git, folder: string): Promise<string[]> {
  const { output } = await git.run(folder, ['config', '--name-only', '--get-regexp', '^filter\\.']);
  const filters = new Set(output.toString().match(/^filter\..+(?=\.)/gm));
  return [...filters].flatMap((filter) => [
    `${filter}.clean=`,
    `${filter}.process=`,
    `${filter}.required=false`,
  ]);
}

function within(folder: string, absolute: string): string | undefined {
  const relative = path.relative(folder, absolute);
  const parts = relative.split(path.sep);
  return parts[0] === '..' || path.isAbsolute(relative) ? undefined : parts.join('/') || '.';
}

/** The real path of as much of `absolute` as exists, then the rest. */
async function followLinks(absolute: string): Promise<string> {
  const parent = path.dirname(absolute);
  if (parent === absolute) return absolute;
  return realpath(absolute).catch(async () => path.join(await followLinks(parent), path.basename(absolute)));
}

function outsideFolder(given: string): Error {
  return new Error(`"${given}" is outside the room's folder. Give a path inside it, such as src/main.ts.`);
}

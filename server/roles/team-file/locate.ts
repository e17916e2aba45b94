/** Finds the project that a folder belongs to, and its team file, without reading it. */
import { lstat, readdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isWithin } from '../../storage/paths.ts';

export interface TeamFileLocation {
  /** The real path of the folder that holds `.band`. */
  project: string;
  /** Relative to it, as the disk spells it. */
  file: string;
  /** Other spellings beside it, which are not read. */
  ignored: string[];
}

/** `folder` is a real path. The nearest team file wins. */
export async function locateTeamFile(folder: string): Promise<TeamFileLocation | undefined> {
  for (const project of await foldersUpward(folder)) {
    const names = await readdir(join(project, '.band')).catch(() => []);
    const [file, ...ignored] = names
      .filter((name) => /^team\.ya?ml$/i.test(name))
      .sort((a, b) => b.length - a.length || (a < b ? 1 : -1))
      .map((name) => `.band/${name}`);
    if (file) return { project, file, ignored };
  }
  return undefined;
}

/**
 * The folder and those above it, as far as its repository's root. Trusting a folder says nothing for the home
 * folder or one that others can write to, such as `/tmp`, so the search ends before those.
 */
export async function foldersUpward(folder: string): Promise<string[]> {
  const home = await realpath(homedir()).catch(() => undefined);
  const owner = (await lstat(folder).catch(() => undefined))?.uid;
  const folders = [folder];
  for (let current = folder; !(await exists(join(current, '.git'))); folders.push(current)) {
    current = dirname(current);
    const stats = await lstat(current).catch(() => undefined);
    const isShared = !stats || stats.uid !== owner || (stats.mode & 0o1000) !== 0;
    if (isShared || current === home || current === dirname(current)) break;
  }
  return folders;
}

/** Follows links. A path that does not exist yet is judged by the part of it that does. */
export async function staysInside(project: string, path: string): Promise<boolean> {
  let existing = join(project, path);
  while (existing !== dirname(existing) && !(await exists(existing))) existing = dirname(existing);
  const real = await realpath(existing).catch(() => undefined);
  return real !== undefined && isWithin(project, real);
}

export async function exists(path: string): Promise<boolean> {
  return (await lstat(path).catch(() => undefined)) !== undefined;
}

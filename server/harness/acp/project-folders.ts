/** The folders in which a tool looks for a project's own files. */
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside } from '../permissions.ts';
import { homeOf, type Surroundings } from './paths.ts';

/** From the folder up to the root of its repository, or of the disk where there is none. */
export function foldersUpToRepository(folder: string): string[] {
  const folders: string[] = [];
  for (let each = folder; !folders.includes(each); each = dirname(each)) {
    folders.push(each);
    if (isRepository(each)) break;
  }
  return folders;
}

/** Leaves out a home folder above, since what is set up there is the person's own. */
export function projectFolders(surroundings: Surroundings): string[] {
  const home = homeOf(surroundings);
  const isHome = (folder: string): boolean => isInside(folder, home) && isInside(home, folder);
  return foldersUpToRepository(surroundings.folder).filter((each, index) => index === 0 || !isHome(each));
}

/** In a worktree `.git` is a file. */
function isRepository(folder: string): boolean {
  const git = join(folder, '.git');
  return existsSync(git) && (statSync(git).isFile() || existsSync(join(git, 'HEAD')));
}

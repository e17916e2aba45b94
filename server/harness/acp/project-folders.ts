/** The folders in which a tool looks for a project's own files. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** From the folder up to the root of its repository, or the folder alone where there is none. */
export function foldersUpToRepository(folder: string): string[] {
  const folders: string[] = [];
  for (let each = folder; !folders.includes(each); each = dirname(each)) {
    folders.push(each);
    if (existsSync(join(each, '.git'))) return folders;
  }
  return [folder];
}

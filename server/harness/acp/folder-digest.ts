/** Sums up all that a folder holds, at any depth and behind links. */
import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { ignoreMissing } from '../../storage/files.ts';

const limits = { entries: 5000, bytes: 64 * 1024 * 1024 };

/** Undefined for a folder that is too large or cannot all be read. */
export async function digestOfFolder(
  folder: string,
  { entries, bytes } = limits,
): Promise<string | undefined> {
  const hash = createHash('sha256');
  const paths = [folder];
  try {
    // An array's loop also visits the paths that are added during it.
    for (const path of paths) {
      // A link that leads nowhere holds nothing to run.
      const found = await stat(path).catch(ignoreMissing);
      if (found?.isDirectory()) {
        const names = await readdir(path);
        if (paths.length + names.length > entries) return undefined;
        paths.push(...names.sort().map((name) => join(path, name)));
      } else if (found) {
        bytes -= found.size;
        // A device or a pipe may never end.
        if (bytes < 0 || !found.isFile()) return undefined;
        const content = await readFile(path);
        hash.update(JSON.stringify([relative(folder, path), content.length])).update(content);
      }
    }
  } catch {
    return undefined;
  }
  return hash.digest('hex');
}

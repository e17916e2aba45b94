/** Checks a path that a message names before it is opened, since a model may have written it. */
import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { Refusal } from '../../server/protocol/index.ts';

/** The file's path from `folder`, which is a real path. Refuses whatever is not a file inside it, links followed. */
export async function fileInFolder(folder: string, path: string): Promise<string> {
  const inside = (absolute: string): string => {
    const way = relative(folder, absolute);
    if (way.split(sep)[0] !== '..' && !isAbsolute(way)) return way;
    throw new Refusal('wrong-folder', `${path} is outside this chat's folder, so Band does not open it.`);
  };
  const named = resolve(folder, path);
  // Before the disk is asked: on Windows, merely looking at \\host\share signs in to that host.
  inside(named);
  const real = await realpath(named).catch(() => undefined);
  if (real === undefined) throw new Refusal('not-found', `There is no file ${path} in ${folder}.`);
  const way = inside(real);
  if (!(await stat(real)).isFile()) throw new Refusal('not-found', `${path} is not a file.`);
  return way;
}

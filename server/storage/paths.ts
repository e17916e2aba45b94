/** Compares paths by their names alone. */
import { isAbsolute, relative, sep } from 'node:path';

/** Whether `path` is the folder, or lies in it. Follow links first where they matter. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return !isAbsolute(way) && way.split(sep)[0] !== '..';
}

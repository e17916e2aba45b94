/** Works out which places a tool call's input names, in each spelling that one of the tools understands. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { homeFolder } from '../finding/search-path.ts';
import type { LaunchOptions } from './profile.ts';

export type Surroundings = Pick<LaunchOptions, 'folder' | 'environment'>;

export function homeOf({ environment }: Pick<Surroundings, 'environment'>): string {
  return homeFolder({ environment, platform: process.platform }) ?? homedir();
}

/** The scheme of an address that is not a file's, such as `skill`. */
export function schemeOf(written: string): string | undefined {
  const scheme = /^[[@]?([a-z][a-z\d+.-]+):\/\//i.exec(written)?.[1]?.toLowerCase();
  return scheme === 'file' ? undefined : scheme;
}

/** Keeps `..` as written, since the ladder reads it both ways. */
export function absolutePath(written: string, { folder, environment }: Surroundings): string {
  // Oh My Pi takes `[path#TAG]`, `@/path` and `:/path` for the path.
  let path = written.replace(/^\[(.*?)(#\w+)?\]$/, '$1').replace(/^:?@?(?=[~/\\]|\.\.|file:|[a-z]:)/i, '');
  if (/^file:/i.test(path)) path = localPathOf(path);
  if (path.startsWith('~')) path = homeOf({ environment }) + sep + path.replace(/^~[\\/]?/, '');
  return isAbsolute(path) ? path : folder + sep + path.replace(/^\.[\\/]/, '');
}

/** One string may be a list, such as `src;/etc` or `{src,/etc}/*`, unless there is such a file. */
export function listedPaths(written: string, surroundings: Surroundings): string[] {
  if (existsSync(absolutePath(written, surroundings))) return [written];
  // What follows a closing brace continues the entries before it.
  const [first = '', ...others] = written.replace(/\}[^\s;,]*/g, '').split(/[\s;,{"]+/);
  // The first entry may be just the start of a name with a space in it.
  const start = absolutePath(first, surroundings);
  const isEntry = first !== written && (existsSync(start) || filesBeforeSelector(start).length > 0);
  return [written, ...(isEntry ? [first] : []), ...others].filter(Boolean);
}

/** Oh My Pi names a part of a file after its path, as in `a.txt:1-5:raw`, `a.zip:b.txt` or `a.db?q=…`. */
export function filesBeforeSelector(path: string): string[] {
  return [...path.matchAll(/(?<=.[^\\/])[:?#]/g)]
    .map(({ index }) => path.slice(0, index))
    .filter((each) => existsSync(each));
}

export function textsIn(input: unknown, ...fields: string[]): string[] {
  const values = fields.flatMap((field): unknown => Object(input)[field]);
  return values.filter((value) => typeof value === 'string');
}

function localPathOf(url: string): string {
  try {
    return fileURLToPath(url);
  } catch {
    return url.replace(/^file:\/*/i, '/');
  }
}

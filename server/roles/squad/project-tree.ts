/** Reads files that came with a repository: never outside it, never without a bound, and in any letter case. */
import { constants } from 'node:fs';
import { lstat, open, opendir, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { decodeText, type Encoding } from '../../storage/encoding.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_LISTED = 5000;

export interface TextFile {
  /** Of a file over the limit, only its end. Line breaks are as they were written. */
  text: string;
  encoding: Encoding;
  whole: boolean;
  modified: Date;
}

/** The message says what is wrong, to follow the file's name, and holds no path. */
export class UnusableFile extends Error {}

export class ProjectTree {
  private constructor(
    /** The real path of the project's folder. */
    readonly folder: string,
    /** From the folder up to the top of its repository. Outside a repository, the folder alone. */
    readonly levels: string[],
  ) {}

  static async open(project: string): Promise<ProjectTree> {
    const folder = await realpath(project);
    const levels = [];
    for (let level = folder; ; level = path.dirname(level)) {
      levels.push(level);
      if (await lstat(path.join(level, '.git')).catch(() => undefined))
        return new ProjectTree(folder, levels);
      if (level === path.dirname(level)) return new ProjectTree(folder, [folder]);
    }
  }

  get root(): string {
    return this.levels.at(-1) ?? this.folder;
  }

  /** From the project's folder, with `/`. */
  relative(file: string): string {
    return path.relative(this.folder, file).split(path.sep).join('/');
  }

  /** Judged by the name alone. Git's own folder does not count: it may hold credentials. */
  holds(file: string): boolean {
    const relative = path.relative(this.root, file);
    const parts = relative.split(path.sep);
    return parts[0] !== '..' && !path.isAbsolute(relative) && !parts.some((part) => /^\.git$/i.test(part));
  }

  /** The path as the disk spells it, or undefined if nothing is there. Throws if any step leads outside. */
  async find(base: string, relative: string): Promise<string | undefined> {
    const wanted = path.resolve(base, relative.replaceAll('\\', '/'));
    if (path.win32.parse(relative).root !== '' || !this.holds(wanted))
      throw new UnusableFile('lies outside the project');
    let found = this.root;
    for (const part of path.relative(this.root, wanted).split(path.sep).filter(Boolean)) {
      const name = await spelling(found, part);
      if (name === undefined) return undefined;
      found = path.join(found, name);
      const real = await realpath(found).catch(() => undefined);
      if (real === undefined) return undefined;
      if (!this.holds(real)) throw new UnusableFile('is behind a link that leads out of the project');
    }
    return found;
  }

  async read(base: string, relative: string): Promise<(TextFile & { path: string }) | undefined> {
    const file = await this.find(base, relative);
    if (file === undefined) return undefined;
    // A committed link could otherwise send the person's ignored `.env` to the model as notes.
    const kinds = [file, await realpath(file).catch(() => file)].map((one) =>
      path.extname(one).toLowerCase(),
    );
    if (kinds[0] !== kinds[1]) throw new UnusableFile('is a link to another kind of file');
    return { ...(await readText(file)), path: file };
  }

  /** The paths in a folder, sorted. Each still has to pass `find` or `read`. */
  async list(base: string, relative: string): Promise<string[]> {
    const folder = await this.find(base, relative);
    return folder === undefined ? [] : (await namesIn(folder)).map((name) => path.join(folder, name));
  }
}

/** Turns what is wrong with one file into a notice, so that the rest is still used. */
export async function orNotice<Result>(
  work: Promise<Result>,
  label: string,
  notify: (notice: string) => void,
): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof UnusableFile)) throw error;
    notify(`${label} ${error.message}, so it is left out.`);
    return undefined;
  }
}

export async function readText(file: string): Promise<TextFile> {
  // Without O_NONBLOCK, opening a pipe waits for a writer.
  const handle = await open(file, constants.O_RDONLY | constants.O_NONBLOCK).catch((error: unknown) => {
    throw new UnusableFile(`cannot be read (${errorCode(error)})`);
  });
  try {
    const status = await handle.stat();
    if (!status.isFile()) throw new UnusableFile('is not an ordinary file');
    const bytesAt = async (position: number, length: number): Promise<Buffer> => {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, position);
      return buffer.subarray(0, bytesRead);
    };
    if (status.size <= MAX_FILE_BYTES) {
      const { text, encoding } = decodeText(await bytesAt(0, status.size));
      return { text, encoding, whole: true, modified: status.mtime };
    }
    const { encoding } = decodeText(await bytesAt(0, 4));
    const evenStart = status.size - MAX_FILE_BYTES + (status.size % 2);
    const end = new TextDecoder(encoding.name).decode(await bytesAt(evenStart, MAX_FILE_BYTES));
    return { text: end.slice(end.indexOf('\n') + 1), encoding, whole: false, modified: status.mtime };
  } finally {
    await handle.close();
  }
}

export async function isFolder(file: string): Promise<boolean> {
  return (await stat(file).catch(() => undefined))?.isDirectory() ?? false;
}

export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : 'unknown error';
}

/** The name in `folder` that equals `wanted`, or else differs from it only in case. */
export async function spelling(folder: string, wanted: string): Promise<string | undefined> {
  // Where the disk ignores case, only the listing tells the spelling that other systems will need.
  if (process.platform === 'linux' && (await lstat(path.join(folder, wanted)).catch(() => undefined)))
    return wanted;
  const names = await namesIn(folder);
  const folded = (name: string): string => name.normalize('NFC').toLowerCase();
  return names.includes(wanted) ? wanted : names.find((name) => folded(name) === folded(wanted));
}

async function namesIn(folder: string): Promise<string[]> {
  const names = [];
  for await (const { name } of await opendir(folder).catch(() => [])) {
    if (names.push(name) === MAX_LISTED) break;
  }
  return names.sort();
}

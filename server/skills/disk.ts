/** Reads files and folders that anybody may have made: within bounds, past no link, and never waiting on a pipe. */
import { constants, type Dirent } from 'node:fs';
import { lstat, open, opendir, realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { isWithin } from '../storage/paths.ts';
import { Flaw } from './problems.ts';

const MARKDOWN_BYTES = 1024 * 1024;
export const LINK_REFUSED = 'Symbolic links are not allowed here. Put a copy in its place.';
export const NOT_A_FILE = 'It is a pipe, socket or device, not an ordinary file. Remove it.';

export interface FileContent {
  content: Buffer;
  /** By its owner. */
  isExecutable: boolean;
}

/** What the person chose may be a link. What a project names must not lead out of it. */
export async function locate(path: string, project?: string | null): Promise<string> {
  if (!isAbsolute(path)) throw new Flaw('The path must be absolute.');
  const real = await realpath(path);
  if (project && !isWithin(await realpath(project), real))
    throw new Flaw(
      'It lies outside the project that names it, or a link leads out. Move it into the project.',
    );
  return real;
}

/** `admit` is told the size before any of it is read, and throws to refuse it. */
export async function readOnce(path: string, admit: (bytes: number) => void): Promise<FileContent> {
  // Windows has neither flag, and opening a device can have effects, so the kind is looked at first.
  const seen = await lstat(path);
  if (seen.isDirectory()) throw new Flaw('It is a folder, not a file.');
  if (!seen.isFile()) throw new Flaw(seen.isSymbolicLink() ? LINK_REFUSED : NOT_A_FILE);
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new Flaw(NOT_A_FILE);
    admit(stats.size);
    const content = Buffer.alloc(stats.size);
    let length = 0;
    while (length < content.length) {
      const { bytesRead } = await file.read(content, length, content.length - length, length);
      if (bytesRead === 0) break;
      length += bytesRead;
    }
    return { content: content.subarray(0, length), isExecutable: (stats.mode & 0o100) !== 0 };
  } finally {
    await file.close();
  }
}

export function admitMarkdown(bytes: number): void {
  if (bytes > MARKDOWN_BYTES) throw new Flaw('It is larger than the limit of 1 MiB. Shorten it.');
}

/** Stops after `most` entries. Sorted by name. */
export async function listSome(folder: string, most: number): Promise<Dirent[]> {
  const entries: Dirent[] = [];
  for await (const entry of await opendir(folder, { bufferSize: 256 })) {
    if (entries.push(entry) >= most) break;
  }
  return entries.sort((one, other) => (one.name < other.name ? -1 : 1));
}

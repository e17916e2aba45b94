/** Reads folders of JSON Lines files that a tool may be writing, may have left damaged, and that may be huge. */
import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { errorMessage } from '../../protocol/refusal.ts';
import { parseJson } from '../../storage/json.ts';
import type { Search } from './store.ts';
import type { Transcript } from './transcript.ts';

const LINE_FEED = 0x0a;
const LONGEST_LINE_BYTES = 64 * 1024 * 1024;

export interface SessionFile {
  path: string;
  size: number;
  updatedAt: number;
  revision: string;
}

export interface ByteRange {
  start?: number;
  /** The first byte that is left out. */
  end?: number;
}

/** The full paths of a folder's entries. A folder that does not exist has none. */
export async function pathsIn(folder: string, options: { recursive?: boolean } = {}): Promise<string[]> {
  try {
    return (await readdir(folder, options)).map((name) => join(folder, name));
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** Remembers what each file says about its session until the file changes, so that listing again is quick. */
export class Headers<Header> {
  private readonly known = new Map<string, { revision: string; header: Header | undefined }>();

  constructor(private readonly read: (file: SessionFile) => Promise<Header | undefined>) {}

  /** A file that cannot be read is reported, and the rest still come. */
  async *of(paths: string[], search: Search): AsyncGenerator<[SessionFile, Header], void> {
    for (const path of paths) {
      try {
        const stats = await stat(path);
        if (!stats.isFile()) continue;
        const revision = `${path} ${stats.size} ${stats.mtimeMs}`;
        const file = { path, size: stats.size, updatedAt: Math.floor(stats.mtimeMs), revision };
        let entry = this.known.get(path);
        if (entry?.revision !== revision) entry = { revision, header: await this.read(file) };
        this.known.set(path, entry);
        if (entry.header !== undefined) yield [file, entry.header];
      } catch (error) {
        if (!isMissing(error)) search.warn(`A session is left out: ${errorMessage(error)}`);
      }
    }
  }
}

/** Hands a file's records to `take` in order, and counts the damaged ones. */
export async function replay(
  path: string,
  transcript: Transcript,
  take: (record: unknown) => void,
  range?: ByteRange,
): Promise<void> {
  for await (const record of recordsIn(path, range)) {
    if (record === undefined) transcript.unreadable++;
    else take(record);
    if (transcript.isFull) return;
  }
}

/** Yields `undefined` for a line that is not JSON. An unfinished last line is still being written, and is passed over. */
export async function* recordsIn(path: string, { start, end = Infinity }: ByteRange = {}): AsyncGenerator {
  let pieces: Buffer[] = [];
  let length = 0;
  const keep = (piece: Buffer): void => {
    length += piece.length;
    if (length <= LONGEST_LINE_BYTES) pieces.push(piece);
  };
  // Trimming also drops a byte order mark and a carriage return.
  const takeLine = (): string => {
    const line = Buffer.concat(pieces).toString().trim();
    pieces = [];
    length = 0;
    return line;
  };
  for await (const chunk of createReadStream(path, { start, end: end - 1 }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let to = chunk.indexOf(LINE_FEED); to >= 0; to = chunk.indexOf(LINE_FEED, from)) {
      keep(chunk.subarray(from, to));
      from = to + 1;
      const line = takeLine();
      if (line) yield parseJson(line);
    }
    keep(chunk.subarray(from));
  }
  const last = parseJson(takeLine());
  if (last !== undefined) yield last;
}

export function isMissing(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
}

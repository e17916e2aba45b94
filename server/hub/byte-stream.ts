/** Writes a stream of bytes in large chunks, for the hub and its client alike. */
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

/** A socket hands over 64 KB at a time, and a disk call for each is most of a transfer's cost. */
export const CHUNK_BYTES = 1024 * 1024;

export interface Written {
  bytes: number;
  sha256: string;
}

/** Holds about a chunk at a time, and syncs the file. `check` may throw at the size so far. The caller cleans up. */
export async function writeStream(
  source: AsyncIterable<Buffer>,
  target: { path: string; mode: number; check?: (bytes: number) => void },
): Promise<Written> {
  const file = await open(target.path, 'wx', target.mode);
  try {
    const written = await writeChunks(source, (chunk) => file.appendFile(chunk), target.check);
    await file.sync();
    return written;
  } finally {
    await file.close();
  }
}

export async function writeChunks(
  source: AsyncIterable<Buffer>,
  write: (chunk: Buffer) => Promise<unknown>,
  check?: (bytes: number) => void,
): Promise<Written> {
  const hash = createHash('sha256');
  const unwritten: Buffer[] = [];
  let [bytes, writtenBytes] = [0, 0];
  for await (const chunk of source) {
    bytes += chunk.length;
    check?.(bytes);
    hash.update(chunk);
    unwritten.push(chunk);
    if (bytes - writtenBytes < CHUNK_BYTES) continue;
    await write(Buffer.concat(unwritten.splice(0)));
    writtenBytes = bytes;
  }
  if (bytes > writtenBytes) await write(Buffer.concat(unwritten));
  return { bytes, sha256: hash.digest('hex') };
}

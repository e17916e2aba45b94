/** Writes a stream of bytes to a new file, for the hub and its client alike. */
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';

export interface Written {
  bytes: number;
  sha256: string;
}

/** Holds one chunk at a time, and syncs the file. `check` may throw at the size so far. The caller cleans up. */
export async function writeStream(
  source: AsyncIterable<Buffer>,
  target: { path: string; mode: number; check?: (bytes: number) => void },
): Promise<Written> {
  const hash = createHash('sha256');
  let bytes = 0;
  const file = await open(target.path, 'wx', target.mode);
  try {
    for await (const chunk of source) {
      bytes += chunk.length;
      target.check?.(bytes);
      hash.update(chunk);
      await file.appendFile(chunk);
    }
    await file.sync();
  } finally {
    await file.close();
  }
  return { bytes, sha256: hash.digest('hex') };
}

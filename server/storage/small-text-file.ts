/** Reads a small text file that people edit, such as the settings. */
import { readFile, stat } from 'node:fs/promises';
import { decodeText, type DecodedText } from './encoding.ts';

const MAX_BYTES = 1024 * 1024;

/** A missing file reads as an empty one. Looking first keeps a pipe or a huge file from holding the server up. */
export async function readSmallTextFile(path: string): Promise<DecodedText> {
  try {
    const found = await stat(path);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > MAX_BYTES) throw new Error('it is larger than 1 MB');
    return decodeText(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    return decodeText(Buffer.alloc(0));
  }
}

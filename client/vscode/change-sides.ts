/** Works out the two sides of a diff editor from the hunks of an edit that waits for approval. */
import { readFile, stat } from 'node:fs/promises';
import { applyPatch } from 'diff';
import type { FileChange } from '../../server/protocol/index.ts';

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

export interface Sides {
  before: string;
  after: string;
  /** False when the hunks do not fit the file as it is now. The sides then hold only the hunks' own lines. */
  whole: boolean;
}

export async function sidesOf({ path, change, diff }: FileChange): Promise<Sides> {
  const hunks = diff.replaceAll('\r\n', '\n').replace(/^([-+ ])\uFEFF/gm, '$1');
  const before = change === 'add' ? '' : await currentText(path);
  const after = before !== undefined && (change === 'delete' ? '' : patched(before, hunks));
  if (before !== undefined && after !== false) return { before, after, whole: true };
  return { before: side(hunks, '-'), after: side(hunks, '+'), whole: false };
}

async function currentText(path: string): Promise<string | undefined> {
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > LARGEST_FILE_BYTES) return undefined;
    return (await readFile(path, 'utf8')).replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  } catch {
    return undefined;
  }
}

function patched(text: string, hunks: string): string | false {
  try {
    return applyPatch(text, hunks);
  } catch {
    // The library refuses a hunk whose header miscounts its lines.
    return false;
  }
}

function side(hunks: string, sign: '-' | '+'): string {
  return hunks
    .split('\n')
    .flatMap((line) => {
      if (line.startsWith('@@')) return `${line}\n`;
      return line.startsWith(sign) || line.startsWith(' ') ? `${line.slice(1)}\n` : [];
    })
    .join('');
}

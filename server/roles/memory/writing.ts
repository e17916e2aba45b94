/** Adds to the project's files without replacing a byte, and without following any link. */
import { constants } from 'node:fs';
import { lstat, mkdir, open, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { encodeText } from '../../storage/encoding.ts';
import { errorCode, readText, spelling, UnusableFile, type TextFile } from '../squad/project-tree.ts';

const { O_APPEND, O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_WRONLY } = constants;

/** Even a link that stays in the project is refused: it could lead an agent that is read-only to a script. */
export async function makeFolder(base: string, names: string[]): Promise<string> {
  let folder = base;
  for (const name of names) {
    folder = path.join(folder, (await spelling(folder, name)) ?? name);
    await mkdir(folder).catch(unlessItExists);
    if (!(await lstat(folder)).isDirectory())
      throw new UnusableFile(`cannot be written, because ${name} is a link or a file instead of a folder`);
  }
  return folder;
}

/** False when something already has that name. */
export function createFile(file: string, text: string): Promise<boolean> {
  return writeFile(file, text, { flag: 'wx' }).then(() => true, unlessItExists);
}

/**
 * Appends one line, in the file's own encoding and line breaks. It is a single write in append mode, so writers in
 * other processes need no lock. Returns false, and writes nothing, when `isThere` finds it in the file's text.
 */
export async function appendLine(
  file: string,
  { line, header, isThere }: { line: string; header: string; isThere: (text: string) => boolean },
): Promise<boolean> {
  // An editor or git may replace the file between the opening and the write, so the result is read back.
  for (let attempt = 0; attempt < 4; attempt++) {
    const status = await lstat(file).catch(() => undefined);
    if (status && !status.isFile()) throw new UnusableFile('is a link, or not an ordinary file');
    const present = status && (await readText(file));
    if (present && isThere(present.text)) return attempt > 0;
    const handle = await open(file, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
    try {
      await handle.appendFile(addition(present, header, line));
      await handle.sync();
    } finally {
      await handle.close();
    }
  }
  throw new UnusableFile('keeps being replaced by another program');
}

function addition(present: TextFile | undefined, header: string, line: string): Buffer {
  const { text = '', whole = true } = present ?? {};
  const opening = text === '' && whole ? `${header}\n\n` : /[\r\n]$/.test(text) ? '' : '\n';
  const lineBreak = text.includes('\r\n') ? '\r\n' : '\n';
  const encoding = { name: present?.encoding.name ?? 'utf-8', byteOrderMark: false };
  return encodeText(`${opening}${line}\n`.replaceAll('\n', lineBreak), encoding);
}

function unlessItExists(error: unknown): false {
  if (errorCode(error) !== 'EEXIST') throw error;
  return false;
}

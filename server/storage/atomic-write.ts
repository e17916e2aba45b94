/** Replaces a file in one step, so that a reader or a crash never meets half of it. */
import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { access, mkdir, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const MAX_LINKS = 40;
const WINDOWS_RETRIES = 10;

/** Writes through a symbolic link and keeps the file's mode. A new file is private to its owner. */
export async function writeAtomically(file: string, bytes: Buffer): Promise<void> {
  const target = await followLinks(file);
  const existing = await stat(target).catch(() => undefined);
  // A rename would replace even a file that the person made read-only.
  if (existing) await access(target, constants.W_OK);
  await mkdir(path.dirname(target), { recursive: true, mode: 0o700 });

  const temporary = `${target}.${randomUUID()}.tmp`;
  try {
    const handle = await open(temporary, 'wx', 0o600);
    try {
      await handle.writeFile(bytes);
      if (existing) await handle.chmod(existing.mode & 0o777);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await replace(temporary, target);
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Unlike `realpath`, this also follows a link whose target does not exist yet. */
async function followLinks(file: string): Promise<string> {
  let current = file;
  for (let links = 0; links < MAX_LINKS; links++) {
    const target = await readlink(current).catch(() => undefined);
    if (target === undefined) return current;
    current = path.resolve(await realpath(path.dirname(current)), target);
  }
  throw new Error('its symbolic links form a loop');
}

/** Windows refuses for a moment while a reader or a virus scanner has the file open. */
async function replace(from: string, to: string): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await rename(from, to);
    } catch (error) {
      if (process.platform !== 'win32' || attempt > WINDOWS_RETRIES) throw error;
      await delay(attempt * 20);
    }
  }
}

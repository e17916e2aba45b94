/** Copies a SQLite hub, running or not, as it is at one moment. */
import { closeSync, openSync, rmSync } from 'node:fs';
import { errorMessage, Refusal } from '../../protocol/refusal.ts';
import { openSqlite } from '../../storage/sqlite.ts';

/** The source is not migrated, so a newer Band can make the backup that precedes its own first start. */
export function backUpSqlite(source: string, target: string): void {
  try {
    // SQLite takes an empty file, and leaves its permissions.
    closeSync(openSync(target, 'wx', 0o600));
  } catch (error) {
    const exists = (error as NodeJS.ErrnoException).code === 'EEXIST';
    const cause = exists ? `${target} exists already` : `Cannot write the backup: ${errorMessage(error)}`;
    throw new Refusal('invalid-input', `${cause}. Name a new file in a folder that exists.`);
  }
  const file = openSqlite(source);
  try {
    file.exec('PRAGMA busy_timeout = 5000; PRAGMA synchronous = FULL');
    file.prepare('vacuum into ?').run([target]);
  } catch (cause) {
    rmSync(target, { force: true });
    throw new Error(`Cannot back up ${source}: ${errorMessage(cause)}`, { cause });
  } finally {
    file.close();
  }
}

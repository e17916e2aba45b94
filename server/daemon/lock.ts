/** Makes a server the only one in its home. */
import { openSqlite } from '../storage/sqlite.ts';

/**
 * Returns the way to let go, or undefined if another process has the lock. It is SQLite's file lock,
 * because the system lifts that when its holder dies: there is never a stale lock to judge.
 */
export function takeLock(path: string): (() => void) | undefined {
  const file = openSqlite(path);
  try {
    file.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => file.close();
  } catch (error) {
    file.close();
    if (/locked|busy/i.test(String(error))) return undefined;
    throw new Error(`Cannot lock ${path}: ${String(error)}. Delete that file and try again.`, {
      cause: error,
    });
  }
}

/**
 * Lends connections, for reading only, to a database that a coding tool owns. One is shared until it has been idle
 * for a while, because libsql frees a closed connection's files only when it is garbage collected.
 */
import { stat } from 'node:fs/promises';
import { openSqlite, type SqliteFile } from '../../storage/sqlite.ts';
import { isMissing } from './files.ts';

const IDLE_MS = 30_000;

const connections = new Map<string, { database: SqliteFile; borrowers: number; idle?: NodeJS.Timeout }>();

/** Undefined when there is no such file, which opening would make. */
export async function borrowDatabase(
  path: string,
): Promise<{ database: SqliteFile; giveBack(): void } | undefined> {
  const stats = await stat(path).catch((error: unknown) =>
    isMissing(error) ? undefined : Promise.reject(error),
  );
  if (!stats?.isFile()) return undefined;
  // The file may have been replaced.
  const key = `${path} ${stats.ino}`;
  const connection = connections.get(key) ?? { database: openForReading(path), borrowers: 0 };
  connections.set(key, connection);
  connection.borrowers++;
  clearTimeout(connection.idle);
  const close = (): void => {
    connections.delete(key);
    connection.database.close();
  };
  return {
    database: connection.database,
    giveBack() {
      if (--connection.borrowers === 0) connection.idle = setTimeout(close, IDLE_MS).unref();
    },
  };
}

function openForReading(path: string): SqliteFile {
  const database = openSqlite(path);
  database.exec('pragma query_only = on; pragma busy_timeout = 250');
  return database;
}

/** A durable, versioned kysely database in one SQLite file. */
import { closeSync, existsSync, openSync } from 'node:fs';
import { Kysely, SqliteDialect, sql, type SqliteDatabase } from 'kysely';
import { openSqlite, type SqliteFile, type SqliteStatement, type SqlValue } from './sqlite.ts';

/** Migration N of a store is entry N - 1 of its list. A released entry is never edited or moved. */
export type Migration = (database: Kysely<unknown>) => Promise<void>;

const CACHED_STATEMENTS = 200;

export async function openDatabase<Tables>(path: string, migrations: Migration[]): Promise<Kysely<Tables>> {
  let file: SqliteFile | undefined;
  try {
    // SQLite gives its side files the permissions of the main one. An existing file is left alone,
    // because closing any descriptor of it drops the locks that this process holds.
    if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
    file = openSqlite(path);
    file.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL');
    file.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');
    const database = new Kysely<Tables>({ dialect: new SqliteDialect({ database: forKysely(file) }) });
    await migrate(database as Kysely<unknown>, migrations);
    return database;
  } catch (cause) {
    file?.close();
    const reason = cause instanceof Error ? cause.message : String(cause);
    const advice = /not a database|malformed/.test(reason)
      ? '. The file is damaged: restore a backup, or move it away to start afresh.'
      : '';
    throw new Error(`Cannot open ${path}: ${reason}${advice}`, { cause });
  }
}

async function migrate(database: Kysely<unknown>, migrations: Migration[]): Promise<void> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(database);
  const { rows } = await sql<{
    version: number | null;
  }>`select max(version) as version from migrations`.execute(database);
  const stored = rows[0]?.version ?? 0;
  if (stored > migrations.length) {
    throw new Error(
      `a newer Band wrote it (format ${stored}; this one reads up to ${migrations.length}). Update Band.`,
    );
  }
  for (const [offset, migration] of migrations.slice(stored).entries()) {
    await database.transaction().execute(async (transaction) => {
      await migration(transaction);
      await sql`insert into migrations (version) values (${stored + offset + 1})`.execute(transaction);
    });
  }
}

function forKysely(file: SqliteFile): SqliteDatabase {
  const statements = new Map<string, SqliteStatement>();
  return {
    close() {
      try {
        // libsql stays open until its statements are collected, so it would leave the log unmerged.
        file.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
      } finally {
        file.close();
      }
    },
    prepare(text) {
      if (statements.size > CACHED_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? file.prepare(text);
      statements.set(text, statement);
      return {
        reader: /^\s*(select|with|pragma)\b|\breturning\b/i.test(text),
        all: (parameters) => statement.all(parameters.map(toSqlValue)),
        iterate: (parameters) => statement.all(parameters.map(toSqlValue)).values(),
        run: (parameters) => ({ changes: statement.run(parameters.map(toSqlValue)), lastInsertRowid: 0 }),
      };
    },
  };
}

/** Neither engine binds booleans, and libsql aborts the process on one. */
function toSqlValue(value: unknown): SqlValue {
  if (typeof value === 'boolean') return Number(value);
  return (value ?? null) as SqlValue;
}

/** A durable, versioned kysely database in one SQLite file. */
import { closeSync, existsSync, openSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import {
  CompiledQuery,
  Kysely,
  SqliteDialect,
  SqliteDriver,
  sql,
  type DatabaseConnection,
  type Dialect,
  type SqliteDatabase,
  type TransactionSettings,
} from 'kysely';
import { errorMessage } from '../protocol/refusal.ts';
import { adviceOn, explainFault, StorageFault } from './faults.ts';
import { openSqlite, type SqliteFile, type SqliteStatement, type SqlValue } from './sqlite.ts';

/** Migration N of a store is entry N - 1 of its list. A released entry is never edited or moved. */
export type Migration = (database: Kysely<unknown>) => Promise<void>;

const CACHED_STATEMENTS = 200;

/** Every text that a statement binds passes through `cleanText`. */
export async function openDatabase<Tables>(
  path: string,
  migrations: Migration[],
  cleanText = (text: string): string => text,
): Promise<Kysely<Tables>> {
  let file: SqliteFile | undefined;
  try {
    // SQLite gives its side files the permissions of the main one. An existing file is left alone,
    // because closing any descriptor of it drops the locks that this process holds.
    if (!existsSync(path)) closeSync(openSync(path, 'a', 0o600));
    file = openSqlite(path);
    await useWriteAheadLog(file);
    file.exec('PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');
    const database = new Kysely<Tables>({ dialect: dialectFor(forKysely(path, file, cleanText)) });
    await migrate(database as Kysely<unknown>, migrations);
    return database;
  } catch (error) {
    file?.close();
    const cause = error instanceof StorageFault ? error.cause : error;
    const advice = adviceOn(cause);
    throw new StorageFault(`Cannot open ${path}: ${errorMessage(cause)}${advice ? `. ${advice}` : ''}`, {
      cause,
    });
  }
}

/** Each step reads the format again in its own transaction, since another process may be migrating too. */
export async function migrate(database: Kysely<unknown>, migrations: Migration[]): Promise<void> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(database);
  while ((await storedFormat(database, migrations)) < migrations.length) {
    await database.transaction().execute(async (transaction) => {
      const stored = await storedFormat(transaction, migrations);
      const migration = migrations[stored];
      if (!migration) return;
      await migration(transaction);
      await sql`insert into migrations (version) values (${stored + 1})`.execute(transaction);
    });
  }
}

async function storedFormat(database: Kysely<unknown>, migrations: Migration[]): Promise<number> {
  const query = sql<{ version: number | null }>`select max(version) as version from migrations`;
  const stored = (await query.execute(database)).rows[0]?.version ?? 0;
  if (stored <= migrations.length) return stored;
  throw new Error(
    `a newer Band wrote it (format ${stored}; this one reads up to ${migrations.length}). Update Band.`,
  );
}

/** Of two processes that switch a new file at once, SQLite refuses one without waiting. */
async function useWriteAheadLog(file: SqliteFile): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return file.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL');
    } catch (error) {
      if (attempt === 3 || !/locked|busy/i.test(String(error))) throw error;
      await delay(100 * attempt);
    }
  }
}

/** A writer locks at its start. One that has read first could not wait for another process, only fail. */
class LockingDriver extends SqliteDriver {
  override async beginTransaction(
    connection: DatabaseConnection,
    settings?: TransactionSettings,
  ): Promise<void> {
    await connection.executeQuery(
      CompiledQuery.raw(settings?.accessMode === 'read only' ? 'begin' : 'begin immediate'),
    );
  }

  /** On a full disk SQLite has rolled back by itself, and its complaint about a second time would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    try {
      await super.rollbackTransaction(connection);
    } catch (error) {
      if (!errorMessage(error).includes('no transaction is active')) throw error;
    }
  }
}

function dialectFor(database: SqliteDatabase): Dialect {
  return Object.assign(new SqliteDialect({ database }), {
    createDriver: () => new LockingDriver({ database }),
  });
}

function forKysely(path: string, file: SqliteFile, cleanText: (text: string) => string): SqliteDatabase {
  const bind = (values: readonly unknown[]): SqlValue[] =>
    values.map((value) => (typeof value === 'string' ? cleanText(value) : toSqlValue(value)));
  const statements = new Map<string, SqliteStatement>();
  const explained = <Result>(work: () => Result): Result => {
    try {
      return work();
    } catch (error) {
      throw explainFault(path, error);
    }
  };
  return {
    close() {
      try {
        // libsql stays open until its statements are collected, so it would leave the log unmerged.
        file.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
      } catch (error) {
        // With no room to merge it, the log stays, and the next start reads it.
        if (adviceOn(error) === undefined) throw error;
      } finally {
        file.close();
      }
    },
    prepare(text) {
      if (statements.size > CACHED_STATEMENTS) statements.clear();
      const statement = statements.get(text) ?? explained(() => file.prepare(text));
      statements.set(text, statement);
      return {
        reader: /^\s*(select|with|pragma)\b|\breturning\b/i.test(text),
        all: (parameters) => explained(() => statement.all(bind(parameters))),
        iterate: (parameters) => explained(() => statement.all(bind(parameters))).values(),
        run: (parameters) => ({
          changes: explained(() => statement.run(bind(parameters))),
          lastInsertRowid: 0,
        }),
      };
    },
  };
}

/** Neither engine binds booleans, and libsql aborts the process on one. */
function toSqlValue(value: unknown): SqlValue {
  if (typeof value === 'boolean') return Number(value);
  return (value ?? null) as SqlValue;
}

/** Opens a SQLite file on whichever engine this Node has, behind one small synchronous interface. */
import { createRequire } from 'node:module';

export type SqlValue = string | number | bigint | Uint8Array | null;

export interface SqliteStatement {
  all(parameters: readonly SqlValue[]): unknown[];
  /** Returns the number of rows changed. */
  run(parameters: readonly SqlValue[]): number;
}

export interface SqliteFile {
  exec(sql: string): void;
  prepare(sql: string): SqliteStatement;
  close(): void;
}

interface LibsqlDatabase extends Pick<SqliteFile, 'exec' | 'close'> {
  prepare(sql: string): {
    all(parameters: readonly SqlValue[]): unknown[];
    run(parameters: readonly SqlValue[]): { changes: number };
  };
}

const load = createRequire(import.meta.url);

export function openSqlite(path: string): SqliteFile {
  const builtIn = loadBuiltIn();
  return builtIn ? openBuiltIn(builtIn, path) : openLibsql(path);
}

function loadBuiltIn(): typeof import('node:sqlite') | undefined {
  try {
    return load('node:sqlite') as typeof import('node:sqlite');
  } catch {
    return undefined;
  }
}

function openBuiltIn({ DatabaseSync }: typeof import('node:sqlite'), path: string): SqliteFile {
  const database = new DatabaseSync(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      return {
        all: (parameters) => statement.all(...parameters),
        run: (parameters) => Number(statement.run(...parameters).changes),
      };
    },
  };
}

function openLibsql(path: string): SqliteFile {
  let Database: new (path: string) => LibsqlDatabase;
  try {
    Database = load('libsql') as typeof Database;
  } catch (cause) {
    throw new Error(
      `Node ${process.versions.node} has no SQLite and the optional package libsql did not load. ` +
        'Use Node 22.13 or later, or install Band again without --omit=optional.',
      { cause },
    );
  }
  const database = new Database(path);
  return {
    exec: (sql) => database.exec(sql),
    close: () => database.close(),
    prepare(sql) {
      const statement = database.prepare(sql);
      // Parameters go as one array: libsql aborts the process on a lone Buffer.
      return {
        all: (parameters) => statement.all(parameters),
        run: (parameters) => statement.run(parameters).changes,
      };
    },
  };
}

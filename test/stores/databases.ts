/** The databases that Band keeps, and their samples: SQL text, one statement after another, for each format. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrations as hub } from '../../server/hub/store/migrations.ts';
import { openSqlite, type SqliteFile } from '../../server/storage/sqlite.ts';
import { migrations as spending } from '../../server/team/budget/day-ledger.ts';
import { migrations as team } from '../../server/team/store/database.ts';

export const SAMPLES = join(import.meta.dirname, 'samples');

export const databases = { hub, team, spending };

export type Rows = Record<string, Record<string, unknown>[]>;

export function samplePath(name: string, format: number): string {
  return join(SAMPLES, `${name}-${format}.sql`);
}

/** Makes the store at `path`, and returns its rows. `edit` may put other folders in place of the sample's. */
export function unpack(name: string, format: number, path: string, edit = (text: string) => text): Rows {
  return withFile(path, (file) => {
    const statements = edit(readFileSync(samplePath(name, format), 'utf8'));
    file.exec(`pragma foreign_keys = off; begin; ${statements} commit`);
    return rowsIn(file);
  });
}

export function withFile<Result>(path: string, work: (file: SqliteFile) => Result): Result {
  const file = openSqlite(path);
  try {
    return work(file);
  } finally {
    file.close();
  }
}

/** In the order of their making. */
export function schemaIn(file: SqliteFile): { type: string; name: string; sql: string }[] {
  const query = 'select type, name, sql from sqlite_master where sql is not null order by rowid';
  return file.prepare(query).all([]) as never;
}

function rowsIn(file: SqliteFile): Rows {
  const tables = schemaIn(file).filter(({ type }) => type === 'table');
  const rowsOf = (table: string) => file.prepare(`select * from ${table}`).all([]).map(plainRow);
  return Object.fromEntries(tables.map(({ name }) => [name, rowsOf(name)]));
}

/** Each engine has its own kind of object and of bytes. */
export function plainRow(row: unknown): Record<string, unknown> {
  const plain = (value: unknown) =>
    typeof value === 'object' && value ? Buffer.from(new Uint8Array(value as ArrayBuffer)) : value;
  return Object.fromEntries(Object.entries(row as object).map(([column, value]) => [column, plain(value)]));
}

export function dump(file: SqliteFile): string {
  const inserts = Object.entries(rowsIn(file)).flatMap(([table, rows]) =>
    rows.map((row) => `insert into ${table} values (${Object.values(row).map(literal).join(', ')})`),
  );
  return [...schemaIn(file).map(({ sql }) => sql), ...inserts].map((statement) => `${statement};\n`).join('');
}

function literal(value: unknown): string {
  if (Buffer.isBuffer(value)) return `x'${value.toString('hex')}'`;
  return typeof value === 'string' ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value);
}

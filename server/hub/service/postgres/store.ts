/** A shared hub's store on PostgreSQL, which any number of replicas open together. */
import { Kysely, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { migrate } from '../../../storage/database.ts';
import { postgresMigrations } from '../../store/migrations.ts';
import { Store, type Turns } from '../../store/store.ts';
import type { Tables } from '../../store/tables.ts';
import type { PostgresAddress } from '../address.ts';
import type { Logger } from '../logger.ts';
import { RateLimit } from '../rate-limit.ts';
import { PostgresBus } from './bus.ts';
import { MIGRATION_LOCK, WRITERS_LOCK } from './locks.ts';
import { connectionSettings, createPool, reasonOf } from './pool.ts';

/** The first that has `idle_session_timeout`. */
const OLDEST_VERSION = 14;

const turns: Turns = {
  async take(transaction, scope) {
    const lock = scope === 'room' ? 'pg_advisory_xact_lock_shared' : 'pg_advisory_xact_lock';
    await sql.raw(`select ${lock}(${WRITERS_LOCK})`).execute(transaction);
  },
  // A serialization failure or a deadlock, as with a statement that somebody runs beside the hub.
  isWorthRepeating: (error) =>
    error instanceof pg.DatabaseError && ['40001', '40P01'].includes(error.code ?? ''),
};

const advice: [codes: RegExp, advice: string][] = [
  [/^28/, 'Check the user and the password.'],
  [/^3D000$/, 'Create the database first.'],
  [/^42501$/, 'Make that user the owner of the database.'],
  [/^42P07$/, 'Give the hub a database of its own.'],
  [/^E[A-Z_]+$/, 'Check that PostgreSQL runs there and takes connections from this machine.'],
];

export async function openPostgresStore(
  { url, shown }: PostgresAddress,
  use: 'serve' | 'command',
  logger: Logger,
): Promise<Store> {
  const bus = new PostgresBus(url, logger);
  try {
    await prepare(url);
    if (use === 'serve') await bus.listen();
  } catch (cause) {
    const { code = '' } = cause as { code?: string };
    const fix = advice.find(([codes]) => codes.test(code))?.[1] ?? '';
    throw new Error(`Cannot open ${shown}: ${reasonOf(cause).replace(/\.?$/, '.')} ${fix}`.trimEnd(), {
      cause,
    });
  }
  // In an outage every request has the same to say.
  const reports = new RateLimit(6);
  const pool = createPool(url, (error) => {
    if (reports.take('outage') === 0) logger('error', 'database_unavailable', { reason: reasonOf(error) });
  });
  return new Store(new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) }), bus, turns);
}

/** On a connection of its own: a migration may take long, and the lock ends with the connection. */
async function prepare(url: string): Promise<void> {
  const pool = new pg.Pool({ ...connectionSettings(url), max: 1 });
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const database = new Kysely<unknown>({ dialect: new PostgresDialect({ pool }) });
  try {
    await database.connection().execute(async (connection) => {
      await checkServer(connection);
      await sql.raw(`select pg_advisory_lock(${MIGRATION_LOCK})`).execute(connection);
      await migrate(connection, postgresMigrations);
    });
  } finally {
    await database.destroy();
  }
}

async function checkServer(database: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ version: number; encoding: string }>`
    select current_setting('server_version_num')::int / 10000 as version,
      current_setting('server_encoding') as encoding`.execute(database);
  for (const { version, encoding } of rows) {
    if (version < OLDEST_VERSION)
      throw new Error(`it is PostgreSQL ${version}. Use ${OLDEST_VERSION} or later.`);
    if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}. Create it with --encoding UTF8.`);
  }
}

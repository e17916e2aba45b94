/** Connections to PostgreSQL that take and give values as SQLite does, and turn an outage into a refusal. */
import type { PostgresPool, PostgresPoolClient } from 'kysely';
import pg from 'pg';
import { NotNow } from '../../refusal.ts';
import { storable } from '../../wire/fields.ts';

const POOL_SIZE = 10;

/** The connection, the server's resources or its operator failed, or it has become a standby. */
const OUTAGE_CODES = /^(08|53|57|25P03|25006|55P03)/;

export function connectionSettings(url: string): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  // Times in milliseconds and counts are far below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  return {
    connectionString: url,
    fallback_application_name: 'band hub',
    connectionTimeoutMillis: 10_000,
    keepAlive: true,
    // A replica that hangs in a transaction must not keep the others' writers waiting.
    idle_in_transaction_session_timeout: 20_000,
    types,
  };
}

export function databaseAway(): NotNow {
  return new NotNow(
    503,
    'database_unavailable',
    'The hub cannot reach its database. Try again in a moment.',
    2,
  );
}

export function createPool(url: string, onOutage: (error: unknown) => void): PostgresPool {
  const timeouts = { statement_timeout: 60_000, query_timeout: 65_000 };
  const pool = new pg.Pool({ ...connectionSettings(url), ...timeouts, max: POOL_SIZE });
  // Unheard, either error would end the process. Whoever uses the connection learns of it from a query.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const refuse = (error: unknown): never => {
    onOutage(error);
    throw databaseAway();
  };
  return { connect: async () => lend(await pool.connect().catch(refuse), refuse), end: () => pool.end() };
}

function lend(client: pg.PoolClient, refuse: (error: unknown) => never): PostgresPoolClient {
  let isBroken = false;
  const query = async (text: string, parameters: readonly unknown[]): Promise<pg.QueryResult> => {
    // A rollback would only wait for the same silence again. Closing the connection undoes as much.
    if (isBroken) throw databaseAway();
    try {
      return await client.query(text, parameters.map(toParameter));
    } catch (error) {
      isBroken = !(error instanceof pg.DatabaseError) || OUTAGE_CODES.test(error.code ?? '');
      if (isBroken) refuse(error);
      throw error;
    }
  };
  // Kysely's other form of `query` takes a cursor, which the hub never uses.
  return { query: query as unknown as PostgresPoolClient['query'], release: () => client.release(isBroken) };
}

function toParameter(value: unknown): unknown {
  return typeof value === 'string' ? storable(value) : value;
}

/** A refused connection to a name with two addresses is an error with no message of its own. */
export function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return error.errors.map(reasonOf).join('; ');
  return error instanceof Error ? error.message : String(error);
}

/** Real PostgreSQL: one throwaway cluster for a test process, started on first use, with a database for each test. */
import { spawn, spawnSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, existsSync, realpathSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { findProgram, requireProgram } from './prerequisite.ts';
import { testCache } from './tools.ts';

export interface TestDatabase {
  name: string;
  /** Holds `DATABASE_PASSWORD`, for tests that look for it in what is printed. */
  url: string;
  query<Row extends object = any>(text: string, values?: unknown[]): Promise<Row[]>;
  /** Ends its connections and refuses new ones, or takes them again. */
  setReachable(reachable: boolean): Promise<void>;
  drop: () => Promise<void>;
}

export const DATABASE_PASSWORD = 'dummy-database-password';

const DEBIAN = '/usr/lib/postgresql';
const NOBODY = 65_534;

const postgres = {
  names: [
    join(testCache, 'postgresql', 'bin', 'initdb'),
    'initdb',
    ...(existsSync(DEBIAN)
      ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin', 'initdb'))
      : []),
  ],
  install: 'Install PostgreSQL 14 or later.',
};

/** It ends with its standard input, so not even a killed test process leaves it behind. */
const CLUSTER_SCRIPT = `
"$1/initdb" -D "$2/data" -U band -A trust -E UTF8 --no-locale --no-sync >&2 || exit
"$1/postgres" -D "$2/data" -k "$2" -c listen_addresses= -c fsync=off -c full_page_writes=off \\
  -c shared_buffers=32MB -c autovacuum=off -c wal_level=minimal -c max_wal_senders=0 &
trap '' INT TERM HUP
read -r _
kill -QUIT $!
wait
rm -rf "$2"`;

let cluster: Promise<string> | undefined;
let created = 0;

/** Call from a `before` or `beforeEach` hook. */
export function requirePostgres(suite: Mocha.Context): void {
  requireProgram(suite, postgres);
}

/** The path of one of PostgreSQL's programs, such as `pg_dump`. */
export function postgresProgram(name: string): string {
  const initdb = findProgram(...postgres.names);
  if (!initdb) throw new Error(`initdb is not installed. ${postgres.install}`);
  return join(dirname(realpathSync(initdb)), name);
}

export async function createDatabase(options = ''): Promise<TestDatabase> {
  const folder = await (cluster ??= startCluster());
  const urlOf = (name: string) => `postgres://band:${DATABASE_PASSWORD}@localhost/${name}?host=${folder}`;
  const administer = async (text: string) => {
    await query(urlOf('postgres'), text);
  };
  const name = `hub_${++created}`;
  await administer(`create database ${name} ${options}`);
  return {
    name,
    url: urlOf(name),
    query: (text, values) => query(urlOf(name), text, values),
    async setReachable(reachable) {
      await administer(`alter database ${name} allow_connections ${reachable}`);
      if (reachable) return;
      await administer(
        `select pg_terminate_backend(pid, 30000) from pg_stat_activity where datname = '${name}'`,
      );
    },
    drop: () => administer(`drop database if exists ${name} with (force)`),
  };
}

async function query(url: string, text: string, values?: unknown[]): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Answers with the folder of its socket. It has no port, so clusters never collide. */
async function startCluster(): Promise<string> {
  const programs = dirname(postgresProgram('initdb'));
  const folder = mkdtempSync(join(tmpdir(), 'band-pg-'));
  const { prefix, ...user } = asOrdinaryUser(folder);
  const [program, ...words] = [...prefix, 'sh', '-c', CLUSTER_SCRIPT, 'sh', programs, folder];
  const child = spawn(program, words, {
    ...user,
    cwd: folder,
    env: { PATH: '/usr/bin:/bin', LC_ALL: 'C' },
    stdio: ['pipe', 'ignore', 'pipe'],
  });
  let printed = '';
  await new Promise<void>((resolve, reject) => {
    child.on('error', reject).on('exit', () => reject(new Error(`PostgreSQL did not start:\n${printed}`)));
    child.stderr.on('data', (text: Buffer) => {
      printed = (printed + text.toString()).slice(-4000);
      if (printed.includes('ready to accept connections')) resolve();
      else if (printed.includes('FATAL')) reject(new Error(`PostgreSQL did not start:\n${printed}`));
    });
  });
  for (const handle of [child, child.stdin as Socket, child.stderr as Socket]) handle.unref();
  return folder;
}

/** PostgreSQL refuses to run as root. In a user namespace it can still read programs below root's home. */
function asOrdinaryUser(folder: string): { prefix: string[]; uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return { prefix: [] };
  const mapping = [`--map-user=${NOBODY}`, `--map-group=${NOBODY}`];
  if (spawnSync('unshare', [...mapping, 'true']).status === 0) return { prefix: ['unshare', ...mapping] };
  chmodSync(folder, 0o777);
  return { prefix: [], uid: NOBODY, gid: NOBODY };
}

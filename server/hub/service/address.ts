/** Reads `--database`, and keeps its password out of everything that is shown. */
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { HubPlace } from '../../protocol/hub-commands.ts';
import { Refusal } from '../../protocol/refusal.ts';

export type DatabaseAddress = SqliteAddress | PostgresAddress;

export interface SqliteAddress {
  kind: 'sqlite';
  path: string;
  shown: string;
}

export interface PostgresAddress {
  kind: 'postgres';
  url: string;
  shown: string;
}

const FORMS = 'Give --database as postgres://user:password@host:5432/name, as sqlite:PATH, or as a path.';

/** No refusal repeats what was typed, since a mistyped URL still holds its password. */
export function readAddress({ home, database }: HubPlace): DatabaseAddress {
  const typed = database?.trim() ?? join(home, 'data', 'shared-hub', 'hub.db');
  if (/^postgres(ql)?:\/\//i.test(typed)) return postgresAddress(typed);
  const path = resolve(pathOf(typed).replace(/^~(?=[\\/])/, () => homedir()));
  if (['hub.db', 'team.db'].some((name) => path === resolve(home, 'data', name))) {
    throw new Refusal('invalid-input', `${path} belongs to Band's own server. Give the hub another file.`);
  }
  if (existsSync(path) && statSync(path).isDirectory()) {
    throw new Refusal('invalid-input', `${path} is a folder. Name a file, such as ${join(path, 'hub.db')}.`);
  }
  return { kind: 'sqlite', path, shown: path };
}

function pathOf(typed: string): string {
  if (/^file:\/\//i.test(typed) && URL.canParse(typed)) return fileURLToPath(typed);
  const path = typed.replace(/^sqlite3?:(\/\/)?(\/(?=[a-z]:))?/i, '');
  // One letter before a colon is a drive.
  const isSomethingElse = /^[a-z][\w+.-]+:|:\/\/|(^|\s)(host|dbname|password)=/i.test(path);
  if (path === '' || path === ':memory:' || isSomethingElse) {
    throw new Refusal('invalid-input', `The database is neither PostgreSQL nor a SQLite file. ${FORMS}`);
  }
  return path;
}

function postgresAddress(typed: string): PostgresAddress {
  // PostgreSQL's URLs may name a user and no host, for a socket.
  const parsable = typed.replace(/^([^/]+\/\/[^/]*@)(?=\/)/, '$1localhost');
  const url = URL.canParse(parsable) ? new URL(parsable) : undefined;
  // A bare / ? or # in a password would move the rest of it into the parts that are shown.
  if (
    !url ||
    `${url.pathname}${url.hash}`.includes('@') ||
    (url.search.includes('@') && url.pathname === '')
  ) {
    const advice = 'Write characters such as / ? # @ in its password as %2F %3F %23 %40.';
    throw new Refusal('invalid-input', `The database URL cannot be read. ${advice} ${FORMS}`);
  }
  const user = url.username && `${url.username}@`;
  return { kind: 'postgres', url: url.href, shown: `postgres://${user}${url.host}${url.pathname}` };
}

/** A shared hub's store on SQLite. One process serves, and commands in others reach it through a table. */
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { openDatabase } from '../../storage/database.ts';
import { describeFault, type Log } from '../refusal.ts';
import { localChangeBus, type ChangeBus } from '../store/bus.ts';
import type { Change } from '../store/changes.ts';
import { migrations } from '../store/migrations.ts';
import { Store } from '../store/store.ts';
import type { Database, Tables } from '../store/tables.ts';
import { storable } from '../wire/fields.ts';

const POLL_MILLISECONDS = 500;

export async function openSqliteStore(path: string, use: 'serve' | 'command', log: Log): Promise<Store> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const database = await openDatabase<Tables>(path, migrations, storable);
  const local = localChangeBus(log);
  return new Store(database, use === 'serve' ? readingOutbox(local, database, log) : { ...local, stage });
}

async function stage(transaction: Database, changes: Change[]): Promise<void> {
  const last = await transaction
    .selectFrom('outbox')
    .select('position')
    .orderBy('position', 'desc')
    .executeTakeFirst();
  const entry = { position: (last?.position ?? 0) + 1, changes: JSON.stringify(changes) };
  await transaction.insertInto('outbox').values(entry).execute();
}

function readingOutbox(local: ChangeBus, database: Database, log: Log): ChangeBus {
  const empty = async (): Promise<void> => {
    // Looking takes no lock, and there is rarely anything.
    if (!(await database.selectFrom('outbox').select('position').limit(1).executeTakeFirst())) return;
    const entries = await database.deleteFrom('outbox').returningAll().execute();
    entries.sort((a, b) => a.position - b.position);
    await local.publish(entries.flatMap(({ changes }) => JSON.parse(changes) as Change[]));
  };
  let reading = Promise.resolve();
  const read = (): Promise<void> =>
    (reading = reading
      .then(empty)
      .catch((error: unknown) => log(`The hub could not read its outbox: ${describeFault(error)}`)));
  const polling = setInterval(() => void read(), POLL_MILLISECONDS).unref();
  return {
    ...local,
    catchUp: () => read().then(() => local.catchUp()),
    close() {
      clearInterval(polling);
      return reading;
    },
  };
}

/** The hub that runs inside the server: one SQLite file, one local person, and a port on loopback. */
import { dirname, join } from 'node:path';
import { openDatabase } from '../storage/database.ts';
import { loopbackAccess } from './access.ts';
import { DiskShelf } from './file-shelf.ts';
import { listen, type Storage } from './listener.ts';
import type { Log } from './refusal.ts';
import { addPerson } from './store/accounts.ts';
import { localChangeBus } from './store/bus.ts';
import { createPerson, findByHandle, issueKey } from './store/members.ts';
import { migrations } from './store/migrations.ts';
import { Store } from './store/store.ts';
import type { Tables } from './store/tables.ts';
import { storable } from './wire/fields.ts';

export interface EmbeddedHub {
  url: string;
  /** The local person's key. Each start issues a new one, and only its hash is written down. */
  personKey: string;
  /** Adds another person, whose key outlives a restart. */
  createAccount(name: string): Promise<{ id: string; apiKey: string }>;
  close(): Promise<void>;
}

const LOCAL_PERSON = 'user';

export interface EmbeddedHubOptions {
  /** Uploads go in the folder `files` beside it. */
  databasePath: string;
  fileTransfer?: boolean;
  log: Log;
}

export async function startEmbeddedHub(options: EmbeddedHubOptions): Promise<EmbeddedHub> {
  const { databasePath, fileTransfer = true, log } = options;
  const store = new Store(
    await openDatabase<Tables>(databasePath, migrations, storable),
    localChangeBus(log),
  );
  return serveOnLoopback(
    { store, shelf: new DiskShelf(join(dirname(databasePath), 'files'), fileTransfer) },
    log,
  );
}

/** The store is the hub's from here on, and is closed with it. */
export async function serveOnLoopback({ store, shelf }: Storage, log: Log): Promise<EmbeddedHub> {
  try {
    const personKey = await store.write(async (work) => {
      const known = await findByHandle(work.database, LOCAL_PERSON);
      return issueKey(work, known ?? (await createPerson(work, LOCAL_PERSON)));
    });
    const listener = await listen({
      store,
      shelf,
      access: loopbackAccess(store),
      host: '127.0.0.1',
      port: 0,
      log,
    });
    let closing: Promise<void> | undefined;
    return {
      url: `http://127.0.0.1:${listener.address.port}`,
      personKey,
      createAccount: (name) => store.write((work) => addPerson(work, name)),
      close: () => (closing ??= listener.close().then(() => store.close())),
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** The hub that runs inside the server: one SQLite file, one local person, and a port on loopback. */
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { openDatabase } from '../storage/database.ts';
import { admitOnLoopback } from './access.ts';
import { FileShelf } from './file-shelf.ts';
import type { Log } from './refusal.ts';
import { createApp } from './routes/app.ts';
import { Gateway } from './socket/gateway.ts';
import { localChangeBus } from './store/bus.ts';
import { createPerson, findByHandle, issueKey } from './store/members.ts';
import { migrations } from './store/migrations.ts';
import { Store } from './store/store.ts';
import type { Tables } from './store/tables.ts';
import { MemberName } from './wire/fields.ts';
import { parseInput } from './wire/input.ts';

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
  const store = new Store(await openDatabase<Tables>(databasePath, migrations), localChangeBus(log));
  try {
    const personKey = await store.write(async (work) => {
      const known = await findByHandle(work.database, LOCAL_PERSON);
      return issueKey(work, known ?? (await createPerson(work, LOCAL_PERSON)));
    });
    const shelf = new FileShelf(join(dirname(databasePath), 'files'), fileTransfer);
    await shelf.sweep();
    const listener = await listen(store, shelf, log);
    let closing: Promise<void> | undefined;
    return {
      url: listener.url,
      personKey,
      createAccount: (name) =>
        store.write(async (work) => {
          const person = await createPerson(work, parseInput(MemberName, name, 'name'));
          return { id: person.id, apiKey: await issueKey(work, person) };
        }),
      close: () => (closing ??= listener.close().then(() => store.close())),
    };
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function listen(store: Store, shelf: FileShelf, log: Log): Promise<Pick<EmbeddedHub, 'url' | 'close'>> {
  const admit = admitOnLoopback(store);
  const gateway = new Gateway(store, admit, log);
  // The rest of the process keeps Node's own Request and Response.
  const answer = getRequestListener(createApp(store, shelf, admit, log).fetch, {
    overrideGlobalObjects: false,
  });
  const answering = new Set<Promise<unknown>>();
  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    const work = answer(request, response).finally(() => answering.delete(work));
    answering.add(work);
  });
  server.on('upgrade', (request, socket, head) => void gateway.upgrade(request, socket, head));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.on('error', (error) => log(`The hub could not accept a connection: ${error.message}`));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      gateway.close();
      server.closeAllConnections();
      // An upload that was cut off still has its half to delete.
      await Promise.allSettled(answering);
      await closed;
    },
  };
}

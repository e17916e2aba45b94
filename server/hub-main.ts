/** The process of `band hub`, which the command loads by its path. */
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { takeLock } from './daemon/lock.ts';
import { describeFault, Refusal as HubRefusal } from './hub/refusal.ts';
import { readAddress, type DatabaseAddress } from './hub/service/address.ts';
import { backUpSqlite } from './hub/service/backup.ts';
import { streamLogger } from './hub/service/logger.ts';
import { openStore } from './hub/service/storage.ts';
import { addPerson, listPeople, replaceKey, setDisabled } from './hub/store/accounts.ts';
import type { Store } from './hub/store/store.ts';
import type { HubCommands, HubPlace, HubSettings } from './protocol/hub-commands.ts';
import { Refusal } from './protocol/refusal.ts';

const LAST_LINES_MILLISECONDS = 1000;

const logger = streamLogger(process.stderr);

// Node would print them as plain text in the middle of the log, and one each time that its SQLite loads.
process.removeAllListeners('warning').on('warning', ({ name, message }) => {
  if (name !== 'ExperimentalWarning') logger('warn', 'warning', { message });
});

export const commands: HubCommands = {
  serve,
  addUser: (place, name) =>
    withStore(readAddress(place), (store) => store.write((work) => addPerson(work, name))),
  listUsers: (place) => withStore(existing(place), (store) => listPeople(store.database)),
  replaceKey: (place, user) =>
    withStore(existing(place), (store) => store.write((work) => replaceKey(work, user))),
  setDisabled: (place, user, disabled) =>
    withStore(existing(place), (store) => store.write((work) => setDisabled(work, user, disabled))),
  async backUp(place, path) {
    const address = existing(place);
    if (address.kind === 'sqlite') return backUpSqlite(address.path, path);
    throw new Refusal('invalid-input', 'This command copies a SQLite hub. Back up PostgreSQL with pg_dump.');
  },
};

async function serve(settings: HubSettings, onReady: (url: string) => void): Promise<void> {
  const address = readAddress(settings);
  const [{ startSharedHub }, { createWebApp }] = await Promise.all([
    import('./hub/service/shared-hub.ts'),
    import('./web/web-app.ts'),
  ]);
  const assets = fileURLToPath(new URL('../ui', import.meta.url));
  const unlock = address.kind === 'sqlite' ? serveAlone(address.path) : undefined;
  const store = await openStore(address, 'serve', logger);
  try {
    const hub = await startSharedHub(settings, {
      store,
      logger,
      createWebApp: (context) => createWebApp(context, assets),
    });
    // One request's forgotten failure must not end everybody's hub.
    process.on('unhandledRejection', (error) => logger('error', 'fault', { message: describeFault(error) }));
    const stopped = nextStopSignal();
    const { host, publicUrl, provider } = settings;
    logger('info', 'started', {
      url: hub.url,
      host,
      public_url: publicUrl,
      database: address.shown,
      pid: process.pid,
    });
    if (provider?.allowed.length === 0) {
      const message = `Everyone with an account at ${provider.issuer} may join. --oidc-allow limits that.`;
      logger('warn', 'open_to_all', { message });
    }
    onReady(hub.url);
    logger('info', 'stopping', { signal: await stopped });
    await hub.close();
  } finally {
    await store.close();
    unlock?.();
  }
  logger('info', 'stopped');
  // Lines that nobody reads would keep the process alive.
  setTimeout(() => process.exit(), LAST_LINES_MILLISECONDS).unref();
}

/** Two hubs on one SQLite file would each miss the other's messages. */
function serveAlone(path: string): () => void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const unlock = takeLock(`${existsSync(path) ? realpathSync(path) : path}.lock`);
  if (unlock) return unlock;
  throw new Error(`Another hub is serving ${path}. Stop it first, or use PostgreSQL for several replicas.`);
}

/** A second signal finds no listener, and so ends the process at once. */
function nextStopSignal(): Promise<NodeJS.Signals> {
  const signals = ['SIGTERM', 'SIGINT'] as const;
  return new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals): void => {
      for (const each of signals) process.off(each, stop);
      resolve(signal);
    };
    for (const each of signals) process.on(each, stop);
  });
}

/** A mistyped path must not pass for a hub with no users. */
function existing(place: HubPlace): DatabaseAddress {
  const address = readAddress(place);
  if (address.kind === 'postgres' || existsSync(address.path)) return address;
  throw new Refusal(
    'not-found',
    `There is no hub at ${address.path}. Give the --database that the hub runs with.`,
  );
}

async function withStore<Result>(
  address: DatabaseAddress,
  task: (store: Store) => Promise<Result>,
): Promise<Result> {
  const store = await openStore(address, 'command', logger);
  try {
    return await task(store);
  } catch (error) {
    throw error instanceof HubRefusal && error.status < 500
      ? new Refusal('invalid-input', error.message)
      : error;
  } finally {
    await store.close();
  }
}

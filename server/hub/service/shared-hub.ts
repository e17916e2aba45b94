/** One replica of a shared hub, put together from its parts. */
import type { AddressInfo } from 'node:net';
import type { HubSettings } from '../../protocol/hub-commands.ts';
import { listen } from '../listener.ts';
import { openApiDocument } from '../openapi/document.ts';
import { describeFault, NotNow } from '../refusal.ts';
import type { Store } from '../store/store.ts';
import type { WebApp, WebAppContext } from '../web-app.ts';
import { OPENAPI_PATH, TEAM_API } from '../wire/fields.ts';
import { DatabaseShelf } from './database-shelf.ts';
import { createFront, HEALTH_PATH } from './front.ts';
import { faultLog, type Logger } from './logger.ts';
import { Provider } from './provider.ts';
import { RateLimit } from './rate-limit.ts';
import { SharedAccess } from './shared-access.ts';

export interface SharedHub {
  /** Where this replica answers on its own machine. */
  url: string;
  /** Leaves the store open. */
  close(): Promise<void>;
}

export interface SharedHubParts {
  store: Store;
  logger: Logger;
  createWebApp(context: WebAppContext): WebApp;
}

const SWEEP_MILLISECONDS = 2000;
/** Less than the ten seconds that a container gets by default. */
const GRACE_MILLISECONDS = 8000;
/** A client joins several topics for each of its rooms as it connects. */
const FRAMES_PER_MINUTE = 20_000;

export async function startSharedHub(settings: HubSettings, parts: SharedHubParts): Promise<SharedHub> {
  const { store, logger } = parts;
  const { host, port, publicUrl } = settings;
  const log = faultLog(logger);
  const provider = settings.provider && new Provider(settings.provider, logger);
  const access = new SharedAccess(store, provider, settings);
  const frames = new RateLimit(FRAMES_PER_MINUTE);
  let document: object | undefined;
  const open = {
    [OPENAPI_PATH]: () => (document ??= openApiDocument()),
    [HEALTH_PATH]: oneAtATime(() => checkHealth(store)),
    [`${TEAM_API}/sign-in`]: () => ({ data: { provider: provider?.describe() ?? null } }),
  };
  let webApp: WebApp | undefined;
  const listener = await listen({
    store,
    shelf: new DatabaseShelf(store.database),
    access,
    host,
    port,
    log,
    features: ['people', 'sign_in'],
    socketLimits: {
      socketsPerPerson: settings.maxSockets || Infinity,
      mayRead: (id) => frames.take(id) === 0,
    },
    front(api, address) {
      webApp = parts.createWebApp({ ownUrl: urlOf(address), publicUrl, log });
      return createFront({ api, webApp, access, open, logger });
    },
  }).catch((error: NodeJS.ErrnoException) => {
    throw explainListening(error, settings);
  });

  const sweep = oneAtATime(() =>
    listener.sweep().catch((error: unknown) => {
      if (!(error instanceof NotNow)) log(`The hub could not sweep: ${describeFault(error)}`);
    }),
  );
  let lastSweep = Promise.resolve();
  const sweeping = setInterval(() => void (lastSweep = sweep()), SWEEP_MILLISECONDS);
  void provider?.probe();

  return {
    url: urlOf(listener.address),
    async close() {
      clearInterval(sweeping);
      await Promise.all([listener.close(GRACE_MILLISECONDS), webApp?.close(), lastSweep]);
    },
  };
}

/** A replica that cannot hear changes is of no use either. */
async function checkHealth(store: Store): Promise<object> {
  await store.bus.catchUp();
  await store.database.selectFrom('members').select('id').limit(1).execute();
  return { status: 'ok' };
}

/** Whoever asks while the task runs shares its answer. */
function oneAtATime<Result>(task: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<Result> | undefined;
  return () => (running ??= task().finally(() => (running = undefined)));
}

function urlOf({ address, family, port }: AddressInfo): string {
  if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
  return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
}

function explainListening(cause: NodeJS.ErrnoException, { host, port }: HubSettings): Error {
  const notOurs = `${host} is not an address of this machine. Give another --host, or 0.0.0.0 for all.`;
  const message = {
    EADDRINUSE: `Port ${port} on ${host} is taken. Stop what uses it, or give another --port.`,
    EACCES: `This user may not listen on port ${port}. Give a --port above 1023, and put a proxy in front.`,
    EADDRNOTAVAIL: notOurs,
    ENOTFOUND: notOurs,
    EAI_AGAIN: notOurs,
  }[cause.code ?? ''];
  return message ? new Error(message, { cause }) : cause;
}

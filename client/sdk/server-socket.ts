/** Reaches the user's one server: finds it, starts it, or replaces an older one that is idle. */
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createConnection, type Socket } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  clientEnvironment,
  isNewerBuild,
  Refusal,
  SERVER_LOG_PATH,
  SERVER_RECORD_PATH,
  ServerRecord,
  type ServerStatus,
  serverStatus,
  stopServer,
} from '../../server/protocol/index.ts';
import { ConnectionError, isConnectionError } from './errors.ts';
import { askOnce, notifyOnce } from './handshake.ts';
import { bandHome, type Environment } from './home.ts';
import { findPackageRoot, readBuild } from './package.ts';
import { startServer } from './start-server.ts';

const DEADLINE_MS = 30_000;
const RETRY_MS = 50;
/** How long the holder of the lock gets to listen before another server is tried, in case it was leaving. */
const RESTART_MS = 500;

export interface ServerSocketOptions {
  /** By default, the one that `environment` names. */
  home?: string;
  /** The folder that holds `dist` and `skills`. By default, that of the package this code came in. */
  packageRoot?: string;
  /** Coding tools are found and started with it. By default, this process's. */
  environment?: Environment;
  /** With false, no server is started or replaced, and the error for none is `not-running`. */
  start?: boolean;
  /** Called when the server is older than this client but busy, and so is used as it is. */
  onOutdated?: (status: ServerStatus) => void;
}

/** The server has been sent `client/environment`, and awaits `initialize`. */
export async function openServerSocket(options: ServerSocketOptions = {}): Promise<Socket> {
  const { environment = process.env, packageRoot = findPackageRoot(), start = true, onOutdated } = options;
  const home = resolve(options.home ?? bandHome(environment));
  const deadline = AbortSignal.timeout(DEADLINE_MS);
  let nextStartAt = 0;

  while (!deadline.aborted) {
    const socket = await connectToRecorded(home);
    if (socket) {
      if (await greet(socket, { environment, packageRoot, start, onOutdated }, deadline)) return socket;
    } else if (!start) {
      throw new ConnectionError('not-running', "Band's server is not running.");
    } else if (performance.now() >= nextStartAt) {
      const outcome = await startServer({ home, packageRoot, environment, deadline });
      nextStartAt = performance.now() + RESTART_MS;
      if (outcome === 'listening') continue;
    }
    await delay(RETRY_MS);
  }
  const record = await readServerRecord(home);
  throw new ConnectionError(
    'unresponsive',
    `Band's server did not answer within ${DEADLINE_MS / 1000} s. ` +
      `End it${record ? ` (process ${record.pid})` : ''} and try again. Its log is ${join(home, SERVER_LOG_PATH)}.`,
  );
}

export async function readServerRecord(home: string): Promise<ServerRecord | undefined> {
  try {
    return ServerRecord.parse(JSON.parse(await readFile(join(home, SERVER_RECORD_PATH), 'utf8')));
  } catch {
    return undefined;
  }
}

/** A record outlives a server that was killed, so only a connection proves that one runs. */
async function connectToRecorded(home: string): Promise<Socket | undefined> {
  const record = await readServerRecord(home);
  if (!record) return undefined;
  // Every error is followed by `close`, which is what the socket's users act on.
  const socket = createConnection({ path: record.address }).on('error', () => {});
  return once(socket, 'connect').then(
    () => socket,
    () => undefined,
  );
}

/** False when this server is on its way out. The socket is then closed. */
async function greet(
  socket: Socket,
  options: ServerSocketOptions & { environment: Environment; packageRoot: string },
  deadline: AbortSignal,
): Promise<boolean> {
  const hangUp = (): void => void socket.destroy();
  deadline.addEventListener('abort', hangUp);
  try {
    const variables = Object.entries(options.environment).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value] as const],
    );
    notifyOnce(socket, clientEnvironment, { variables: Object.fromEntries(variables) });
    const status = await askOnce(socket, serverStatus, {});
    if (!options.start || !isNewerBuild(readBuild(options.packageRoot), status.build)) return true;
    if (!(await stopIfIdle(socket))) {
      options.onOutdated?.(status);
      return true;
    }
    hangUp();
    return false;
  } catch (error) {
    hangUp();
    if (isConnectionError(error, 'lost')) return false;
    throw error;
  } finally {
    deadline.removeEventListener('abort', hangUp);
  }
}

async function stopIfIdle(socket: Socket): Promise<boolean> {
  try {
    await askOnce(socket, stopServer, { onlyIfIdle: true });
    return true;
  } catch (error) {
    if (error instanceof Refusal && error.reason === 'busy') return false;
    throw error;
  }
}

/** Stops the user's server, and waits until its process is gone. */
import { readFile } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { serverStatus, stopServer } from '../../server/protocol/index.ts';
import { ConnectionError, isConnectionError } from './errors.ts';
import { askOnce } from './handshake.ts';
import { openServerSocket, type ServerSocketOptions } from './server-socket.ts';

const EXIT_DEADLINE_MS = 30_000;
const POLL_MS = 20;

/** Returns the id of the process that ended, or undefined if no server ran. */
export async function stopRunningServer(
  options: Pick<ServerSocketOptions, 'home' | 'environment'> = {},
): Promise<number | undefined> {
  let pid: number | undefined;
  try {
    const socket = await openServerSocket({ ...options, start: false });
    try {
      ({ pid } = await askOnce(socket, serverStatus, {}));
      await askOnce(socket, stopServer, {});
    } finally {
      socket.destroy();
    }
  } catch (error) {
    if (!isConnectionError(error, 'not-running') && !isConnectionError(error, 'lost')) throw error;
  }
  const deadline = AbortSignal.timeout(EXIT_DEADLINE_MS);
  while (pid !== undefined && (await isRunning(pid))) {
    if (deadline.aborted) {
      throw new ConnectionError('unresponsive', `Band's server did not exit. End process ${pid} yourself.`);
    }
    await delay(POLL_MS);
  }
  return pid;
}

async function isRunning(pid: number): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // In a container whose first process reaps nothing, an ended server stays listed as a zombie.
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  return !/\) Z [^)]*$/.test(stat);
}

/**
 * Lets the person's browser reach one port inside the network namespace. Connections are accepted outside and
 * handed in over Node's IPC channel, so nothing inside gains a way to connect out.
 */
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { openInBrowser } from '../../client/terminal/open/default-browser.ts';

export interface Doorway {
  /** The same number on both sides, because `band open` checks the Host header. 0 where there is no namespace. */
  port: number;
  /** Starts the browser outside, where it has its usual network. */
  showInBrowser(url: string): void;
  close(): void;
}

/** Outside. `start` must give its child an IPC channel, and these variables. */
export async function startWithDoorway(
  start: (variables: Record<string, string>) => ChildProcess,
): Promise<ChildProcess> {
  const server = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const child = start({ BAND_TEST_DOORWAY: String(port) });
  server.on('connection', (socket) => child.send('connection', socket, (error) => error && socket.destroy()));
  child.on('message', (url) => {
    if (typeof url === 'string' && url.startsWith(`http://127.0.0.1:${port}/`)) showInBrowser(url);
  });
  return child;
}

/** Inside. */
export function enterDoorway(): Doorway {
  const port = Number(process.env.BAND_TEST_DOORWAY ?? 0);
  if (!port) return { port, showInBrowser, close: () => undefined };
  process.on('message', (_, handle) => {
    const socket = handle as Socket | undefined;
    if (socket) pipeline(socket, connect(port, '127.0.0.1'), socket, () => socket.destroy());
  });
  return { port, showInBrowser: (url) => void process.send?.(url), close: () => process.disconnect() };
}

function showInBrowser(url: string): void {
  openInBrowser(url, () => console.error('No browser could be started. Open the link yourself.'));
}

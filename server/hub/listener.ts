/** The port of a hub, embedded or shared: its routes, its sockets, and an orderly end to both. */
import { once } from 'node:events';
import { createServer, IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import type { Access, Admit } from './access.ts';
import type { FileShelf } from './file-shelf.ts';
import { describeFault, type Log } from './refusal.ts';
import { createApp } from './routes/app.ts';
import { Gateway, type SocketLimits } from './socket/gateway.ts';
import type { Store } from './store/store.ts';

/** Where a hub keeps everything. */
export interface Storage {
  store: Store;
  shelf: FileShelf;
}

/** An upgrade answers with its HTTP status. */
export interface Handlers {
  answer(request: IncomingMessage, response: ServerResponse): Promise<void>;
  upgrade(request: IncomingMessage, stream: Duplex, head: Buffer): Promise<number | undefined>;
}

export interface ListenerOptions extends Storage {
  access: Access;
  host: string;
  port: number;
  log: Log;
  /** Besides those that every hub has. */
  features?: string[];
  socketLimits?: SocketLimits;
  /** Puts something in front of the API, once the port is known. */
  front?(api: Handlers, address: AddressInfo): Handlers;
}

export interface Listener {
  address: AddressInfo;
  /** Clears the presence and the uploads that a dead process left. */
  sweep(): Promise<void>;
  /** Requests that are under way get `graceMilliseconds` to finish. */
  close(graceMilliseconds?: number): Promise<void>;
}

/** Lets the largest file through a slow line. */
export const LONGEST_REQUEST_MILLISECONDS = 30 * 60_000;

/**
 * Node takes a request for an upgrade by this property, whichever protocol it offers. Java's client and `curl --http2`
 * offer HTTP/2 on ordinary calls, and expect an ordinary answer from a server that declines.
 */
class HubRequest extends IncomingMessage {
  declare private offersUpgrade: boolean;

  get upgrade(): boolean {
    return this.offersUpgrade && this.headers.upgrade?.toLowerCase() === 'websocket';
  }

  set upgrade(offersUpgrade: boolean) {
    this.offersUpgrade = offersUpgrade;
  }
}

export async function listen(options: ListenerOptions): Promise<Listener> {
  const { store, shelf, access, log } = options;
  const gateway = new Gateway(store, access, log, options.socketLimits);
  const sweep = async (): Promise<void> => {
    await gateway.attendance.sweep();
    await shelf.sweep();
  };
  await sweep();
  const admit: Admit = async (request) => (await access.admit(request)).caller;
  const api: Handlers = {
    // The rest of the process keeps Node's own Request and Response.
    answer: getRequestListener(createApp(store, shelf, admit, log, options.features).fetch, {
      overrideGlobalObjects: false,
    }),
    upgrade: (request, stream, head) => gateway.upgrade(request, stream, head),
  };

  const server = createServer({
    IncomingMessage: HubRequest,
    keepAliveTimeout: 65_000,
    requestTimeout: LONGEST_REQUEST_MILLISECONDS,
  });
  await once(server.listen(options.port, options.host), 'listening');
  server.on('error', (error) => log(`The hub could not accept a connection: ${error.message}`));
  const address = server.address() as AddressInfo;
  const handlers = options.front?.(api, address) ?? api;

  const underWay = new Set<Promise<unknown>>();
  const upgraded = new Set<Duplex>();
  const track = (work: Promise<unknown>, connection: { destroy(): unknown }): void => {
    const tracked = work
      .catch((error: unknown) => {
        log(`The hub could not answer a request: ${describeFault(error)}`);
        connection.destroy();
      })
      .finally(() => underWay.delete(tracked));
    underWay.add(tracked);
  };
  server.on('request', (request, response) => {
    if (!server.listening) response.setHeader('connection', 'close');
    track(handlers.answer(request, response), response);
  });
  server.on('upgrade', (request, stream, head) => {
    // Node neither listens for errors on a connection that it has handed over, nor closes it.
    stream.on('error', () => stream.destroy()).on('close', () => upgraded.delete(stream));
    upgraded.add(stream);
    track(handlers.upgrade(request, stream, head), stream);
  });

  return {
    address,
    sweep,
    async close(graceMilliseconds = 0) {
      const closed = once(server.close(), 'close');
      if (graceMilliseconds > 0) {
        gateway.dismissAll();
        // Node closes only the connections that are idle at the time of asking.
        const closingIdle = setInterval(() => server.closeIdleConnections(), 50);
        await Promise.race([closed, delay(graceMilliseconds, undefined, { ref: false })]);
        clearInterval(closingIdle);
      }
      server.closeAllConnections();
      for (const stream of upgraded) stream.destroy();
      // An upload that was cut off still has its half to delete.
      await Promise.all(underWay);
      await gateway.close();
      await closed;
    },
  };
}

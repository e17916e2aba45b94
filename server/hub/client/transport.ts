/** Single tries at a hub, over kept connections. */
import http, { type ClientRequest, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { asHubError, Outage } from './answers.ts';
import type { Headers } from './credentials.ts';

/** Below the five seconds after which the least patient servers close an idle connection. */
const FRESH_MILLISECONDS = 3000;

export interface Exchange<Result> {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  headers?: Headers;
  /** Ends the request, or destroys it with the reason. */
  write(request: ClientRequest): void;
  read(response: IncomingMessage): Promise<Result>;
}

export interface Terms {
  /** The silence, in milliseconds, that ends the try. */
  silence: number;
  /** Ends the try with its reason. */
  signal: AbortSignal;
  /** Whether it would matter that an idle connection has died. */
  needsFreshConnection: boolean;
  /** Is told at each interval whether it went by with no byte sent or received. */
  watch?: { interval: number; onInterval(wasSilent: boolean): void };
}

export class Transport {
  private loaded?: Promise<{ request: typeof http.request; pool: http.Agent }>;
  private readonly lastUsed = new WeakMap<Socket, number>();

  constructor(private readonly url: string) {}

  async exchange<Result>(exchange: Exchange<Result>, terms: Terms): Promise<Result> {
    const { request, pool } = await (this.loaded ??= load(this.url));
    const { silence, signal } = terms;
    signal.throwIfAborted();
    if (terms.needsFreshConnection) this.dropIdleConnections(pool, FRESH_MILLISECONDS);
    let outgoing: ClientRequest | undefined;
    let hasLeft = false;
    let ending: unknown;
    const end = (reason: unknown): void => {
      ending ??= reason;
      outgoing?.destroy();
    };
    const onAbort = (): void => end(signal.reason);
    signal.addEventListener('abort', onAbort);
    const watching = terms.watch && watchTraffic(() => outgoing?.socket, terms.watch);
    try {
      const options = { method: exchange.method, headers: exchange.headers, agent: pool, timeout: silence };
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        outgoing = request(this.url + exchange.path, options, resolve).on('error', reject);
        outgoing.on('socket', (socket) => {
          if (socket.connecting) socket.once('connect', () => (hasLeft = true));
          else hasLeft = true;
        });
        outgoing.on('timeout', () => {
          const message = `The hub at ${this.url} did not answer within ${silence / 1000} seconds.`;
          end(new Outage('timeout', message, hasLeft));
        });
        exchange.write(outgoing);
      });
      this.lastUsed.set(response.socket, Date.now());
      return await exchange.read(response);
    } catch (error) {
      // A refusal can come before the last byte has gone.
      if (outgoing && !outgoing.writableFinished) outgoing.destroy();
      const failure = asHubError(ending ?? error, this.url, hasLeft);
      // Whatever broke this connection has probably broken the idle ones too.
      if (failure instanceof Outage) this.dropIdleConnections(pool, -Infinity);
      throw failure;
    } finally {
      clearInterval(watching);
      signal.removeEventListener('abort', onAbort);
    }
  }

  close(): void {
    void this.loaded?.then(({ pool }) => pool.destroy());
  }

  /**
   * A server may close an idle connection just as a request sets out on it, and then nobody knows whether
   * it arrived. The wall clock decides, because timers stand still while a laptop sleeps.
   */
  private dropIdleConnections(pool: http.Agent, olderThan: number): void {
    for (const socket of Object.values(pool.freeSockets).flatMap((sockets) => sockets ?? [])) {
      if (Date.now() - (this.lastUsed.get(socket) ?? 0) > olderThan) socket.destroy();
    }
  }
}

function watchTraffic(
  socketOf: () => Socket | null | undefined,
  watch: NonNullable<Terms['watch']>,
): NodeJS.Timeout {
  let before: number | undefined;
  // The first look only takes the count, since the request itself is traffic.
  return setInterval(() => {
    const { bytesRead = 0, bytesWritten = 0 } = socketOf() ?? {};
    watch.onInterval(bytesRead + bytesWritten === before);
    before = bytesRead + bytesWritten;
  }, watch.interval);
}

async function load(url: string): Promise<{ request: typeof http.request; pool: http.Agent }> {
  const { request, Agent } = /^https:/i.test(url) ? await import('node:https') : http;
  return { request, pool: new Agent({ keepAlive: true }) };
}

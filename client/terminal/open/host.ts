/** Keeps `band open` connected to the server as the host of its folder, through crashes and restarts. */
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import * as protocol from '../../../server/protocol/index.ts';
import { isConnectionError } from '../../sdk/errors.ts';
import { type BandClient, bandHome, connect } from '../../sdk/index.ts';
import { RECONNECT_DELAY_MS, ServerLosses } from '../../sdk/server-losses.ts';
import { readServerRecord } from '../../sdk/server-socket.ts';
import type { ServerRequest } from '../../sdk/staging/index.ts';
import type { Link } from '../../ui/bridge.ts';
import { warnOutdated } from '../connection.ts';

export class Host extends EventEmitter<{
  /** A new connection, before it becomes the host: the moment to listen to it. */
  client: [BandClient];
  link: [Link];
}> {
  link: Link = { state: 'connecting' };
  /** Set while it is connected to the server. */
  client: BandClient | undefined;
  readonly #closing = new AbortController();
  readonly #losses = new ServerLosses();

  constructor(readonly folder: string) {
    super();
  }

  readonly request: ServerRequest = async (type, params) => {
    if (!this.client) throw new Error('Band is not connected to its server.');
    return this.client.request(type, params);
  };

  /** Throws when it cannot connect. */
  async open({ start } = { start: true }): Promise<void> {
    const client = await connect({ name: 'band open', start, onOutdated: warnOutdated });
    try {
      // Before the other listeners, so that the tabs hear of the new link first.
      client.on(protocol.accountChanged, ({ account, switched }) => {
        client.features = account.features;
        if (switched) void this.#followAccount(client);
      });
      this.emit('client', client);
      // An older server has no accounts.
      await client.request(protocol.getAccount, { follow: true }).catch(() => undefined);
      const host = await this.#becomeHost(client);
      this.#closing.signal.throwIfAborted();
      this.client = client;
      client.onClose(() => void this.#recover());
      this.#show({ state: 'connected', ...host, abilities: [] });
    } catch (error) {
      client.close();
      throw error;
    }
  }

  /** At the person's request, so it also starts a server that was stopped. */
  async reconnect(): Promise<void> {
    if (this.link.state !== 'disconnected') return;
    this.#losses.forget();
    this.#show({ state: 'connecting' });
    await this.open().catch((error: unknown) => this.#rest(protocol.errorMessage(error)));
  }

  /** Returns once the sessions' processes are gone. */
  async close(): Promise<void> {
    this.#closing.abort();
    const { client } = this;
    try {
      await client?.request(protocol.closeHost, {});
    } catch (error) {
      if (!isConnectionError(error, 'lost')) throw error;
    } finally {
      client?.close();
    }
  }

  async #becomeHost(client: BandClient): Promise<protocol.ResultOf<typeof protocol.openHost>> {
    const host = await client.request(protocol.openHost, {
      kind: 'browser',
      folder: this.folder,
      trusted: true,
    });
    await client.request(protocol.watchServer, {}).catch((error: unknown) => {
      // The app says that the hub is away or the sign-in has expired, and watches again after that.
      const isAway = error instanceof protocol.Refusal && ['offline', 'signed-out'].includes(error.reason);
      if (!isAway) throw error;
    });
    return host;
  }

  async #followAccount(client: BandClient): Promise<void> {
    this.#show({ state: 'connecting' });
    try {
      this.#show({ state: 'connected', ...(await this.#becomeHost(client)), abilities: [] });
    } catch {
      // The next connection tries again, and says why if it fails too.
      client.close();
    }
  }

  async #recover(): Promise<void> {
    this.client = undefined;
    const givingUp = this.#losses.add();
    if (givingUp) return this.#rest(givingUp);
    this.#show({ state: 'connecting' });
    try {
      await delay(RECONNECT_DELAY_MS, undefined, { signal: this.#closing.signal });
      // A server that was told to stop takes its record along, and stays stopped. One that crashed leaves it.
      await this.open({ start: (await readServerRecord(bandHome())) !== undefined });
    } catch (error) {
      if (isConnectionError(error, 'lost')) return this.#recover();
      this.#rest(protocol.errorMessage(error));
    }
  }

  #rest(message: string): void {
    this.#show({ state: 'disconnected', message });
  }

  #show(link: Link): void {
    if (this.#closing.signal.aborted) return;
    this.link = link;
    this.emit('link', link);
  }
}

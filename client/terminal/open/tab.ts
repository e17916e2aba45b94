/** One browser tab: its socket, and its own connection for the room that it shows. */
import type { RawData, WebSocket } from 'ws';
import * as protocol from '../../../server/protocol/index.ts';
import { type BandClient, connect } from '../../sdk/index.ts';
import { AppMessage, type WindowMessage } from '../../ui/bridge.ts';

const POLICY_VIOLATION = 1008;

export interface TabEvents {
  onMessage(message: AppMessage): void;
  /** The tab no longer gets its room's events, and has to open the room again. */
  onFeedLost(): void;
  onClose(): void;
}

export class Tab {
  #feed: Promise<BandClient> | undefined;
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;

  constructor(
    private readonly socket: WebSocket,
    private readonly events: TabEvents,
  ) {
    socket.on('message', (data) => {
      const message = parseMessage(data);
      if (message) events.onMessage(message);
      else socket.close(POLICY_VIOLATION, 'Band does not know this message.');
    });
    // The library closes the socket after every error.
    socket.on('error', () => undefined);
    socket.on('close', () => {
      this.#closing.abort();
      this.dropFeed();
      events.onClose();
    });
  }

  /** A tab that has stopped reading is dropped. It catches up when it reconnects. */
  post(message: WindowMessage): void {
    if (this.socket.bufferedAmount > protocol.limits.unsentBytes) this.socket.terminate();
    else this.socket.send(Buffer.from(JSON.stringify(message)), { binary: false });
  }

  notify<Type extends protocol.NotificationType>({ method }: Type, params: protocol.ParamsOf<Type>): void {
    this.post({ type: 'notification', method, params });
  }

  /** The server follows rooms by connection, so on a shared one tabs would close and reset each other's rooms. */
  feed(): Promise<BandClient> {
    if (this.#feed) return this.#feed;
    const feed = this.#connectFeed(() => this.#feed === feed);
    return (this.#feed = feed);
  }

  /** A feed stays on the account that it began on. */
  dropFeed(): void {
    this.#feed?.then((feed) => feed.close()).catch(() => undefined);
    this.#feed = undefined;
  }

  async #connectFeed(isCurrent: () => boolean): Promise<BandClient> {
    try {
      const feed = await connect({ name: 'band open', start: false });
      feed.on(protocol.roomEvent, (params) => this.notify(protocol.roomEvent, params));
      feed.onClose(() => {
        if (!isCurrent()) return;
        this.#feed = undefined;
        this.events.onFeedLost();
      });
      return feed;
    } catch (error) {
      if (isCurrent()) this.#feed = undefined;
      throw error;
    }
  }
}

function parseMessage(data: RawData): AppMessage | undefined {
  try {
    return Buffer.isBuffer(data) ? AppMessage.parse(JSON.parse(data.toString())) : undefined;
  } catch {
    return undefined;
  }
}

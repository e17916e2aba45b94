/** A tab's WebSocket to `band open`, which it opens again when it drops. */
import { limits, Refusal } from '../../server/protocol/index.ts';
import type { AppMessage, Link, WindowMessage } from './bridge.ts';
import { paths, SOCKET_PROTOCOL } from './browser-messages.ts';
import { currentSession } from './browser-session.ts';
import { createPort } from './message-port.ts';

const RETRY_MS = 500;

export class BrowserSocket {
  readonly port = createPort((message) => this.#post(message));
  #socket: WebSocket | undefined;
  /** What was posted while the socket opened. */
  #unsent: string[] = [];

  constructor(public secret: string) {
    this.#open();
  }

  /** Mends whichever is broken: this socket, or the window's connection to the server. */
  reconnect(): void {
    if (this.#socket) this.#post({ type: 'action', action: 'reconnect' });
    else void this.#recover();
  }

  #post(message: AppMessage): void {
    const frame = JSON.stringify(message);
    if (new Blob([frame]).size > limits.frameBytes) {
      const limit = `${limits.frameBytes / 1024 / 1024} MB`;
      throw new Refusal('too-large', `The request is over the limit of ${limit}. Send less at once.`);
    }
    if (!this.#socket) throw new Error('This tab is not connected to "band open".');
    if (this.#socket.readyState === WebSocket.CONNECTING) this.#unsent.push(frame);
    else this.#socket.send(frame);
  }

  #open(): void {
    const socket = new WebSocket(`ws://${location.host}${paths.socket}`, [SOCKET_PROTOCOL, this.secret]);
    this.#socket = socket;
    this.#unsent = [];
    this.#post({ type: 'ready' });
    socket.addEventListener('open', () => {
      for (const frame of this.#unsent.splice(0)) socket.send(frame);
    });
    socket.addEventListener('message', ({ data }: MessageEvent<string>) => {
      this.port.receive(JSON.parse(data) as WindowMessage);
    });
    socket.addEventListener('close', () => {
      this.#socket = undefined;
      this.port.abandon('The connection to "band open" was lost. Try again.');
      this.#show({ state: 'connecting' });
      setTimeout(() => void this.#recover(), RETRY_MS);
    });
  }

  async #recover(): Promise<void> {
    const session = await currentSession();
    if (this.#socket) return;
    if (session.problem !== undefined) return this.#show({ state: 'disconnected', message: session.problem });
    this.secret = session.secret;
    this.#open();
  }

  #show(link: Link): void {
    this.port.receive({ type: 'link', link });
  }
}

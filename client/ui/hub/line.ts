/** One WebSocket to the hub, which carries the editor protocol. */
import { limits, Refusal, type RefusalReason } from '../../../server/protocol/index.ts';
import { webPaths } from '../../../server/protocol/web.ts';
import type { AppMessage, WindowMessage } from '../bridge.ts';
import { UNREACHABLE } from './session.ts';

const OPEN_MS = 15_000;

interface Frame {
  id?: string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string; data?: { reason?: RefusalReason } };
}

export class Line {
  /** Rejects if it closes first. */
  readonly opened: Promise<void>;
  readonly #socket = new WebSocket(location.origin.replace(/^http/, 'ws') + webPaths.socket);
  readonly #unanswered = new Set<string>();
  #state: 'open' | 'retired' | 'closed' = 'open';

  constructor(
    private readonly receive: (message: WindowMessage) => void,
    private readonly onClose: (line: Line) => void,
  ) {
    const patience = setTimeout(() => this.close(), OPEN_MS);
    this.opened = new Promise<void>((resolve, reject) => {
      this.#socket.addEventListener('open', () => resolve());
      this.#socket.addEventListener('close', () => reject(new Refusal('offline', UNREACHABLE)));
    }).finally(() => clearTimeout(patience));
    this.#socket.addEventListener('close', () => this.close());
    this.#socket.addEventListener('message', ({ data }: MessageEvent<string>) =>
      this.#read(JSON.parse(data.slice(data.indexOf('{'))) as Frame),
    );
  }

  send({ id, method, params }: Extract<AppMessage, { type: 'request' }>): void {
    const body = JSON.stringify({ jsonrpc: '2.0', id, method, params });
    const { length } = new TextEncoder().encode(body);
    if (length > limits.frameBytes) {
      const limit = `${limits.frameBytes / 1024 / 1024} MB`;
      throw new Refusal('too-large', `The request is over the limit of ${limit}. Send less at once.`);
    }
    this.#socket.send(`Content-Length: ${length}\r\n\r\n${body}`);
    this.#unanswered.add(id);
  }

  /** Another line has taken over. This one closes after its last answer. */
  retire(): void {
    if (this.#state === 'open') this.#state = 'retired';
    if (this.#unanswered.size === 0) this.close();
  }

  /** At once, because on a dead network the browser's own closing takes minutes. */
  close(): void {
    if (this.#state === 'closed') return;
    this.#state = 'closed';
    this.#socket.close();
    this.onClose(this);
    for (const id of this.#unanswered)
      this.receive({ type: 'error', id, reason: 'offline', message: UNREACHABLE });
  }

  #read({ id, method, params, result, error }: Frame): void {
    if (method !== undefined) {
      if (this.#state === 'open') this.receive({ type: 'notification', method, params });
    } else if (id && this.#unanswered.delete(id)) {
      const reason = error?.data?.reason;
      // The hub's words for this would name the address of a replica.
      const message = reason === 'offline' ? UNREACHABLE : error?.message;
      this.receive(
        message === undefined ? { type: 'result', id, result } : { type: 'error', id, message, reason },
      );
      if (this.#state === 'retired') this.retire();
    }
  }
}

/** One Phoenix socket to a hub, from its upgrade until it closes. */
import { WebSocket } from 'ws';
import { limits } from '../../protocol/limits.ts';
import { SOCKET_PATH } from '../wire/fields.ts';
import { parseFrame, Reply } from '../wire/frame.ts';
import { asHubError, readAnswer } from './answers.ts';
import type { Headers } from './credentials.ts';
import { HubError } from './hub.ts';
import type { Timing } from './timing.ts';

export interface Push {
  /** A topic is `name:id`. */
  name: string;
  id: string;
  event: string;
  payload: unknown;
}

export class ChannelSocket {
  /** Resolves with the reason once the socket is gone. */
  readonly ended: Promise<HubError>;
  private readonly opened: Promise<void>;
  private readonly socket: WebSocket;
  private readonly replies = new Map<string, (accepted: boolean | HubError) => void>();
  private lastRef = 0;
  private failure?: HubError;
  private hasSpoken = true;

  constructor(url: string, headers: Headers, timing: Timing, onPush: (push: Push) => void) {
    const socket = new WebSocket(`${url.replace(/^http/i, 'ws')}${SOCKET_PATH}?vsn=2.0.0`, {
      headers,
      handshakeTimeout: timing.probe,
      maxPayload: limits.frameBytes,
      perMessageDeflate: false,
    });
    this.socket = socket;
    const notASocket = new HubError(0, 'bad_answer', `${url} did not open a socket. Check the hub's URL.`);
    socket.on('unexpected-response', (_request, response) => {
      readAnswer(response).then(
        () => this.end(notASocket),
        (error: unknown) => this.end(asHubError(error, url)),
      );
    });
    socket.on('error', (error) => this.end(asHubError(error, url)));
    socket.on('message', (data) => this.receive(data, onPush));

    const heartbeat = setInterval(() => this.beat(url), timing.heartbeat);
    this.ended = new Promise((resolve) => {
      socket.on('close', () => {
        clearInterval(heartbeat);
        const failure = (this.failure ??= asHubError('the socket closed', url));
        for (const settle of this.replies.values()) settle(failure);
        resolve(failure);
      });
    });
    this.opened = new Promise((resolve) => socket.once('open', resolve).once('close', () => resolve()));
    socket.once('open', () => (this.hasSpoken = true));
  }

  /** Rejects if the hub refuses the socket or is not there. */
  async open(): Promise<void> {
    await this.opened;
    if (this.failure) throw this.failure;
  }

  /** Answers whether the hub admitted it, and rejects if the socket ends first. */
  join(topic: string): Promise<boolean> {
    return this.ask(topic, 'phx_join');
  }

  end(reason: HubError): void {
    this.failure ??= reason;
    this.socket.terminate();
  }

  /** Silence from one heartbeat to the next means that the other end is gone. */
  private beat(url: string): void {
    if (!this.hasSpoken) return this.end(asHubError('it does not answer heartbeats', url));
    this.hasSpoken = false;
    if (this.socket.readyState === WebSocket.OPEN) this.ask('phoenix', 'heartbeat').catch(() => undefined);
  }

  private ask(topic: string, event: 'phx_join' | 'heartbeat'): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      const ref = String(++this.lastRef);
      this.replies.set(ref, (outcome) => {
        this.replies.delete(ref);
        if (outcome instanceof HubError) reject(outcome);
        else resolve(outcome);
      });
      this.socket.send(JSON.stringify([event === 'phx_join' ? ref : null, ref, topic, event, {}]));
    });
  }

  private receive(data: unknown, onPush: (push: Push) => void): void {
    this.hasSpoken = true;
    const frame = parseFrame(data);
    if (!frame || this.failure) return;
    const [, ref, topic, event, payload] = frame;
    if (event !== 'phx_reply') {
      const [name = '', id = ''] = topic.split(':');
      return onPush({ name, id, event, payload });
    }
    const reply = Reply.safeParse(payload).data;
    if (reply?.response?.reason === 'internal_error') {
      return this.end(
        new HubError(500, 'internal_error', `The hub failed on ${topic}. Its log has the cause.`),
      );
    }
    this.replies.get(String(ref))?.(reply?.status === 'ok');
  }
}

/** One client's socket: its frames, its silence, and what it has not read yet. */
import { WebSocket } from 'ws';
import { hasTooManyValues, tooManyValues } from '../../protocol/json-values.ts';
import { limits } from '../../protocol/limits.ts';
import type { Log } from '../refusal.ts';
import type { MemberRow } from '../store/tables.ts';
import { parseFrame, type Frame } from '../wire/frame.ts';

/** Three missed heartbeats. */
const SILENCE_MILLISECONDS = 90_000;
const TOO_BIG = 1009;
const TRY_AGAIN_LATER = 1013;

/** `ws` closes on an oversized frame with a bare code; this adds the limit as the reason. */
export class LimitedSocket extends WebSocket {
  override close(code?: number, reason?: string | Buffer): void {
    super.close(
      code,
      code === TOO_BIG ? `A frame is over the limit of ${limits.frameBytes / 2 ** 20} MB.` : reason,
    );
  }
}

export class Connection {
  constructor(
    private readonly socket: WebSocket,
    readonly member: MemberRow,
    private readonly log: Log,
  ) {}

  get isOpen(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** `mayRead` is asked before each frame is looked at. */
  listen(onFrame: (frame: Frame) => void, onClose: () => void, mayRead: () => boolean): void {
    const silence = setTimeout(() => this.socket.terminate(), SILENCE_MILLISECONDS).unref();
    this.socket.on('message', (data, isBinary) => {
      if (!this.isOpen) return;
      if (!mayRead()) return this.close(TRY_AGAIN_LATER, 'too_many_requests');
      silence.refresh();
      const text = isBinary ? '' : (data as Buffer).toString();
      const isTooLarge = hasTooManyValues(text);
      const frame = isTooLarge ? undefined : parseFrame(text);
      if (frame) return onFrame(frame);
      const message = isTooLarge
        ? tooManyValues('The frame')
        : 'A frame is JSON text of the form [join_ref, ref, topic, event, payload].';
      this.reply([null, null, 'phoenix', '', null], 'error', { reason: 'malformed_frame', message });
    });
    this.socket.on('error', (error) =>
      this.log(`The hub closed a socket of ${this.member.handle}: ${error.message}`),
    );
    this.socket.on('close', () => {
      clearTimeout(silence);
      onClose();
    });
  }

  reply([joinRef, ref, topic]: Frame, status: 'ok' | 'error', response: object = {}): void {
    this.send(JSON.stringify([joinRef, ref, topic, 'phx_reply', { status, response }]));
  }

  /** A client that reads too slowly is dropped, and catches up over HTTP when it returns. */
  send(text: string): void {
    if (!this.isOpen) return;
    // A string would count towards the limit in characters.
    this.socket.send(Buffer.from(text), { binary: false });
    if (this.socket.bufferedAmount <= limits.unsentBytes) return;
    const limit = `${limits.unsentBytes / 2 ** 20} MB`;
    this.log(
      `The hub dropped a socket of ${this.member.handle}: its unsent data is over the limit of ${limit}.`,
    );
    this.socket.terminate();
  }

  close(code: number, reason: string): void {
    this.socket.close(code, reason);
  }
}

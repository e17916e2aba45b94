/** LSP framing on a socket, with limits: no client can fill the server's memory or break its reader. */
import type { Duplex } from 'node:stream';
import {
  AbstractMessageReader,
  AbstractMessageWriter,
  ErrorCodes,
  type DataCallback,
  type Disposable,
  type Message,
  type MessageReader,
  type MessageWriter,
  type ResponseMessage,
} from 'vscode-languageserver/node';
import { count, limits } from '../protocol/index.ts';
import { hasTooManyValues, tooManyValues } from '../protocol/json-values.ts';

const HEADER_END = '\r\n\r\n';
const HEADER_BYTES = 1024;

/** A socket, or a WebSocket as a stream. */
export type Wire = Duplex & { destroySoon(): void };

export class SlowClient extends Error {
  constructor() {
    super(`A client was dropped: its unsent data is over the limit of ${limits.unsentBytes / 1024 ** 2} MB.`);
  }
}

export class FrameWriter extends AbstractMessageWriter implements MessageWriter {
  /** The socket's own count takes a string's characters for bytes. */
  private unsentBytes = 0;

  constructor(private readonly socket: Wire) {
    super();
  }

  write(message: Message): Promise<void> {
    // A client that does not read is dropped; it catches up when it connects again.
    if (this.unsentBytes > limits.unsentBytes) this.socket.destroy(new SlowClient());
    if (this.socket.writable) {
      const body = wellFormedJson(message);
      const bytes = Buffer.byteLength(body);
      this.unsentBytes += bytes;
      this.socket.write(`Content-Length: ${bytes}${HEADER_END}${body}`, () => (this.unsentBytes -= bytes));
    }
    return Promise.resolve();
  }

  end(): void {
    this.socket.end();
  }
}

export class FrameReader extends AbstractMessageReader implements MessageReader {
  private header: Buffer = Buffer.alloc(0);
  /** The body being read. An oversized one has no `chunks`, and is only counted off. */
  private body: { remaining: number; chunks?: Buffer[] } | undefined;

  constructor(
    private readonly socket: Wire,
    private readonly writer: FrameWriter,
  ) {
    super();
  }

  listen(callback: DataCallback): Disposable {
    const read = (chunk: Buffer): void => {
      let rest = chunk;
      while (this.socket.writable && (rest.length > 0 || this.body?.remaining === 0)) {
        rest = this.body ? this.readBody(this.body, rest, callback) : this.readHeader(rest);
      }
    };
    this.socket.on('data', read).once('close', () => this.fireClose());
    return { dispose: () => this.socket.off('data', read) };
  }

  /** Each of these returns the bytes that it did not use. */
  private readHeader(chunk: Buffer): Buffer {
    const bytes = this.header.length > 0 ? Buffer.concat([this.header, chunk]) : chunk;
    const end = bytes.subarray(0, HEADER_BYTES).indexOf(HEADER_END);
    const text = bytes.toString('latin1', 0, end < 0 ? HEADER_BYTES : end);
    const mayBeHeader = /^\s*(?:[\w-]*$|[\w-]+:)/.test(text) && !/(?<!\r)\n/.test(text.trimStart());
    if (end < 0 && bytes.length < HEADER_BYTES && mayBeHeader) {
      this.header = bytes;
      return Buffer.alloc(0);
    }
    this.header = Buffer.alloc(0);
    const length = end < 0 || !mayBeHeader ? NaN : Number(/^content-length: *(\d+) *$/im.exec(text)?.[1]);
    if (Number.isNaN(length)) {
      // With no length there is no telling where the next frame starts.
      this.refuse(
        ErrorCodes.ParseError,
        'A frame must start with "Content-Length: <bytes>\\r\\n\\r\\n". Connect again.',
      );
      this.socket.destroySoon();
    } else if (length > limits.frameBytes) {
      const limit = `${limits.frameBytes / 1024 ** 2} MB`;
      this.refuse(
        ErrorCodes.InvalidRequest,
        `A frame of ${count(length)} bytes is over the limit of ${limit}, and was skipped.`,
      );
      this.body = { remaining: length };
    } else {
      this.body = { remaining: length, chunks: [] };
    }
    return bytes.subarray(end + HEADER_END.length);
  }

  private readBody(body: NonNullable<FrameReader['body']>, chunk: Buffer, callback: DataCallback): Buffer {
    const part = chunk.subarray(0, Math.min(body.remaining, chunk.length));
    body.chunks?.push(part);
    body.remaining -= part.length;
    if (body.remaining === 0) {
      this.body = undefined;
      if (body.chunks) this.deliver(Buffer.concat(body.chunks).toString(), callback);
    }
    return chunk.subarray(part.length);
  }

  private deliver(text: string, callback: DataCallback): void {
    if (hasTooManyValues(text)) return this.refuse(ErrorCodes.InvalidRequest, tooManyValues('A frame'));
    let message: unknown;
    try {
      message = JSON.parse(text);
    } catch {
      return this.refuse(ErrorCodes.ParseError, 'A frame did not hold valid JSON, and was skipped.');
    }
    if (!isMessage(message)) {
      return this.refuse(
        ErrorCodes.InvalidRequest,
        'A frame must hold one JSON-RPC request, response or notification.',
      );
    }
    try {
      callback(message);
    } catch {
      // The library reads the parameters of its own notifications before any check of ours.
      this.refuse(ErrorCodes.InvalidParams, 'A frame had parameters of the wrong shape, and was skipped.');
    }
  }

  private refuse(code: number, message: string): void {
    const response: ResponseMessage = { jsonrpc: '2.0', id: null, error: { code, message } };
    void this.writer.write(response);
  }
}

function isMessage(value: unknown): value is Message {
  if (typeof value !== 'object' || value === null) return false;
  if (!('method' in value)) return 'id' in value && ('result' in value || 'error' in value);
  return (
    typeof value.method === 'string' && (!('id' in value) || ['string', 'number'].includes(typeof value.id))
  );
}

/** Parsers outside JavaScript, such as Neovim's, reject a whole frame over half a surrogate pair. */
function wellFormedJson(message: Message): string {
  // Only such a half is ever escaped this way. Escaped backslashes are matched so that they start no escape.
  return JSON.stringify(message).replace(/\\\\|\\ud[89a-f][\da-f]{2}/g, (escape) =>
    escape.length === 2 ? escape : '\\ufffd',
  );
}

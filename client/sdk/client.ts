/** An initialized connection to the server, typed by the protocol's declarations. */
import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  createMessageConnection,
  type Message,
  type MessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node';
import {
  type BandCapabilities,
  type CheckedParamsOf,
  errorMessage,
  limits,
  type NotificationType,
  type ParamsOf,
  Refusal,
  type RequestType,
  type ResultOf,
} from '../../server/protocol/index.ts';
import { hasTooManyValues, tooManyValues } from '../../server/protocol/json-values.ts';
import { connectionLost, refusalOf, ServerFault } from './errors.ts';
import { openServerSocket, type ServerSocketOptions } from './server-socket.ts';

interface Initialized {
  capabilities: { experimental?: { band?: BandCapabilities } };
}

export interface ConnectOptions extends ServerSocketOptions {
  /** The name of your program. */
  name?: string;
}

export async function connect(options: ConnectOptions = {}): Promise<BandClient> {
  const client = new BandClient(await openServerSocket(options));
  try {
    await client.initialize(options.name ?? 'band-sdk');
    return client;
  } catch (error) {
    client.close();
    throw error;
  }
}

/** What arrives is not checked against the schemas, so that a newer server may add to it. */
export class BandClient {
  /** What the server offers, such as `team` and `files`. */
  features: string[] = [];
  readonly #socket: Socket;
  readonly #connection: MessageConnection;
  readonly #notifications = new EventEmitter().setMaxListeners(0);
  readonly #closeHandlers = new Set<() => void>();
  #handled = 0;
  #closed = false;

  /** Use `connect`. */
  constructor(socket: Socket) {
    this.#socket = socket;
    this.#connection = createMessageConnection(
      new SocketMessageReader(socket),
      new Writer(socket),
      undefined,
      {
        messageStrategy: {
          handleMessage: (message, next) => {
            this.#handled++;
            return next(message);
          },
        },
      },
    );
    this.#connection.onNotification((method, params) => void this.#notifications.emit(method, params));
    this.#connection.onClose(() => void this.#drainAndClose());
    this.#connection.listen();
  }

  /** `connect` has done this. */
  async initialize(name: string): Promise<void> {
    // With a process id, a language server ends when that process does. This one is shared.
    const answer = await this.#send('initialize', {
      processId: null,
      rootUri: null,
      capabilities: {},
      clientInfo: { name },
    });
    this.features = (answer as Initialized).capabilities.experimental?.band?.features ?? [];
    if (this.#socket.destroyed) throw connectionLost();
    await this.#connection.sendNotification('initialized', {});
  }

  /** Throws a `Refusal` when the server declines, and a `ConnectionError` when it is gone. */
  async request<Type extends RequestType>(type: Type, params: ParamsOf<Type>): Promise<ResultOf<Type>> {
    const json = JSON.stringify({ jsonrpc: '2.0', id: Number.MAX_SAFE_INTEGER, method: type.method, params });
    // The server could not say which request it refuses, since it never parses such a frame.
    if (hasTooManyValues(json)) throw new Refusal('too-large', tooManyValues('The request'));
    if (Buffer.byteLength(json) > limits.frameBytes) {
      const limit = `${limits.frameBytes / 1024 / 1024} MB`;
      throw new Refusal('too-large', `The request is over the limit of ${limit}. Send less at once.`);
    }
    return (await this.#send(type.method, params)) as ResultOf<Type>;
  }

  /** Does nothing once the connection is gone. */
  notify<Type extends NotificationType>(type: Type, params: ParamsOf<Type>): void {
    if (!this.#socket.destroyed) void this.#connection.sendNotification(type.method, params);
  }

  /** Returns a function that removes the handler. */
  on<Type extends NotificationType>(
    type: Type,
    handler: (params: CheckedParamsOf<Type>) => void,
  ): () => void {
    this.#notifications.on(type.method, handler);
    return () => void this.#notifications.off(type.method, handler);
  }

  /** Answers a request of the server's, such as those that follow `secrets/offer`. */
  handle<Type extends RequestType>(
    type: Type,
    handler: (params: CheckedParamsOf<Type>) => Promise<ResultOf<Type>> | ResultOf<Type>,
  ): void {
    this.#connection.onRequest(type.method, (params: unknown) => handler(params as CheckedParamsOf<Type>));
  }

  /** Calls the handler once, whichever end closes. Returns a function that removes it. */
  onClose(handler: () => void): () => void {
    if (this.#closed) queueMicrotask(handler);
    else this.#closeHandlers.add(handler);
    return () => void this.#closeHandlers.delete(handler);
  }

  /** Requests that still wait fail with a `ConnectionError`. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#connection.dispose();
    this.#socket.destroy();
    for (const handler of this.#closeHandlers) handler();
  }

  async #send(method: string, params: unknown): Promise<unknown> {
    if (this.#socket.destroyed) throw connectionLost();
    try {
      return await this.#connection.sendRequest(method, params);
    } catch (error) {
      const refusal = error instanceof ResponseError ? refusalOf(error) : undefined;
      throw (
        refusal ??
        (this.#socket.destroyed ? connectionLost() : new ServerFault(errorMessage(error), { cause: error }))
      );
    }
  }

  /** The library hands over one message per turn of the event loop, so a server's last words trail its close. */
  async #drainAndClose(): Promise<void> {
    for (let idleTurns = 0; idleTurns < 4;) {
      const before = this.#handled;
      await nextTurn();
      idleTurns = this.#handled === before ? idleTurns + 1 : 0;
    }
    this.close();
  }
}

/** The library turns a failed write into an unhandled rejection, which would end the caller's process. */
class Writer extends SocketMessageWriter {
  readonly #socket: Socket;

  constructor(socket: Socket) {
    super(socket);
    this.#socket = socket;
  }

  override write(message: Message): Promise<void> {
    return super.write(message).catch(() => void this.#socket.destroy());
  }
}

/** Holds an editor to the order that LSP sets: `initialize` first and once, and only `exit` after `shutdown`. */
import {
  ErrorCodes,
  Message,
  type InitializeParams,
  type MessageStrategy,
  type MessageWriter,
  type RequestMessage,
  type ResponseMessage,
} from 'vscode-languageserver';
import * as protocol from '../../protocol/index.ts';

const BAND_METHODS = new Set(
  Object.values(protocol).flatMap((value) =>
    typeof value === 'object' && 'method' in value ? [value.method] : [],
  ),
);

export class Lifecycle implements MessageStrategy {
  /** The parameters of `initialize`, which nothing has checked. */
  greeting: Partial<InitializeParams> | undefined;
  /** Called before `initialize` is handled, so that what it registers misses nothing. */
  onInitialize: (() => void) | undefined;
  private speaksBand = false;
  private readonly running = new AbortController();

  constructor(
    private readonly peer: { usesLanguageFeatures: boolean; followsAccount: boolean },
    private readonly writer: Pick<MessageWriter, 'write'>,
  ) {}

  get shutDown(): AbortSignal {
    return this.running.signal;
  }

  readonly handleMessage: MessageStrategy['handleMessage'] = (message, next) => {
    if (!Message.isRequest(message) && !Message.isNotification(message)) return next(message);
    const error = this.peer.usesLanguageFeatures ? this.objectionTo(message.method) : undefined;
    if (!Message.isRequest(message)) return error ? undefined : next(message);
    if (error) return this.writer.write({ jsonrpc: '2.0', id: message.id, error } as ResponseMessage);
    this.note(message);
    return next(message);
  };

  private objectionTo(method: string): ResponseMessage['error'] {
    if (method === 'exit') return undefined;
    if (this.shutDown.aborted)
      return { code: ErrorCodes.InvalidRequest, message: 'After "shutdown", only "exit" is allowed.' };
    if (method === 'initialize') {
      return this.greeting && { code: ErrorCodes.InvalidRequest, message: '"initialize" was sent already.' };
    }
    // Band's own messages have never needed `initialize`.
    if (this.greeting || BAND_METHODS.has(method)) return undefined;
    return { code: ErrorCodes.ServerNotInitialized, message: 'Send "initialize" first.' };
  }

  private note({ method, params }: RequestMessage): void {
    const { peer } = this;
    if (method === 'initialize' && params && typeof params === 'object') {
      this.greeting = params as InitializeParams;
      // The library reads them unchecked, and a client that names none has none.
      this.greeting.capabilities ??= {};
      if (peer.usesLanguageFeatures && !this.speaksBand) peer.followsAccount = true;
      this.onInitialize?.();
    }
    if (!peer.usesLanguageFeatures) return;
    if (method === 'shutdown') this.running.abort();
    if (BAND_METHODS.has(method) && !this.speaksBand) {
      // It has a window or subscriptions of its own to lose, so it moves only if it asks to, with `account/get`.
      this.speaksBand = true;
      peer.followsAccount = false;
    }
  }
}

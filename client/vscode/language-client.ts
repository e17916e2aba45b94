/** A language client for the life of one socket to a server that it does not own. */
import type { Socket } from 'node:net';
import type * as vscode from 'vscode';
import {
  BaseLanguageClient,
  CloseAction,
  ErrorAction,
  type MessageTransports,
  RevealOutputChannelOn,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-languageclient/node';

/** Not the stock `LanguageClient`: that one sends its process id, which tells a server to end with the window. */
export class SocketLanguageClient extends BaseLanguageClient {
  constructor(
    private readonly socket: Socket,
    outputChannel: vscode.LogOutputChannel,
  ) {
    super('band', 'Band', {
      outputChannel,
      traceOutputChannel: withoutSecrets(outputChannel),
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({ action: CloseAction.DoNotRestart, message: 'The connection ended.', handled: true }),
      },
    });
  }

  /** The sidebar shows what went wrong, so the library's own toasts would say it twice. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  protected createMessageTransports(): Promise<MessageTransports> {
    const { socket } = this;
    return Promise.resolve({
      reader: new SocketMessageReader(socket),
      writer: new SocketMessageWriter(socket),
    });
  }
}

/** At its most verbose, the library's trace prints every message whole. */
function withoutSecrets(channel: vscode.LogOutputChannel): vscode.LogOutputChannel {
  const trace = (text: string): void =>
    channel.trace(text.replace(/("(?:secret|apiKey)": ?)"(?:[^"\\]|\\.)*"/g, '$1"…"'));
  return Object.create(channel, { trace: { value: trace } }) as vscode.LogOutputChannel;
}

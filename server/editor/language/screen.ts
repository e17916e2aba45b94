/** What the server can show in an editor through LSP alone, as far as that editor can. */
import { pathToFileURL } from 'node:url';
import {
  CancellationTokenSource,
  ErrorCodes,
  MessageType,
  ResponseError,
  type ClientCapabilities,
  type Connection,
  type InitializeParams,
  type ShowDocumentResult,
  type WorkDoneProgressBegin,
  type WorkDoneProgressEnd,
  type WorkDoneProgressReport,
} from 'vscode-languageserver';
import { printableLine } from '../../protocol/plain-text.ts';

/** A choice's place in the list, or why there is none. */
export type Choice = number | 'dismissed' | 'unsupported' | 'cancelled';

export type ProgressValue = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

export class Screen {
  readonly capabilities: ClientCapabilities;
  /** Eglot fills in the first choice, and a prompt can come while the person types, just before an Enter. */
  private readonly harmlessFirst: string[];
  /** No capability promises `window/showMessageRequest`, so it is tried until the editor says that it has none. */
  private canAsk = true;
  private readonly canShowFiles: boolean;
  /** The tokens of the progress that has begun and not ended. */
  private readonly inProgress = new Set<string>();

  /** Nothing new is shown once `closed` has aborted. */
  constructor(
    private readonly connection: Connection,
    { capabilities, clientInfo }: Partial<InitializeParams>,
    readonly closed: AbortSignal,
  ) {
    this.capabilities = capabilities ?? {};
    // Helix opens documents, but does not say so.
    this.canShowFiles = capabilities?.window?.showDocument?.support ?? clientInfo?.name === 'helix';
    this.harmlessFirst = clientInfo?.name === 'Eglot' ? ['Not now'] : [];
  }

  say(text: string, type: MessageType = MessageType.Info): void {
    this.notify('window/showMessage', { type, message: `Band: ${printableLine(text)}` });
  }

  async choose(question: string, titles: string[], signal: AbortSignal): Promise<Choice> {
    if (!this.canAsk) return 'unsupported';
    const ended = AbortSignal.any([signal, this.closed]);
    const actions = [...this.harmlessFirst, ...titles].map((title) => ({ title }));
    try {
      const params = { type: MessageType.Warning, message: `Band: ${question}`, actions };
      const answer = await this.request<{ title?: unknown } | null>(
        'window/showMessageRequest',
        params,
        ended,
      );
      const place = titles.findIndex((title) => title === answer?.title);
      return ended.aborted ? 'cancelled' : place < 0 ? 'dismissed' : place;
    } catch (error) {
      if (ended.aborted) return 'cancelled';
      this.canAsk = !(error instanceof ResponseError && error.code === ErrorCodes.MethodNotFound);
      return this.canAsk ? 'dismissed' : 'unsupported';
    }
  }

  /** Returns whether the editor did. The cursor goes to `line`, which counts from 0. */
  async showFile(path: string, { line, takeFocus }: { line: number; takeFocus: boolean }): Promise<boolean> {
    if (!this.canShowFiles) return false;
    const place = { line, character: 0 };
    const params = { uri: pathToFileURL(path).href, takeFocus, selection: { start: place, end: place } };
    const answer = this.request<ShowDocumentResult | null>('window/showDocument', params);
    return (await answer.catch(() => undefined))?.success === true;
  }

  showProgress(token: string, value: ProgressValue): void {
    if (this.closed.aborted) return;
    if (value.kind === 'end') this.inProgress.delete(token);
    else this.inProgress.add(token);
    this.notify('$/progress', { token, value });
  }

  /** For a connection that outlasts `closed`, as at a sign-in, where the editor would show the work for ever. */
  endProgress(): void {
    for (const token of this.inProgress)
      void this.connection.sendNotification('$/progress', { token, value: { kind: 'end' } });
    this.inProgress.clear();
  }

  private notify(method: string, params: object): void {
    if (!this.closed.aborted) void this.connection.sendNotification(method, params);
  }

  /** Resolves with undefined at once when `signal` aborts, since few editors take back what they show. */
  async request<Result>(method: string, params: object, signal = this.closed): Promise<Result | undefined> {
    if (signal.aborted) return undefined;
    const cancellation = new CancellationTokenSource();
    let cancel = (): void => undefined;
    try {
      return await new Promise((resolve, reject) => {
        cancel = () => {
          if (!this.closed.aborted) cancellation.cancel();
          resolve(undefined);
        };
        signal.addEventListener('abort', cancel);
        this.connection.sendRequest<Result>(method, params, cancellation.token).then(resolve, reject);
      });
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }
}

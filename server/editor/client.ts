/** A connection on one account: checks what arrives against the protocol, and turns failures into answers. */
import {
  CancellationToken,
  ErrorCodes,
  LSPErrorCodes,
  ResponseError,
  type Connection,
} from 'vscode-languageserver';
import type * as z from 'zod';
import { HubError } from '../hub/client/hub.ts';
import {
  clientEnvironment,
  errorMessage,
  Refusal,
  useLanguageFeatures,
  withDiskAdvice,
  type CheckedParamsOf,
  type NotificationType,
  type ParamsOf,
  type RefusalReason,
  type RequestType,
  type ResultOf,
} from '../protocol/index.ts';
import type { Host } from '../team/crew.ts';
import type { Peer } from './peer.ts';

const ANSWER_SECONDS = 10;

const HUB_REFUSALS: Record<number, RefusalReason> = {
  0: 'offline',
  401: 'signed-out',
  403: 'invalid-input',
  404: 'not-found',
  409: 'name-taken',
  413: 'too-large',
  422: 'invalid-input',
  429: 'busy',
  502: 'offline',
  503: 'offline',
  504: 'offline',
};

export class Client {
  /** Set from `host/open` until the window ends. */
  window: Host | undefined;
  private readonly connection: Connection;
  private readonly lifetime = new AbortController();
  private readonly handlers = new Map<string, (params: never, token: CancellationToken) => unknown>();
  private readonly diverted = new Map<string, (params: never) => void>();

  /** Its handlers replace those of the peer's earlier client. */
  constructor(
    readonly peer: Peer,
    private readonly log: (line: string) => void,
  ) {
    this.connection = peer.connection;
    this.receive(clientEnvironment, ({ variables }) => (peer.environment = variables));
    this.receive(useLanguageFeatures, () => (peer.usesLanguageFeatures = true));
    peer.closed.addEventListener('abort', () => this.leave(), { signal: this.closed });
  }

  get environment(): Record<string, string> {
    return this.peer.environment;
  }

  get closed(): AbortSignal {
    return this.lifetime.signal;
  }

  /** Ends all that it holds on its account, as the end of the connection does. */
  leave(): void {
    this.lifetime.abort();
  }

  /** Runs `cleanUp` when it leaves, or now if it has. */
  onClose(cleanUp: () => void): void {
    if (this.closed.aborted) cleanUp();
    else this.closed.addEventListener('abort', cleanUp);
  }

  handle<Type extends RequestType>(
    type: Type,
    handler: (
      params: CheckedParamsOf<Type>,
      token: CancellationToken,
    ) => Promise<ResultOf<Type>> | ResultOf<Type>,
  ): void {
    this.handlers.set(type.method, handler);
    this.connection.onRequest(type.method, async (...given: unknown[]) => {
      const token = given.pop() as CancellationToken;
      const checked = type.params.safeParse(given[0] ?? {});
      if (!checked.success) {
        return new ResponseError(ErrorCodes.InvalidParams, describeInvalid(checked.error), {
          reason: 'invalid-input',
        });
      }
      try {
        return await handler(checked.data as CheckedParamsOf<Type>, token);
      } catch (error) {
        return this.asResponse(error, type.method);
      }
    });
  }

  receive<Type extends NotificationType>(type: Type, handler: (params: CheckedParamsOf<Type>) => void): void {
    this.handlers.set(type.method, handler);
    this.connection.onNotification(type.method, (params: unknown) => {
      const checked = type.params.safeParse(params);
      if (checked.success) handler(checked.data as CheckedParamsOf<Type>);
      else this.connection.console.error(`${type.method}: ${describeInvalid(checked.error)}`);
    });
  }

  /** Runs the handler of a request or a notification, as if the client had sent it. */
  async call<Type extends NotificationType>(
    type: Type,
    params: ParamsOf<Type>,
  ): Promise<Type extends RequestType ? ResultOf<Type> : void> {
    const checked = type.params.safeParse(params);
    if (!checked.success) throw new Refusal('invalid-input', describeInvalid(checked.error));
    const handler = this.handlers.get(type.method);
    if (!handler || this.closed.aborted) throw new Refusal('not-host', 'This window has closed.');
    return handler(checked.data as never, CancellationToken.None) as never;
  }

  /** From now on this notification goes to `handler`, for a client that would not know it. */
  divert<Type extends NotificationType>(type: Type, handler: (params: ParamsOf<Type>) => void): void {
    this.diverted.set(type.method, handler);
  }

  notify<Type extends NotificationType>(type: Type, params: ParamsOf<Type>): void {
    if (this.closed.aborted) return;
    const diverted = this.diverted.get(type.method);
    if (diverted) diverted(params as never);
    else void this.connection.sendNotification(type.method, params);
  }

  /** Gives up after a while, because a frozen window must not hold up the others' work. */
  async request<Type extends RequestType>(type: Type, params: ParamsOf<Type>): Promise<ResultOf<Type>> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise<never>((_, reject) => {
      const silence = `A window did not answer ${type.method} in ${ANSWER_SECONDS} seconds.`;
      timer = setTimeout(() => reject(new Error(silence)), ANSWER_SECONDS * 1000);
    });
    try {
      const answer = await Promise.race([this.connection.sendRequest(type.method, params), tooLate]);
      return type.result.parse(answer) as ResultOf<Type>;
    } finally {
      clearTimeout(timer);
    }
  }

  private asResponse(error: unknown, method: string): ResponseError<unknown> {
    if (error instanceof ResponseError) return error;
    const reason =
      error instanceof Refusal
        ? error.reason
        : error instanceof HubError
          ? HUB_REFUSALS[error.status]
          : undefined;
    if (reason) return new ResponseError(LSPErrorCodes.RequestFailed, errorMessage(error), { reason });
    this.log(`${method}: ${error instanceof Error ? error.stack : String(error)}`);
    return new ResponseError(ErrorCodes.InternalError, withDiskAdvice(error));
  }
}

function describeInvalid({ issues }: z.ZodError): string {
  const problems = issues.slice(0, 5).map(({ path, message }) => `${path.join('.') || 'params'}: ${message}`);
  return `Invalid ${problems.join('; ')}`;
}

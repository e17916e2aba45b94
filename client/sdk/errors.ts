/** The failures that the SDK throws: a `Refusal` or `ServerFault` from the server, or a `ConnectionError`. */
import { Refusal, type RefusalReason } from '../../server/protocol/index.ts';

/** `not-running` is thrown only when starting a server was ruled out. */
export type ConnectionProblem = 'not-running' | 'start-failed' | 'unresponsive' | 'lost';

export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';

  constructor(
    readonly problem: ConnectionProblem,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The server failed on a request in a way that it did not expect, or does not know the request. */
export class ServerFault extends Error {
  override readonly name = 'ServerFault';
}

export function connectionLost(): ConnectionError {
  return new ConnectionError('lost', "The connection to Band's server was lost.");
}

export function isConnectionError(error: unknown, problem: ConnectionProblem): error is ConnectionError {
  return error instanceof ConnectionError && error.problem === problem;
}

/** The reason is not checked against the known ones, because a newer server may have more. */
export function refusalOf({ message, data }: { message: string; data?: unknown }): Refusal | undefined {
  const reason = (data as { reason?: unknown } | null | undefined)?.reason;
  return typeof reason === 'string' ? new Refusal(reason as RefusalReason, message) : undefined;
}

/** An expected "no" from the hub, which becomes an error answer over HTTP or a socket. */
import { randomUUID } from 'node:crypto';
import type { WireError } from './wire/shapes.ts';

export type RefusalStatus = 400 | 401 | 403 | 404 | 409 | 413 | 422 | 500;

export class Refusal extends Error {
  constructor(
    readonly status: RefusalStatus,
    readonly code: string,
    message: string,
    /** What is wrong with each field of a request. */
    readonly details?: Record<string, string[]>,
  ) {
    super(message);
  }
}

export type Log = (line: string) => void;

export function forbidden(message: string): Refusal {
  return new Refusal(403, 'forbidden', message);
}

export function notFound(message: string): Refusal {
  return new Refusal(404, 'not_found', message);
}

export function invalid(field: string, message: string): Refusal {
  return new Refusal(422, 'validation_error', `${field}: ${message}`, { [field]: [message] });
}

/** Anything but a refusal is a fault of the hub: the log gets the cause, and the caller an id to find it by. */
export function errorAnswer(error: unknown, log: Log): { status: RefusalStatus; body: WireError } {
  const request_id = randomUUID();
  if (error instanceof Refusal) {
    const { status, code, message, details } = error;
    return { status, body: { error: { code, message, request_id, details } } };
  }
  log(`Hub request ${request_id} failed: ${describeFault(error)}`);
  const message = `The hub could not carry out the request. Its log has the cause, under ${request_id}.`;
  return { status: 500, body: { error: { code: 'internal_error', message, request_id } } };
}

export function describeFault(error: unknown): string {
  return error instanceof Error ? (error.stack ?? error.message) : String(error);
}

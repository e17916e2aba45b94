/** An expected "no" from the hub, which becomes an error answer over HTTP or a socket. */
import { AsyncLocalStorage } from 'node:async_hooks';
import { randomUUID } from 'node:crypto';
import { FREE_SOME_SPACE, isDiskFull } from '../protocol/refusal.ts';
import { StorageFault } from '../storage/faults.ts';
import type { WireError } from './wire/shapes.ts';

export type RefusalStatus = 400 | 401 | 403 | 404 | 409 | 413 | 422 | 429 | 500 | 503;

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

/** The same request may succeed after a wait. */
export class NotNow extends Refusal {
  constructor(
    status: 429 | 503,
    code: string,
    message: string,
    readonly retryAfterSeconds = 1,
  ) {
    super(status, code, message);
  }
}

export interface ErrorAnswer {
  status: RefusalStatus;
  headers: Record<string, string>;
  body: WireError;
}

/** The id under which a shared hub logs the request that is being served. */
export const requestIds = new AsyncLocalStorage<string>();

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
export function errorAnswer(error: unknown, log: Log): ErrorAnswer {
  const request_id = requestIds.getStore() ?? randomUUID();
  if (error instanceof NotNow) {
    const { status, code, message, retryAfterSeconds: retry_after } = error;
    const answer = { code, message, request_id, retry_after };
    return { status, headers: { 'retry-after': String(retry_after) }, body: { error: answer } };
  }
  if (error instanceof Refusal) {
    const { status, code, message, details } = error;
    return { status, headers: {}, body: { error: { code, message, request_id, details } } };
  }
  log(`Hub request ${request_id} failed: ${describeFault(error)}`);
  const message =
    storageAdvice(error) ??
    `The hub could not carry out the request. Its log has the cause, under ${request_id}.`;
  return { status: 500, headers: {}, body: { error: { code: 'internal_error', message, request_id } } };
}

/** Only the embedded hub's caller owns the disk. A shared hub's paths and faults are its operator's business. */
function storageAdvice(error: unknown): string | undefined {
  if (requestIds.getStore() !== undefined)
    return isDiskFull(error) ? "The hub's disk is full. Tell its operator, and try again later." : undefined;
  if (error instanceof StorageFault) return error.message;
  return isDiskFull(error) ? `The disk that holds BAND_HOME is full. ${FREE_SOME_SPACE}` : undefined;
}

export function describeFault(error: unknown): string {
  return error instanceof Error ? (error.stack ?? error.message) : String(error);
}

/** Reads a hub's answers, and words the ways in which there can be none. */
import type { IncomingMessage } from 'node:http';
import * as z from 'zod';
import { parseJson } from '../../storage/json.ts';
import { WireError } from '../wire/shapes.ts';
import { HubError } from './hub.ts';

/** What a proxy answers for a hub that it cannot reach, and a hub while it shuts down. */
const AWAY_STATUSES = [502, 503, 504];
const SHUT_OUT_CODES = ['account_disabled', 'not_allowed'];
const SHORTEST_RETRY_SECONDS = 0.1;

const StatedWait = z.object({ error: z.object({ retry_after: z.number() }) });

/** The hub gave no answer of its own. */
export class Outage extends HubError {
  constructor(
    code: 'unreachable' | 'timeout',
    message: string,
    /** False when the request is known never to have left. */
    readonly mayHaveActed = true,
  ) {
    super(0, code, message);
  }
}

/** Something answered that is no hub: a proxy with nothing behind it, a network's sign-in page, or another site. */
export class ForeignAnswer extends HubError {}

/** The hub has done nothing, and says when to come back. */
export class RateLimit extends HubError {
  constructor(
    message: string,
    readonly milliseconds: number,
  ) {
    super(429, 'too_many_requests', message);
  }
}

export function checked<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  const result = schema.safeParse(answer);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const fault = `${issue?.path.join('.') || 'answer'}: ${issue?.message}`;
  throw new HubError(
    200,
    'bad_answer',
    `The hub's answer is not understood (${fault}). Check its URL and version.`,
  );
}

export function dataOf<Value>(schema: z.ZodType<Value>, answer: unknown): Value {
  return checked(schema, checked(z.object({ data: z.unknown() }), answer).data);
}

/** Throws the hub's refusal, if the answer is one. */
export async function readAnswer(response: IncomingMessage): Promise<unknown> {
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  const status = response.statusCode ?? 0;
  if (status === 204) return undefined;
  const answer = parseJson(Buffer.concat(chunks).toString());
  if (status >= 200 && status < 300 && answer !== undefined) return answer;

  const error = WireError.safeParse(answer).data?.error;
  const stated = typeof error === 'object' ? error.message : error;
  if (AWAY_STATUSES.includes(status))
    throw new Outage('unreachable', `The hub is not available (HTTP ${status}). ${stated ?? ''}`.trim());
  if (status === 429)
    throw new RateLimit(
      stated ?? 'The hub is busy. Try again later.',
      1000 * secondsToWait(response, answer),
    );
  if (stated) throw new HubError(status, typeof error === 'object' ? error.code : 'refused', stated);
  const { location } = response.headers;
  const fault = location ? `leads on to ${location}` : "is not a hub's";
  throw new ForeignAnswer(status, 'bad_answer', `The answer (HTTP ${status}) ${fault}. Check the hub's URL.`);
}

export function asHubError(error: unknown, url: string, mayHaveActed = true): HubError {
  if (error instanceof HubError) return error;
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new Outage('unreachable', `Cannot reach the hub at ${url}: ${reason}`, mayHaveActed);
}

export function closedError(): HubError {
  return new HubError(0, 'closed', 'The connection to the hub has been closed.');
}

export function hasStatus(error: unknown, ...statuses: number[]): error is HubError {
  return error instanceof HubError && statuses.includes(error.status);
}

/** The hub refuses the caller as such: an unknown credential, or a person whom its operator has shut out. */
export function isShutOut(error: unknown): error is HubError {
  return hasStatus(error, 401) || (hasStatus(error, 403) && SHUT_OUT_CODES.includes(error.code));
}

/** `Retry-After` is a number of seconds or a date. A refused socket may state it in the body instead. */
function secondsToWait({ headers }: IncomingMessage, answer: unknown): number {
  const header = headers['retry-after'] ?? '';
  const seconds = /^\d+(\.\d+)?$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  const stated = Number.isNaN(seconds) ? StatedWait.safeParse(answer).data?.error.retry_after : seconds;
  return Math.max(stated ?? 1, SHORTEST_RETRY_SECONDS);
}

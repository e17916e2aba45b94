/** One request of a browser, and the plain ways to answer it. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { HubError } from '../hub/client/hub.ts';
import { Refusal, type RefusalReason } from '../protocol/index.ts';
import type { WebProblem } from '../protocol/web.ts';
import type { Cookies } from './cookies.ts';
import type { Site } from './site.ts';

const BODY_BYTES = 16 * 1024;

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
  site: Site;
  cookies: Cookies;
}

const STATUSES: Partial<Record<RefusalReason, number>> = {
  'signed-out': 401,
  'not-allowed': 403,
  'sign-in-denied': 403,
  'not-found': 404,
  'too-large': 413,
  busy: 429,
  'sign-in-misconfigured': 502,
  'sign-in-unreachable': 502,
  offline: 503,
};

export function sendJson(response: ServerResponse, value: object, status = 200): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

export function sendProblem(response: ServerResponse, problem: WebProblem): void {
  sendJson(response, problem, STATUSES[problem.reason] ?? 400);
}

/** Undefined for a failure that is a fault of ours. */
export function problemOf(error: unknown): WebProblem | undefined {
  if (error instanceof Refusal) return { reason: error.reason, message: error.message };
  if (!(error instanceof HubError) || error.code === 'local_file') return undefined;
  // The client's own words would name the address of this replica.
  if (error.status === 0 || error.status >= 500)
    return { reason: 'offline', message: 'The hub is not answering. Try again in a moment.' };
  const [reason = 'invalid-input'] =
    Object.entries(STATUSES).find(([, status]) => status === error.status) ?? [];
  return { reason: reason as RefusalReason, message: error.message };
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (!(Number(request.headers['content-length']) <= BODY_BYTES))
    throw new Refusal('too-large', `State the body's length, which is at most ${BODY_BYTES} bytes.`);
  const body = Buffer.concat(await request.toArray()).toString();
  try {
    return JSON.parse(body);
  } catch {
    throw new Refusal('invalid-input', 'The body is not JSON.');
  }
}

/** The page's side of signing in to the hub that serves it. The credentials stay in cookies that it cannot read. */
import { Refusal } from '../../../server/protocol/index.ts';
import { webPaths, type WebProblem, type WebSession } from '../../../server/protocol/web.ts';

const ANSWER_MS = 45_000;

export const UNREACHABLE = 'The hub cannot be reached. Check your connection.';

export function isOnHub(): boolean {
  return document.documentElement.dataset.place === 'hub';
}

/** It may renew the token. */
export function currentSession(): Promise<WebSession> {
  return inTurn(() => post<WebSession>(webPaths.session));
}

export async function signInWithKey(apiKey: string): Promise<void> {
  await post(webPaths.signIn, { apiKey });
}

export async function goToProvider(): Promise<void> {
  const url = new URL((await post<{ url: string }>(webPaths.signIn)).url);
  if (!/^https?:$/.test(url.protocol)) throw new Error("The provider's sign-in page is not a web address.");
  location.assign(url);
}

export async function signOut(): Promise<void> {
  await inTurn(() => post(webPaths.signOut));
}

/** A proxy in front of a hub that is away answers with a page of its own. */
export function refusalIn(body: unknown): Refusal {
  const { reason, message } = (body ?? {}) as Partial<WebProblem>;
  return reason && message ? new Refusal(reason, message) : new Refusal('offline', UNREACHABLE);
}

/** A refresh token works once, so all tabs take turns. Browsers offer locks only over HTTPS and on loopback. */
function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  return isSecureContext ? navigator.locks.request('band.session', work) : work();
}

async function post<Answer>(path: string, body: object = {}): Promise<Answer> {
  const response = await fetch(path, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
    // A renewed token must still be stored if the page is reloaded meanwhile.
    keepalive: true,
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch(() => undefined);
  const answer: unknown = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer as Answer;
  throw refusalIn(answer);
}

/** Decides who may use this window: only pages of its own origin, and only after a one-time link. */
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';

export class Access {
  readonly #secret = newKey();
  #token: string | undefined;

  /** Replaces a token that has not been used. */
  newToken(): string {
    return (this.#token = newKey());
  }

  /** The session's secret, once for each token. */
  redeem(token: string): string | undefined {
    if (this.#token === undefined || !isSame(token, this.#token)) return undefined;
    this.#token = undefined;
    return this.#secret;
  }

  admits(secret: string): boolean {
    return isSame(secret, this.#secret);
  }
}

export function newKey(): string {
  return randomBytes(32).toString('base64url');
}

export function bearerOf({ headers }: IncomingMessage): string {
  return /^Bearer (.*)$/.exec(headers.authorization ?? '')?.[1] ?? '';
}

/** Another Host is a site whose name was pointed at loopback. Another Origin is some other site's page. */
export function isOwnRequest({ headers: { host = '', origin }, socket }: IncomingMessage): boolean {
  // Through `URL`, because browsers leave out port 80.
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return hosts.includes(host) && (origin === undefined || origin === `http://${host}`);
}

function isSame(given: string, expected: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}

/** Presents a key or a token to a hub, and renews one that the hub refuses. */
import { hasStatus, Outage } from './answers.ts';
import { HubError, type Credential } from './hub.ts';

export type Headers = Record<string, string>;

/** With no credential, the attempt goes without one. */
export async function withCredential<Result>(
  credential: Credential | undefined,
  channel: 'http' | 'socket',
  attempt: (headers: Headers) => Promise<Result>,
): Promise<Result> {
  if (credential === undefined) return attempt({});
  if (typeof credential === 'string') return attempt(keyHeaders(credential));
  const source = 'key' in credential ? credential.key : credential.token;
  for (let isFirst = true; ; isFirst = false) {
    const secret = await source.current().catch((error: unknown) => {
      throw hasStatus(error, 0) ? new Outage('unreachable', error.message, false) : error;
    });
    try {
      return await attempt('key' in credential ? keyHeaders(secret) : tokenHeaders(secret, channel));
    } catch (error) {
      if (!isFirst || !hasStatus(error, 401)) throw error;
      source.reject(secret);
    }
  }
}

function keyHeaders(key: string): Headers {
  return { 'x-api-key': sendable(key) };
}

function tokenHeaders(token: string, channel: 'http' | 'socket'): Headers {
  return channel === 'http'
    ? { authorization: `Bearer ${sendable(token)}` }
    : { 'x-auth-token': sendable(token) };
}

/** Node would refuse such a header, which must not pass for an outage. */
function sendable(secret: string): string {
  if (/^[\x20-\x7e]*$/.test(secret.trim())) return secret.trim();
  throw new HubError(401, 'unauthorized', 'The key holds characters that no key has. Copy it again.');
}

/** The checks that every request and every socket upgrade passes before anything else looks at it. */
import type { IncomingMessage } from 'node:http';
import { Refusal } from './refusal.ts';
import { findKeyHolder } from './store/members.ts';
import type { Store } from './store/store.ts';
import type { MemberRow } from './store/tables.ts';

/** What the routes ask: the caller, or a refusal. */
export type Admit = (request: IncomingMessage) => Promise<MemberRow>;

export interface Admission {
  caller: MemberRow;
  /** When the caller's token runs out. A key does not. */
  expiresAt?: number;
}

/** Both throw a refusal. Only a socket may bring a key in its URL. */
export interface Access {
  admit(request: IncomingMessage, keyFromUrl?: string): Promise<Admission>;
  /** Checks the credential of an admitted request again, and counts towards no limit. */
  confirm(request: IncomingMessage, keyFromUrl?: string): Promise<Admission>;
}

/** `Host` stops DNS rebinding, and `Origin` stops a web page that calls the port directly. */
export function loopbackAccess(store: Store): Access {
  const admit: Access['admit'] = async (request, keyFromUrl) => {
    const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${request.socket.localPort}`);
    const { host = '', origin } = request.headers;
    if (!hosts.includes(host.toLowerCase())) {
      throw new Refusal(403, 'foreign_host', `This hub answers only as ${hosts.join(' or ')}.`);
    }
    if (origin !== undefined && !hosts.some((own) => origin === `http://${own}`)) throw foreignOrigin();
    return admitKey(store, credentialOf(request) ?? keyFromUrl);
  };
  return { admit, confirm: admit };
}

export async function admitKey(store: Store, key: string | undefined): Promise<Admission> {
  if (!key) throw new Refusal(401, 'unauthorized', 'A key is required. Send it in the X-API-Key header.');
  const caller = await findKeyHolder(store.database, key);
  if (!caller) throw unknownKey();
  return { caller };
}

export function credentialOf({ headers }: IncomingMessage): string | undefined {
  const key = headers['x-api-key'] ?? headers['x-auth-token'];
  return typeof key === 'string' ? key : /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

export function unknownKey(): Refusal {
  return new Refusal(401, 'unauthorized', 'The key is unknown or disabled, or a newer one has replaced it.');
}

export function foreignOrigin(): Refusal {
  return new Refusal(403, 'foreign_origin', 'This hub takes no calls from pages of another origin.');
}

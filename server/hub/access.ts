/** The checks that every request and every socket upgrade passes before anything else looks at it. */
import type { IncomingMessage } from 'node:http';
import { Refusal } from './refusal.ts';
import { findKeyHolder } from './store/members.ts';
import type { Store } from './store/store.ts';
import type { MemberRow } from './store/tables.ts';

/** Answers with the caller, or throws a refusal. Only a socket may bring a key in its URL. */
export type Admit = (request: IncomingMessage, keyFromUrl?: string) => Promise<MemberRow>;

/** `Host` stops DNS rebinding, and `Origin` stops a web page that calls the port directly. */
export function admitOnLoopback(store: Store): Admit {
  return async (request, keyFromUrl) => {
    const hosts = ['127.0.0.1', 'localhost'].map((name) => `${name}:${request.socket.localPort}`);
    const { host = '', origin } = request.headers;
    if (!hosts.includes(host.toLowerCase())) {
      throw new Refusal(403, 'foreign_host', `This hub answers only as ${hosts.join(' or ')}.`);
    }
    if (origin !== undefined && !hosts.some((own) => origin === `http://${own}`)) {
      throw new Refusal(403, 'foreign_origin', 'This hub takes no calls from pages of another origin.');
    }
    return authenticate(store, keyFromHeaders(request) ?? keyFromUrl);
  };
}

async function authenticate(store: Store, key: string | undefined): Promise<MemberRow> {
  if (!key) throw new Refusal(401, 'unauthorized', 'A key is required. Send it in the X-API-Key header.');
  const caller = await findKeyHolder(store.database, key);
  if (!caller) throw new Refusal(401, 'unauthorized', 'The key is unknown, or a newer one has replaced it.');
  return caller;
}

function keyFromHeaders({ headers }: IncomingMessage): string | undefined {
  const key = headers['x-api-key'] ?? headers['x-auth-token'];
  return typeof key === 'string' ? key : /^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1];
}

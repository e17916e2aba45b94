/** Reads what a socket's URL asks for, and answers an upgrade that is refused. */
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { notFound, Refusal, type ErrorAnswer } from '../refusal.ts';
import { SOCKET_PATH } from '../wire/fields.ts';

/** Never throws, as `new URL` would on some of what a client can send. */
export function splitTarget({ url = '' }: IncomingMessage): { path: string; query: URLSearchParams } {
  const [, path = '', search] = /^([^?]*)(.*)$/s.exec(url) ?? [];
  return { path, query: new URLSearchParams(search) };
}

/** `yields` says that an agent's earlier socket is to be left alone. */
export function readHandshake(request: IncomingMessage): { agentId: string | null; yields: boolean } {
  const { path, query } = splitTarget(request);
  if (path !== SOCKET_PATH) throw notFound(`The socket is at ${SOCKET_PATH}.`);
  if (!(query.get('vsn') ?? '2.0.0').startsWith('2.')) {
    throw new Refusal(
      400,
      'unsupported_version',
      'This hub speaks Phoenix Channels V2. Connect with vsn=2.0.0.',
    );
  }
  const onConflict = query.get('on_conflict') ?? 'supersede';
  if (onConflict !== 'supersede' && onConflict !== 'reject') {
    throw new Refusal(400, 'invalid_on_conflict', 'on_conflict is "supersede" or "reject".');
  }
  return { agentId: query.get('agent_id'), yields: onConflict === 'reject' };
}

export function refuseUpgrade(stream: Duplex, { status, headers, body }: ErrorAnswer): void {
  const json = JSON.stringify(body);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(json)}`,
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
  ];
  stream.end(`${head.join('\r\n')}\r\n\r\n${json}`, () => stream.destroy());
}

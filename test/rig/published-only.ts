/** A loopback proxy that makes our hub look like one that has only Band's published API. */
import { once } from 'node:events';
import {
  createServer,
  request,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { WebSocket, WebSocketServer } from 'ws';

const NO_ROUTE = JSON.stringify({ error: { code: 'not_found', message: 'There is no such route.' } });

export interface PublishedOnly {
  url: string;
  /** A hub that restarts may have another port. */
  target: string;
  /** The requests for routes of ours, which all got a 404. */
  refused: string[];
  close(): void;
}

export async function startPublishedOnly(target: string): Promise<PublishedOnly> {
  const refused: string[] = [];

  async function relay(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method, url = '', headers } = incoming;
    if (!url.startsWith('/api/v1/')) {
      refused.push(`${method} ${url}`);
      return void outgoing.writeHead(404).end(NO_ROUTE);
    }
    const body = withoutAdditions(await readText(incoming));
    const forwarded = request(proxy.target + url, { method, headers: credentialsOf(headers), agent: false });
    const [answer] = (await once(forwarded.end(body), 'response')) as [IncomingMessage];
    const text = withoutAdditions(await readText(answer));
    outgoing.writeHead(answer.statusCode ?? 502, { 'content-type': 'application/json' }).end(text);
  }

  const server = createServer((incoming, outgoing) => {
    relay(incoming, outgoing).catch(() => outgoing.destroy());
  });
  const sockets = new WebSocketServer({ noServer: true });
  server.on('upgrade', (incoming, stream, head) => {
    const far = new WebSocket(proxy.target.replace('http', 'ws') + incoming.url, {
      headers: credentialsOf(incoming.headers),
    });
    stream.on('error', () => undefined).on('close', () => far.terminate());
    far.on('error', () => stream.destroy());
    far.on('unexpected-response', (_request, { statusCode }) =>
      stream.end(`HTTP/1.1 ${statusCode} Refused\r\n\r\n`),
    );
    far.on('open', () =>
      sockets.handleUpgrade(incoming, stream, head, (near) => {
        near.on('message', (data: Buffer) => far.send(data.toString())).on('error', () => undefined);
        far.on('close', () => near.close());
        far.on('message', (data: Buffer) => {
          const event: string = JSON.parse(data.toString())[3];
          if (!event.startsWith('team.')) near.send(withoutAdditions(data.toString()));
        });
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const proxy: PublishedOnly = {
    target,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    refused,
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
  return proxy;
}

function withoutAdditions(json: string): string {
  return json && JSON.stringify(JSON.parse(json), (key, value) => (key === 'team' ? undefined : value));
}

function credentialsOf(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const names = ['authorization', 'x-api-key', 'x-auth-token', 'content-type'];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}

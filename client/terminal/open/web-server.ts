/** Serves the app on loopback, and hands over the WebSocket of each tab that holds the session's secret. */
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { errorMessage, limits } from '../../../server/protocol/index.ts';
import { paths, SOCKET_PROTOCOL } from '../../ui/browser-messages.ts';
import { wrongUsage } from '../exit-codes.ts';
import { Access, bearerOf, isOwnRequest } from './access.ts';
import { type Asset, page } from './page.ts';
import type { Transfers } from './transfers.ts';

const everyResponse = new Map([
  ['content-security-policy', "default-src 'none'; frame-ancestors 'none'; sandbox"],
  ['x-frame-options', 'DENY'],
  ['x-content-type-options', 'nosniff'],
  ['referrer-policy', 'no-referrer'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);

export interface WebServerOptions {
  assets: Map<string, Asset>;
  transfers: Transfers;
  onTab(socket: WebSocket): void;
}

export class WebServer {
  readonly #access = new Access();
  readonly #http = createServer((request, response) => {
    this.#answer(request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else reply(response, 500, errorMessage(error));
    });
  });
  readonly #sockets = new WebSocketServer({
    noServer: true,
    maxPayload: limits.frameBytes,
    handleProtocols: () => SOCKET_PROTOCOL,
  });

  constructor(private readonly options: WebServerOptions) {
    this.#http.on('upgrade', (request, socket, head) => {
      socket.on('error', () => socket.destroy());
      if (this.#admitsSocket(request))
        this.#sockets.handleUpgrade(request, socket, head, (tab) => options.onTab(tab));
      else socket.end('HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n', () => socket.destroy());
    });
  }

  /** With 0, on any free port. */
  async listen(port: number): Promise<void> {
    try {
      await once(this.#http.listen(port, '127.0.0.1'), 'listening');
    } catch (error) {
      const cause =
        (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'it is in use' : errorMessage(error);
      throw wrongUsage(`Port ${port} cannot be opened: ${cause}. Choose another, or leave out --port.`);
    }
  }

  /** The token is in the fragment, which no request carries: fetching or previewing the link uses up nothing. */
  newLink(): string {
    const { port } = this.#http.address() as AddressInfo;
    return `http://127.0.0.1:${port}/#token=${this.#access.newToken()}`;
  }

  close(): void {
    this.#http.close();
    this.#http.closeAllConnections();
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  #admitsSocket(request: IncomingMessage): boolean {
    const [protocol, secret = ''] = (request.headers['sec-websocket-protocol'] ?? '').split(/, */);
    const isOurs = request.url === paths.socket && protocol === SOCKET_PROTOCOL;
    return isOurs && isOwnRequest(request) && this.#access.admits(secret);
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(everyResponse);
    if (!isOwnRequest(request)) return reply(response, 403, 'Use the link that "band open" printed.');
    const { assets, transfers } = this.options;
    const [path = ''] = (request.url ?? '').split('?');
    const route = `${request.method} ${path}`;
    const asset = request.method === 'GET' && assets.get(path);

    if (route === 'GET /') {
      const { html, policy } = page(request.headers.host ?? '');
      response.setHeader('content-security-policy', policy);
      reply(response, 200, html, 'text/html; charset=utf-8');
    } else if (asset) {
      reply(response, 200, asset.content, asset.contentType);
    } else if (route === `POST ${paths.session}`) {
      const secret = this.#access.redeem(bearerOf(request));
      reply(response, secret ? 200 : 401, secret ?? 'This link has been used or replaced.');
    } else if (route.startsWith(`GET ${paths.files}`)) {
      // An `<img>` or a download sends no secret, so each of these addresses is a secret itself.
      if (!(await transfers.serve(path, response))) reply(response, 404, 'This address has expired.');
    } else if (!this.#access.admits(bearerOf(request))) {
      reply(response, 401, 'Use the link that "band open" printed.');
    } else if (route === `GET ${paths.session}`) {
      reply(response, 200, 'The session holds.');
    } else if (route.startsWith(`PUT ${paths.uploads}`)) {
      const isTaken = await transfers.receive(path.slice(paths.uploads.length), request);
      reply(response, isTaken ? 200 : 400, isTaken ? 'Received.' : 'This is not a file that Band asked for.');
    } else reply(response, 404, 'There is nothing at this address.');
  }
}

function reply(
  response: ServerResponse,
  status: number,
  body: string | Buffer,
  contentType = 'text/plain; charset=utf-8',
): void {
  response.writeHead(status, { 'content-type': contentType }).end(body);
}

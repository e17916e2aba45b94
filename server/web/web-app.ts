/** A shared hub's web app: routes each request and socket of a browser. Any replica can answer any of them. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { WebApp, WebAppContext } from '../hub/web-app.ts';
import { errorMessage, limits, Refusal } from '../protocol/index.ts';
import { webPaths } from '../protocol/web.ts';
import { Cookies, credentialsCookie } from './cookies.ts';
import { problemOf, sendJson, sendProblem, type Exchange } from './exchange.ts';
import { receiveFile, sendFile } from './files.ts';
import { loadBundle, sendAsset, sendPage, type Bundle } from './page.ts';
import { SignIn } from './sign-in.ts';
import { siteOf } from './site.ts';
import { serveTab } from './tab.ts';
import { connectAs, identify, isUnauthorized, withHub } from './visitor.ts';

const EVERY_RESPONSE = new Map([
  ['content-security-policy', "default-src 'none'; frame-ancestors 'none'; sandbox"],
  ['x-frame-options', 'DENY'],
  ['x-content-type-options', 'nosniff'],
  // With `no-referrer`, some browsers send "null" as the origin of the page's own writes.
  ['referrer-policy', 'same-origin'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['cross-origin-opener-policy', 'same-origin'],
  ['cache-control', 'no-store'],
]);
const FILE_PATH = new RegExp(`^${webPaths.files}([\\w-]+)(?:/([\\w-]+))?$`);

/** `assets` is the folder of the built app. */
export function createWebApp(context: WebAppContext, assets: string): WebApp {
  return new HubWebApp(context, assets);
}

class HubWebApp implements WebApp {
  /** Read at the start, so that an upgrade on disk cannot give a running hub a newer app. */
  private readonly bundle: Promise<Bundle>;
  private readonly signIn: SignIn;
  private readonly sockets = new WebSocketServer({ noServer: true, maxPayload: limits.frameBytes + 1024 });

  constructor(
    private readonly context: WebAppContext,
    assets: string,
  ) {
    this.signIn = new SignIn(context);
    this.bundle = loadBundle(assets);
    this.bundle.catch((error: unknown) => context.log(`The web app cannot be read: ${errorMessage(error)}`));
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(EVERY_RESPONSE);
    try {
      const site = siteOf(request, this.context.publicUrl);
      const url = new URL(`http://hub/${(request.url ?? '').replace(/^\//, '')}`);
      await this.route({ request, response, url, site, cookies: new Cookies(request, site) });
    } catch (error) {
      const problem = problemOf(error);
      if (response.headersSent || request.socket.destroyed) response.destroy();
      else if (problem) sendProblem(response, problem);
      else {
        this.context.log(`The web app failed: ${error instanceof Error ? error.stack : String(error)}`);
        sendJson(response, { reason: 'offline', message: 'The hub failed. Its log says why.' }, 500);
      }
    }
  }

  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void {
    socket.on('error', () => socket.destroy());
    this.admit(request, socket, head).catch((error: unknown) => {
      const isRefused = error instanceof Refusal || isUnauthorized(error);
      const status = isRefused ? '403 Forbidden' : '503 Service Unavailable';
      socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
    });
  }

  async close(): Promise<void> {
    this.sockets.close();
    for (const socket of this.sockets.clients) socket.terminate();
  }

  private async route(exchange: Exchange): Promise<void> {
    const { request, url, site, cookies } = exchange;
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    if (method !== 'GET' && !site.isOwnPage) throw foreignPage(site.origin);
    switch (`${method} ${url.pathname}`) {
      case 'GET /':
        return sendPage(exchange);
      case `POST ${webPaths.session}`:
        return this.signIn.session(exchange);
      case `POST ${webPaths.signIn}`:
        return this.signIn.start(exchange);
      case `GET ${webPaths.callback}`:
        return this.signIn.callback(exchange);
      case `POST ${webPaths.signOut}`:
        return this.signIn.signOut(exchange);
    }
    const [, roomId, fileId] = FILE_PATH.exec(url.pathname) ?? [];
    if (roomId && method === (fileId ? 'GET' : 'PUT')) {
      return withHub(this.context.ownUrl, cookies.read(credentialsCookie), (hub) =>
        fileId ? sendFile(exchange, hub, roomId, fileId) : receiveFile(exchange, hub, roomId),
      );
    }
    const asset = method === 'GET' && (await this.bundle).assets.get(url.pathname);
    if (!asset) throw new Refusal('not-found', 'There is nothing at this address.');
    sendAsset(exchange, asset);
  }

  private async admit(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const { ownUrl, publicUrl, log } = this.context;
    const site = siteOf(request, publicUrl);
    if (request.url !== webPaths.socket || !site.isOwnPage) throw foreignPage(site.origin);
    const hub = connectAs(ownUrl, new Cookies(request, site).read(credentialsCookie));
    // Also where the handshake fails, after which the library calls nobody.
    socket.once('close', () => hub.close());
    const [visitor, { build }] = await Promise.all([identify(hub, site.origin), this.bundle]);
    this.sockets.handleUpgrade(request, socket, head, (tab) =>
      serveTab(tab, { ...visitor, hub, build, log }),
    );
  }
}

function foreignPage(origin: string): Refusal {
  return new Refusal(
    'not-allowed',
    `This hub takes requests only from its own pages, at ${origin}. If that address is wrong, start it with --public-url.`,
  );
}

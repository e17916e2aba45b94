/** The loopback address that the browser comes back to at the end of a sign-in. */
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { isLoopback } from '../../protocol/loopback.ts';
import { SignInFailure } from './grant.ts';
import type { OAuthSettings } from './server-file.ts';

/** Where Oh My Pi listens, and so where a client that was registered for it redirects to. */
const OMP_PORT = 3000;

export interface RedirectListener {
  url: string;
  state: string;
  /** The query of the first request that has the right `state`. Rejects when the signal aborts. */
  answer(signal: AbortSignal): Promise<URLSearchParams>;
  close(): void;
}

export async function listenForRedirect(settings: OAuthSettings): Promise<RedirectListener> {
  const url = wantedUrl(settings);
  const state = randomBytes(32).toString('base64url');
  let query: URLSearchParams | undefined;
  const server = createServer((request, response) => {
    const asked = URL.canParse(request.url ?? '', url.href) ? new URL(request.url ?? '', url) : undefined;
    // Any page can send a browser here, so a wrong request is turned away and ends nothing.
    const isAnswer = !query && asked?.pathname === url.pathname && asked.searchParams.get('state') === state;
    response.writeHead(isAnswer ? 200 : 400, {
      'content-type': 'text/plain; charset=utf-8',
      'cache-control': 'no-store',
      connection: 'close',
    });
    if (!isAnswer) return void response.end('This is not the sign-in that Band is waiting for.');
    query = asked.searchParams;
    response.once('close', () => server.emit('answer'));
    const what = query.has('code')
      ? 'Band has the answer to your sign-in.'
      : 'The sign-in was not completed.';
    response.end(`${what} You can close this tab and go back to Band.`);
  });
  const port = Number(url.port || 80);
  try {
    await once(
      server.listen(port, url.hostname.replace('localhost', '127.0.0.1').replace(/[[\]]/g, '')),
      'listening',
    );
  } catch (error) {
    throw new SignInFailure(
      'misconfigured',
      `Band cannot listen on port ${port} (${(error as NodeJS.ErrnoException).code}). ` +
        'Close the program that has it, or change the port under "oauth".',
    );
  }
  url.port = String((server.address() as AddressInfo).port);
  return {
    // Providers compare a registered address letter by letter.
    url: port === 0 ? url.href : (settings.redirectUri ?? url.href),
    state,
    async answer(signal) {
      while (!query) await once(server, 'answer', { signal });
      return query;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

function wantedUrl(settings: OAuthSettings): URL {
  const {
    clientId,
    redirectUri,
    callbackPort = clientId ? OMP_PORT : 0,
    callbackPath = '/callback',
  } = settings;
  if (redirectUri === undefined) {
    const url = new URL(callbackPort ? `http://localhost:${callbackPort}` : 'http://127.0.0.1:0');
    url.pathname = callbackPath;
    return url;
  }
  const url = URL.canParse(redirectUri) ? new URL(redirectUri) : undefined;
  if (url?.protocol === 'http:' && isLoopback(url)) return url;
  throw new SignInFailure(
    'misconfigured',
    '"oauth.redirectUri" must be on this machine, such as http://127.0.0.1:8976/callback.',
  );
}

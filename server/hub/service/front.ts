/** What a shared hub does before its API: it logs each request, and answers or passes on those that need no key. */
import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Handlers } from '../listener.ts';
import { errorAnswer, requestIds } from '../refusal.ts';
import { refuseUpgrade, splitTarget } from '../socket/handshake.ts';
import type { WebApp } from '../web-app.ts';
import { faultLog, type Logger } from './logger.ts';
import type { SharedAccess } from './shared-access.ts';

export const HEALTH_PATH = '/health';

export interface FrontOptions {
  api: Handlers;
  webApp: WebApp;
  access: SharedAccess;
  /** The JSON that anyone may read, by path. Each may throw a refusal. */
  open: Record<string, () => Promise<object> | object>;
  logger: Logger;
}

export function createFront({ api, webApp, access, open, logger }: FrontOptions): Handlers {
  const log = faultLog(logger);

  /** The query is left out of the log, since a socket's may hold a key. */
  const beginEntry = (request: IncomingMessage, request_id: string): ((status?: number) => void) => {
    const [startedAt, address] = [performance.now(), access.addressOf(request)];
    const { path } = splitTarget(request);
    return (status) => {
      if (path === HEALTH_PATH && status === 200) return;
      logger(status !== undefined && status >= 500 ? 'error' : 'info', 'request', {
        request_id,
        method: request.method,
        path: path.slice(0, 300),
        status,
        milliseconds: Math.round(performance.now() - startedAt),
        address,
        caller_id: access.callerIdOf(request),
      });
    };
  };

  const route = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { path } = splitTarget(request);
    const read = ['GET', 'HEAD'].includes(request.method ?? '') && Object.hasOwn(open, path) && open[path];
    try {
      if (read) sendJson(response, 200, await read());
      else await (isForApi(path) ? api : webApp).answer(request, response);
    } catch (error) {
      if (response.headersSent) throw error;
      const { status, headers, body } = errorAnswer(error, log);
      sendJson(response, status, body, headers);
    }
  };

  const upgrade: Handlers['upgrade'] = async (request, stream, head) => {
    if (isForApi(splitTarget(request).path)) return api.upgrade(request, stream, head);
    try {
      access.checkOrigin(request);
      webApp.upgrade(request, stream, head);
      return undefined;
    } catch (error) {
      const answer = errorAnswer(error, log);
      refuseUpgrade(stream, answer);
      return answer.status;
    }
  };

  return {
    answer(request, response) {
      const id = requestIdOf(request);
      const endEntry = beginEntry(request, id);
      response.setHeader('x-request-id', id);
      response.once('close', () => endEntry(response.headersSent ? response.statusCode : undefined));
      return requestIds.run(id, route, request, response);
    },
    async upgrade(request, stream, head) {
      const id = requestIdOf(request);
      const endEntry = beginEntry(request, id);
      const status = await requestIds.run(id, upgrade, request, stream, head);
      endEntry(status);
      return status;
    },
  };
}

function isForApi(path: string): boolean {
  return path === HEALTH_PATH || path.startsWith('/api/');
}

/** A proxy's id is kept, so that its log and the hub's can be read together. */
function requestIdOf({ headers }: IncomingMessage): string {
  return /^[\w-]{8,64}$/.exec(String(headers['x-request-id'] ?? ''))?.[0] ?? randomUUID();
}

function sendJson(
  response: ServerResponse,
  status: number,
  body: object,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers });
  response.end(JSON.stringify(body));
}

/** Lends the browser app the parts of an editor window that `band open` lacks. All else reaches the real one. */
import { EventEmitter, once } from 'node:events';
import type { Page, WebSocketRoute } from 'playwright-core';
import type { AppMessage, WindowMessage } from '../../client/ui/bridge.ts';
import { openDiff, openFile } from '../../client/ui/shell.ts';
import type { CheckedParamsOf, NotificationType } from '../../server/protocol/index.ts';

/** Reloads the page. */
export async function standInForEditor(page: Page) {
  const requests = new EventEmitter();
  let socket: WebSocketRoute;
  const tell = (message: WindowMessage) => socket.send(JSON.stringify(message));
  await page.routeWebSocket(/\/socket$/, (route) => {
    socket = route;
    const real = route.connectToServer();
    route.onMessage((frame) => {
      const message = JSON.parse(String(frame)) as AppMessage;
      if (message.type !== 'request') return real.send(frame);
      if (message.method !== openDiff.method && message.method !== openFile.method) return real.send(frame);
      tell({ type: 'result', id: message.id, result: null });
      requests.emit('open', message.params);
    });
    real.onMessage((frame) => {
      const message = JSON.parse(String(frame)) as WindowMessage;
      if (message.type === 'link' && message.link.state === 'connected') message.link.abilities = ['editor'];
      tell(message);
    });
  });
  await page.reload();
  return {
    notify<Type extends NotificationType>({ method }: Type, params: CheckedParamsOf<Type>) {
      tell({ type: 'notification', method, params });
    },
    /** The parameters of the file or diff that `act` makes the app open. */
    async opened(act: () => Promise<unknown>): Promise<unknown> {
      const [[params]] = await Promise.all([once(requests, 'open'), act()]);
      return params;
    },
  };
}

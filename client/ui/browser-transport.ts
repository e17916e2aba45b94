/** The transport in a browser tab. It answers what only the tab can, and leaves the rest to `band open`. */
import type { ParamsOf, RequestType, ResultOf } from '../../server/protocol/index.ts';
import { BrowserFiles } from './browser-files.ts';
import { tabAttention } from './browser-messages.ts';
import { BrowserSocket } from './browser-socket.ts';
import { pickFiles, saveFile, showingRoom } from './shell.ts';
import type { Transport } from './transport.ts';

/** In `sessionStorage`, so that each tab keeps its own room. */
const STATE_KEY = 'band.state';

export function createBrowserTransport(secret: string): Transport {
  const socket = new BrowserSocket(secret);
  const { port } = socket;
  const files = new BrowserFiles(socket);
  let shownRoomId: string | null = null;

  const reportAttention = (): void => {
    const isVisible = document.visibilityState === 'visible';
    const attention = { focused: isVisible && document.hasFocus(), roomId: isVisible ? shownRoomId : null };
    // A report that is lost is made again with the next connection.
    port.request(tabAttention, attention).catch(() => undefined);
  };
  window.addEventListener('focus', reportAttention);
  window.addEventListener('blur', reportAttention);
  document.addEventListener('visibilitychange', reportAttention);
  port.onLink((link) => {
    if (link.state === 'connected') reportAttention();
  });

  const answeredHere: Record<string, (params: unknown) => unknown> = {
    [pickFiles.method]: (params) => files.pick(pickFiles.params.parse(params)),
    [saveFile.method]: (params) => files.save(saveFile.params.parse(params)),
    [showingRoom.method]: (params) => {
      shownRoomId = showingRoom.params.parse(params).roomId;
      reportAttention();
      return null;
    },
  };

  return {
    ...port,
    async request<Type extends RequestType>(type: Type, params: ParamsOf<Type>) {
      const answer = answeredHere[type.method];
      return answer ? ((await answer(params)) as ResultOf<Type>) : port.request(type, params);
    },
    act(action) {
      if (action === 'reconnect') socket.reconnect();
    },
    load: () => JSON.parse(sessionStorage.getItem(STATE_KEY) ?? 'null') as unknown,
    save(state) {
      try {
        sessionStorage.setItem(STATE_KEY, JSON.stringify(state));
      } catch (error) {
        // The browser's quota is a few megabytes. Typing must go on when it is reached.
        console.warn('Band could not keep this tab’s state for a reload.', error);
      }
    },
  };
}

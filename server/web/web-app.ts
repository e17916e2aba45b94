/** The web app of a shared hub. */
import type { WebApp, WebAppContext } from '../hub/web-app.ts';

/** `assets` is the folder of the built app. */
export function createWebApp(_context: WebAppContext, _assets: string): WebApp {
  return {
    answer: async (_request, response) => void response.writeHead(404).end(),
    upgrade: (_request, socket) => void socket.destroy(),
    close: () => Promise.resolve(),
  };
}

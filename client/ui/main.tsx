/** The app's entry point, in the sidebar, in `band open` and on a shared hub. */
import './plain-zod.ts';
import './main.css';
import { render } from 'preact';
import { App } from './app.tsx';
import { enterSession } from './browser-session.ts';
import { followSystemTheme } from './browser-theme.ts';
import { createBrowserTransport } from './browser-transport.ts';
import { isOnHub } from './hub/session.ts';
import { startOnHub } from './hub/start.tsx';
import { createStore } from './state/store.ts';
import { noteKey } from './state/stream-pace.ts';
import type { Transport } from './transport.ts';
import { createWebviewTransport, isInWebview } from './webview-transport.ts';

if (isInWebview()) showApp(createWebviewTransport());
else void startInBrowser();

function showApp(transport: Transport): void {
  addEventListener('keydown', noteKey, true);
  render(<App store={createStore(transport)} />, document.body);
}

async function startInBrowser(): Promise<void> {
  followSystemTheme();
  if (isOnHub()) return startOnHub(showApp);
  const session = await enterSession();
  if (session.problem === undefined) return showApp(createBrowserTransport(session.secret));
  render(
    <main class="locked-out">
      <h1>Band needs a new link</h1>
      <p>{session.problem}</p>
    </main>,
    document.body,
  );
}

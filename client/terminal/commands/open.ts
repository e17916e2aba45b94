/** `band open`: serves the app to a browser, as a window on this folder, until it is interrupted. */
import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bandHome, findPackageRoot, signInOpened } from '../../sdk/index.ts';
import { openInBrowser } from '../open/default-browser.ts';
import { isInForeground } from '../open/foreground.ts';
import { Host } from '../open/host.ts';
import { loadAssets } from '../open/page.ts';
import { WebServer } from '../open/web-server.ts';
import { BrowserWindow } from '../open/window.ts';
import { type OutputOptions, print, warn } from '../output.ts';
import { Interrupts } from '../run/interrupts.ts';
import { printable } from '../show/text.ts';

interface OpenOptions extends OutputOptions {
  browser: boolean;
  port?: number;
}

export async function open(options: OpenOptions): Promise<void> {
  const interrupts = new Interrupts();
  const host = new Host(await realpath(process.cwd()));
  const window = new BrowserWindow(host, join(bandHome(), 'browser'));
  const web = new WebServer({
    assets: await loadAssets(findPackageRoot()),
    transfers: window.transfers,
    onTab: (socket) => window.addTab(socket),
  });
  // The page has the link too, so a browser that does not open needs no warning.
  if (options.browser)
    host.on('client', (client) => client.on(signInOpened, ({ url }) => openInBrowser(url, () => undefined)));
  await web.listen(options.port ?? 0);
  try {
    await host.open();
    interrupts.expectCleanStop();
    host.on('link', (link) => link.state === 'disconnected' && warn(link.message));
    offerLinks(web, host.folder, options, interrupts.signal);
    await interrupts.heard;
  } finally {
    web.close();
    await Promise.all([host.close(), window.dispose()]);
  }
}

function offerLinks(web: WebServer, folder: string, options: OpenOptions, signal: AbortSignal): void {
  const url = web.newLink();
  const hasKeyboard = process.stdin.isTTY && isInForeground();
  print(options, { type: 'url', url }, [
    `Band is open on ${printable(folder)}:`,
    '',
    `  ${url}`,
    '',
    `The link works once.${hasKeyboard ? ' Enter prints a new one.' : ''} Ctrl+C stops Band and its agents here.`,
  ]);
  if (options.browser) openInBrowser(url, () => warn('No browser could be started. Open the link yourself.'));
  if (process.stdin.isTTY && !hasKeyboard) return;
  // Not as a terminal, so that Ctrl+C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false });
  // Input that cannot be read, as under `nohup`, only means that there are no new links.
  lines.on('error', () => undefined);
  signal.addEventListener('abort', () => process.stdin.destroy());
  lines.on('line', () => {
    const fresh = web.newLink();
    print(options, { type: 'url', url: fresh }, `  ${fresh}`);
  });
}

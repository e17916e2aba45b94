/** The page around the app, and the files that it loads. None of them holds anything private. */
import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { newKey } from './access.ts';

export interface Asset {
  contentType: string;
  content: Buffer;
}

const contentTypes: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.ttf': 'font/ttf',
  '.png': 'image/png',
};

/** By URL path. Read once, so that an update cannot give a running window half of a newer app. */
export async function loadAssets(packageRoot: string): Promise<Map<string, Asset>> {
  const folder = join(packageRoot, 'dist', 'ui');
  const assets = new Map<string, Asset>();
  for (const name of await readdir(folder)) {
    const contentType = contentTypes[extname(name)];
    if (contentType) assets.set(`/${name}`, { contentType, content: await readFile(join(folder, name)) });
  }
  return assets;
}

/** The policy allows one script, and nothing from any other address. */
export function page(host: string): { html: string; policy: string } {
  const nonce = newKey();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    `connect-src 'self' ws://${host}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  const html = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Band</title>
    <link rel="icon" href="/icon.png" />
    <link rel="stylesheet" href="/main.css" />
    <link rel="stylesheet" href="/browser-theme.css" />
  </head>
  <body>
    <noscript>Band needs JavaScript.</noscript>
    <script nonce="${nonce}" src="/main.js"></script>
  </body>
</html>`;
  return { html, policy };
}

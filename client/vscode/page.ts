/** The webview's document, and its content policy. */
import { randomUUID } from 'node:crypto';

interface Addresses {
  /** The webview's `cspSource`, which covers every file that it can load. */
  source: string;
  app: string;
  thumbnails: string;
}

/** The policy allows one script, the extension's styles and fonts, and cached thumbnails. No frame or request. */
export function page({ source, app, thumbnails }: Addresses): string {
  const nonce = randomUUID();
  // The host in a file's address holds a `+`, which a policy cannot spell. The wildcard in `source` covers it.
  const cache = source
    .split(' ')
    .filter((host) => host.includes('://'))
    .map((host) => `${host}${new URL(thumbnails).pathname}/`);
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${source}`,
    `font-src ${source}`,
    `img-src ${cache.join(' ')}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Band</title>
    <link rel="stylesheet" href="${app}/main.css" />
  </head>
  <body>
    <script nonce="${nonce}" src="${app}/main.js"></script>
  </body>
</html>`;
}

/** The page around the app in a browser, which `band open` and a shared hub both serve. It holds nothing private. */

/** The kinds of file in `dist/ui` that the page loads. */
export const ASSET_TYPES: Record<string, string> = {
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.ttf': 'font/ttf',
  '.png': 'image/png',
};

/** Allows nothing from any other address. */
export function appPolicy(sources: { script: string; connect: string }): string {
  return [
    "default-src 'none'",
    `script-src ${sources.script}`,
    "style-src 'self'",
    "font-src 'self'",
    "img-src 'self'",
    `connect-src ${sources.connect}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

/** `interactive-widget` shrinks the page for a phone's keyboard, so the composer stays above it. */
export function appHtml({ place, nonce }: { place?: 'hub'; nonce?: string }): string {
  return `<!doctype html>
<html lang="en"${place ? ` data-place="${place}"` : ''}>
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1, interactive-widget=resizes-content" />
    <title>Band</title>
    <link rel="icon" href="/icon.png" />
    <link rel="stylesheet" href="/main.css" />
    <link rel="stylesheet" href="/browser-theme.css" />
  </head>
  <body>
    <noscript>Band needs JavaScript.</noscript>
    <script${nonce ? ` nonce="${nonce}"` : ''} src="/main.js"></script>
  </body>
</html>`;
}

/** The app's page and files, as `band open` serves them. */
import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { appHtml, appPolicy, ASSET_TYPES } from '../../../server/protocol/app-page.ts';
import { newKey } from './access.ts';

export interface Asset {
  contentType: string;
  content: Buffer;
}

/** By URL path. Read once, so that an update cannot give a running window half of a newer app. */
export async function loadAssets(packageRoot: string): Promise<Map<string, Asset>> {
  const folder = join(packageRoot, 'dist', 'ui');
  const assets = new Map<string, Asset>();
  for (const name of await readdir(folder)) {
    const contentType = ASSET_TYPES[extname(name)];
    if (contentType) assets.set(`/${name}`, { contentType, content: await readFile(join(folder, name)) });
  }
  return assets;
}

/** The policy allows one script, and nothing from any other address. */
export function page(host: string): { html: string; policy: string } {
  const nonce = newKey();
  const policy = appPolicy({ script: `'nonce-${nonce}'`, connect: `'self' ws://${host}` });
  return { html: appHtml({ nonce }), policy };
}

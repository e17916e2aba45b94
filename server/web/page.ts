/** Serves the app's page and files from a shared hub, compressed and with tags for caching. */
import { createHash } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { appHtml, appPolicy, ASSET_TYPES } from '../protocol/app-page.ts';
import { Build } from '../protocol/index.ts';
import type { Exchange } from './exchange.ts';

interface Asset {
  contentType: string;
  content: Buffer;
  compressed: Buffer;
  tag: string;
}

export interface Bundle {
  build: Build;
  /** By URL path. */
  assets: Map<string, Asset>;
}

export async function loadBundle(folder: string): Promise<Bundle> {
  const assets = new Map<string, Asset>();
  for (const name of await readdir(folder)) {
    const contentType = ASSET_TYPES[extname(name)];
    if (!contentType) continue;
    const content = await readFile(join(folder, name));
    const tag = `W/"${createHash('sha256').update(content).digest('base64url')}"`;
    assets.set(`/${name}`, { contentType, content, compressed: await promisify(gzip)(content), tag });
  }
  return { assets, build: Build.parse(JSON.parse(await readFile(join(folder, '..', 'build.json'), 'utf8'))) };
}

/** No attachment is ever served as a script or a style, so `'self'` admits only the app's own. */
export function sendPage({ response }: Exchange): void {
  const policy = appPolicy({ script: "'self'", connect: "'self'" });
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy });
  response.end(appHtml({ place: 'hub' }));
}

export function sendAsset({ request, response }: Exchange, asset: Asset): void {
  const headers = { etag: asset.tag, 'cache-control': 'no-cache', vary: 'accept-encoding' };
  if (request.headers['if-none-match'] === asset.tag) return void response.writeHead(304, headers).end();
  const compress = /\bgzip\b/.test(request.headers['accept-encoding'] ?? '');
  response.writeHead(200, {
    ...headers,
    'content-type': asset.contentType,
    ...(compress && { 'content-encoding': 'gzip' }),
  });
  response.end(compress ? asset.compressed : asset.content);
}

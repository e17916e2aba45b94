/** A bounded cache of the rooms' images, for a page to show. */
import { createHash, randomUUID } from 'node:crypto';
import { mkdir, open, readdir, rename, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { type Attachment, downloadFile } from '../../../server/protocol/index.ts';
import type { ServerRequest } from './server-request.ts';

const IMAGE_BYTES = 10 * 1024 * 1024;
const CACHE_BYTES = 100 * 1024 * 1024;

/** Raster formats only, by their first bytes in hex. SVG can hold scripts and links. */
const signatures = {
  png: /^89504e470d0a1a0a/,
  jpeg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

export interface ThumbnailOptions {
  /** Holds nothing else, since a page may load whatever is in it. */
  folder: string;
  request: ServerRequest;
  /** Past this, the images that were shown longest ago are deleted. */
  cacheBytes?: number;
}

export interface Thumbnail {
  /** Its extension matches its content. */
  path: string;
  contentType: string;
}

export class Thumbnails {
  readonly #options: ThumbnailOptions;
  /** One at a time, so that a room full of images neither floods the hub nor fetches one twice. */
  #latest: Promise<unknown> = Promise.resolve();
  readonly #notImages = new Set<string>();

  constructor(options: ThumbnailOptions) {
    this.#options = options;
  }

  /** Null for a file that is too large, or is no raster image whatever its name says. */
  async get(roomId: string, { id, contentType, bytes }: Attachment): Promise<Thumbnail | null> {
    if (!/^image\/(?!svg)/i.test(contentType) || bytes > IMAGE_BYTES) return null;
    const key = createHash('sha256').update(`${roomId}\n${id}`).digest('hex');
    const thumbnail = this.#latest.then(async () =>
      this.#notImages.has(key) ? null : ((await this.#cached(key)) ?? this.#download(key, roomId, id)),
    );
    this.#latest = thumbnail.catch(() => undefined);
    return thumbnail;
  }

  async #cached(key: string): Promise<Thumbnail | undefined> {
    const now = new Date();
    for (const format of Object.keys(signatures)) {
      const thumbnail = this.#thumbnail(key, format);
      const isThere = await utimes(thumbnail.path, now, now).then(
        () => true,
        () => false,
      );
      if (isThere) return thumbnail;
    }
    return undefined;
  }

  async #download(key: string, roomId: string, fileId: string): Promise<Thumbnail | null> {
    const { folder, request } = this.#options;
    await mkdir(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `${randomUUID()}.unchecked`);
    try {
      await request(downloadFile, { roomId, fileId, path });
      const format = await rasterFormat(path);
      if (!format) {
        this.#notImages.add(key);
        return null;
      }
      const thumbnail = this.#thumbnail(key, format);
      await rename(path, thumbnail.path);
      await this.#trim(thumbnail.path);
      return thumbnail;
    } finally {
      await rm(path, { force: true });
    }
  }

  #thumbnail(key: string, format: string): Thumbnail {
    return { path: join(this.#options.folder, `${key}.${format}`), contentType: `image/${format}` };
  }

  async #trim(newest: string): Promise<void> {
    const { folder, cacheBytes = CACHE_BYTES } = this.#options;
    const files: { path: string; bytes: number; usedAt: number }[] = [];
    for (const name of await readdir(folder)) {
      // Another window may be trimming too.
      const found = await stat(join(folder, name)).catch(() => undefined);
      if (found) files.push({ path: join(folder, name), bytes: found.size, usedAt: found.mtimeMs });
    }
    let total = files.reduce((sum, { bytes }) => sum + bytes, 0);
    for (const { path, bytes } of files.sort((a, b) => a.usedAt - b.usedAt)) {
      if (total <= cacheBytes) return;
      if (path === newest) continue;
      await rm(path, { force: true });
      total -= bytes;
    }
  }
}

async function rasterFormat(path: string): Promise<string | undefined> {
  const file = await open(path);
  try {
    if ((await file.stat()).size > IMAGE_BYTES) return undefined;
    const { buffer } = await file.read(Buffer.alloc(12), 0, 12, 0);
    return Object.entries(signatures).find(([, signature]) => signature.test(buffer.toString('hex')))?.[0];
  } finally {
    await file.close();
  }
}

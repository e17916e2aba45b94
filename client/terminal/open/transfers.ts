/** Moves the bytes of attachments between the browser and local files, over HTTP. */
import { createWriteStream } from 'node:fs';
import { mkdir, open, rm } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { safeFileName, type Thumbnail } from '../../sdk/staging/index.ts';
import { paths } from '../../ui/browser-messages.ts';
import { newKey } from './access.ts';

interface Expected {
  path: string;
  bytes: number;
  settle(error?: unknown): void;
}

interface Offer {
  path: string;
  headers: Record<string, string>;
  /** Then the file is deleted. */
  once: boolean;
}

export class Transfers {
  readonly #expected = new Map<string, Expected>();
  readonly #offers = new Map<string, Offer>();
  readonly #imageUrls = new Map<string, string>();

  /** Downloads wait in `folder` until the browser has fetched them. */
  constructor(private readonly folder: string) {}

  /** Resolves once the browser's PUT for `id` is at `path`. */
  expect(id: string, bytes: number, path: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#expected.set(id, { path, bytes, settle: (error) => (error ? reject(error) : resolve()) });
    });
  }

  /** Does nothing once the bytes have begun to arrive. */
  withdraw(id: string): void {
    this.#take(id)?.settle(new Error('the browser did not send it'));
  }

  async receive(id: string, request: IncomingMessage): Promise<boolean> {
    const expected = this.#take(id);
    if (!expected) return false;
    try {
      // Node holds a body to its stated length, so this bounds what is written.
      const stated = Number(request.headers['content-length']);
      if (stated !== expected.bytes) throw new Error('its size has changed');
      await pipeline(request, createWriteStream(expected.path, { mode: 0o600 }));
      expected.settle();
      return true;
    } catch (error) {
      expected.settle(error);
      return false;
    }
  }

  offerImage({ path, contentType }: Thumbnail): string {
    const url =
      this.#imageUrls.get(path) ??
      this.#offer({ path, headers: { 'content-type': contentType }, once: false });
    this.#imageUrls.set(path, url);
    return url;
  }

  /** Never under the file's own type: a page among the attachments must not run on this origin. */
  async offerDownload(name: string, write: (path: string) => Promise<unknown>): Promise<string> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    const path = join(this.folder, newKey());
    await write(path);
    const encoded = encodeURIComponent(safeFileName(name)).replace(
      /['()]/g,
      (character) => `%${character.charCodeAt(0).toString(16)}`,
    );
    const headers = {
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename*=UTF-8''${encoded}`,
    };
    return this.#offer({ path, headers, once: true });
  }

  /** False, with nothing sent, when `url` leads nowhere. */
  async serve(url: string, response: ServerResponse): Promise<boolean> {
    const offer = this.#offers.get(url);
    if (offer?.once) this.#offers.delete(url);
    const file = offer && (await open(offer.path).catch(() => undefined));
    if (!file) return false;
    try {
      response.writeHead(200, { ...offer.headers, 'content-length': (await file.stat()).size });
      await pipeline(file.createReadStream(), response);
      return true;
    } finally {
      await file.close();
      if (offer.once) await rm(offer.path, { force: true });
    }
  }

  async dispose(): Promise<void> {
    for (const { path, once } of this.#offers.values()) if (once) await rm(path, { force: true });
  }

  #take(id: string): Expected | undefined {
    const expected = this.#expected.get(id);
    this.#expected.delete(id);
    return expected;
  }

  #offer(offer: Offer): string {
    const url = paths.files + newKey();
    this.#offers.set(url, offer);
    return url;
  }
}

/**
 * Streams a room's files between a browser and the hub. Each passes through a temporary file of its own, because the
 * hub takes a file's hash ahead of its bytes, and the client checks that hash before it hands a file on.
 */
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { PersonHub } from '../hub/client/hub.ts';
import { asciiName, encodeName, FILE_TOO_LARGE, UNKNOWN_TYPE } from '../hub/wire/files.ts';
import { limits, Refusal } from '../protocol/index.ts';
import { THUMBNAIL_TYPE } from '../protocol/web.ts';
import { sendJson, type Exchange } from './exchange.ts';

export async function receiveFile(
  { request, response, url }: Exchange,
  hub: PersonHub,
  roomId: string,
): Promise<void> {
  const name = url.searchParams.get('name');
  // Node holds a body to its stated length, so this bounds what is written.
  const bytes = Number(request.headers['content-length']);
  if (!name || Number.isNaN(bytes))
    throw new Refusal('invalid-input', "Give the file's name and its length.");
  if (bytes > limits.attachmentBytes) throw new Refusal('too-large', `${name} ${FILE_TOO_LARGE}.`);
  // First, so that only a member can make the hub write anything.
  await hub.getRoom(roomId);
  await withTemporaryFile(async (path) => {
    await pipeline(request, createWriteStream(path));
    sendJson(response, await hub.uploadFile(roomId, { path, name }), 201);
  });
}

/** Never under the file's own type, unless that is an image: a page among the attachments must not run on this origin. */
export function sendFile(
  { response, url }: Exchange,
  hub: PersonHub,
  roomId: string,
  fileId: string,
): Promise<void> {
  return withTemporaryFile(async (path) => {
    const { name, contentType, bytes } = await hub.downloadFile(roomId, fileId, path);
    const isShown = url.searchParams.has('inline') && THUMBNAIL_TYPE.test(contentType);
    response.writeHead(200, {
      'content-type': isShown ? contentType : UNKNOWN_TYPE,
      'content-length': bytes,
      'content-disposition': `attachment; filename="${asciiName(name)}"; filename*=UTF-8''${encodeName(name)}`,
      // A timeline draws a row again each time that it scrolls into sight.
      ...(isShown && { 'cache-control': 'private, max-age=300', vary: 'cookie' }),
    });
    await pipeline(createReadStream(path), response);
  });
}

async function withTemporaryFile(work: (path: string) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'band-web-'));
  try {
    await work(join(folder, 'file'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Streams files between this machine's disk and a hub, and checks their SHA-256 both ways. */
import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { open, realpath, rename, rm, stat, type FileHandle } from 'node:fs/promises';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
// Not on first use: by then an update may have replaced the folder that `band hub` runs from.
import mime from 'mime/lite';
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { errorMessage } from '../../protocol/refusal.ts';
import { CHUNK_BYTES, writeStream } from '../byte-stream.ts';
import { DownloadHeaders, FILE_TOO_LARGE, fileHeaders, UNKNOWN_TYPE } from '../wire/files.ts';
import { WireFile } from '../wire/shapes.ts';
import { asHubError, checked, readAnswer } from './answers.ts';
import { toFile } from './convert.ts';
import type { HubHttp } from './http.ts';
import { HubError } from './hub.ts';
import type { HubFile, Upload } from './model.ts';

const Uploaded = z.object({ data: WireFile });

export async function upload(http: HubHttp, route: string, wanted: Upload): Promise<HubFile> {
  const { path, name, onProgress, signal } = wanted;
  let file: FileHandle | undefined;
  try {
    // Opening a named pipe would otherwise wait for a writer.
    file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const found = await file.stat();
    if (!found.isFile()) throw new Error('it is not a regular file');
    if (found.size > limits.attachmentBytes)
      throw new HubError(413, 'file_too_large', `${name} ${FILE_TOO_LARGE}.`);
    const source = { file, size: found.size, signal };

    // The published API wants the hash ahead of the bytes, so the file is read twice.
    const hash = createHash('sha256');
    for await (const chunk of chunksOf(source)) hash.update(chunk);
    const headers = {
      ...fileHeaders(name, hash.digest('hex')),
      'content-type': contentTypeOf(name),
      'content-length': String(found.size),
    };
    const write = (request: ClientRequest): void => {
      Readable.from(chunksOf(source, onProgress), { objectMode: false })
        .on('error', (error) => request.destroy(localFault(`read ${path}`, error)))
        .pipe(request);
    };
    const answer = await http.stream({ method: 'PUT', path: route, headers, write, read: readAnswer });
    return toFile(checked(Uploaded, answer).data);
  } catch (error) {
    throw localFault(`read ${path}`, error);
  } finally {
    await file?.close();
  }
}

export function download(http: HubHttp, route: string, path: string): Promise<Omit<HubFile, 'id'>> {
  const read = async (response: IncomingMessage): Promise<Omit<HubFile, 'id'>> => {
    if (response.statusCode !== 200) await readAnswer(response);
    const target = await realpath(path).catch(() => path);
    const partial = join(dirname(target), `.band-${randomUUID()}.part`);
    try {
      const { sha256, ...described } = checked(DownloadHeaders, response.headers);
      const existing = await stat(target).catch(() => undefined);
      if (existing && !existing.isFile()) throw new Error('it is not a regular file');
      const mode = (existing?.mode ?? 0o666) & 0o666;
      const written = await writeStream(bodyOf(response, http.url), { path: partial, mode });
      if (written.sha256 !== sha256) {
        const message = `${described.name} does not match its SHA-256, so it was not saved. Ask for it to be sent again.`;
        throw new HubError(422, 'checksum_mismatch', message);
      }
      await rename(partial, target);
      return { ...described, bytes: written.bytes };
    } catch (error) {
      response.destroy();
      await rm(partial, { force: true }).catch(() => undefined);
      throw localFault(`write ${path}`, error);
    }
  };
  return http.stream({ method: 'GET', path: route, write: (request) => request.end(), read });
}

/** Exactly `size` bytes, however the file grows meanwhile. */
async function* chunksOf(
  { file, size, signal }: { file: FileHandle; size: number; signal?: AbortSignal },
  onProgress?: (bytes: number) => void,
): AsyncGenerator<Buffer> {
  for (let position = 0; position < size;) {
    if (signal?.aborted) throw new HubError(0, 'cancelled', 'The upload was cancelled.');
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - position));
    const { bytesRead } = await file.read({ buffer, position });
    if (bytesRead === 0) throw new Error('it shrank while it was read');
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
    onProgress?.(position);
  }
}

/** Tells a lost connection apart from a fault of the disk. */
async function* bodyOf(response: IncomingMessage, url: string): AsyncGenerator<Buffer> {
  try {
    yield* response;
  } catch (error) {
    throw asHubError(error, url);
  }
}

function contentTypeOf(name: string): string {
  // Among programmers this ending is TypeScript, and not the video format that it is registered for.
  if (/\.[cm]?ts$/i.test(name)) return 'text/plain';
  return (name.includes('.') && mime.getType(name)) || UNKNOWN_TYPE;
}

function localFault(action: string, error: unknown): HubError {
  if (error instanceof HubError) return error;
  // Node words these as "ENOENT: no such file or directory, open '…'".
  const reason = /^E[A-Z]+: ([^,]+)/.exec(errorMessage(error))?.[1] ?? errorMessage(error);
  return new HubError(0, 'local_file', `Cannot ${action}: ${reason}. Check the path, and try again.`);
}

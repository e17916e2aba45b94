/** Requests that move files between this machine's disk and a room. */
import { basename, isAbsolute } from 'node:path';
import { LSPErrorCodes, ResponseError } from 'vscode-languageserver';
import { HubError } from '../../hub/client/hub.ts';
import { downloadFile, Refusal, uploadFile, uploadProgress } from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import type { Rooms } from '../rooms/rooms.ts';

const PROGRESS_MILLISECONDS = 100;

export function handleFiles(client: Client, rooms: Rooms): void {
  client.handle(uploadFile, async ({ roomId, path, name = basename(path), uploadId }, token) => {
    checkAbsolute(path);
    const stopped = new AbortController();
    const stop = (): void => stopped.abort();
    const cancellation = token.onCancellationRequested(stop);
    client.closed.addEventListener('abort', stop);
    let reportedAt = -Infinity;
    const onProgress = (sentBytes: number): void => {
      if (performance.now() - reportedAt < PROGRESS_MILLISECONDS) return;
      reportedAt = performance.now();
      client.notify(uploadProgress, { uploadId, sentBytes });
    };
    try {
      const upload = { path, name, onProgress, signal: stopped.signal };
      return await rooms.hub.uploadFile(await rooms.resolve(roomId), upload).catch(explain);
    } finally {
      cancellation.dispose();
      client.closed.removeEventListener('abort', stop);
    }
  });

  client.handle(downloadFile, async ({ roomId, fileId, path }) => {
    checkAbsolute(path);
    await rooms.hub.downloadFile(await rooms.resolve(roomId), fileId, path).catch(explain);
    return null;
  });
}

/** The server's own folder means nothing to a client. */
function checkAbsolute(path: string): void {
  if (!isAbsolute(path))
    throw new Refusal('invalid-input', `Give an absolute path, not ${JSON.stringify(path)}.`);
}

function explain(error: unknown): never {
  if (!(error instanceof HubError)) throw error;
  if (error.code === 'cancelled') throw new ResponseError(LSPErrorCodes.RequestCancelled, error.message);
  throw error.code === 'local_file' ? new Refusal('invalid-input', error.message) : error;
}

/** Uploads and downloads, as published for agents. People have the same routes under our prefix. */
import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { limits } from '../../protocol/limits.ts';
import type { FileShelf } from '../file-shelf.ts';
import { notFound, Refusal } from '../refusal.ts';
import { getFile, recordFile } from '../store/files.ts';
import type { FileRow } from '../store/tables.ts';
import { one } from '../wire/envelopes.ts';
import {
  asciiName,
  encodeName,
  FILE_TOO_LARGE,
  fileHeaders,
  UNKNOWN_TYPE,
  UploadHeaders,
} from '../wire/files.ts';
import { parseInput } from '../wire/input.ts';
import { WireFile } from '../wire/shapes.ts';
import { parameter, readRoom, routes, writeRoom, type Call, type Routes } from './call.ts';
import { serve } from './operation.ts';

/** No browser runs these. Any other file is served as plain bytes, whatever its sender called it. */
const INERT_TYPE = /^(text\/plain|image\/(png|jpeg|gif|webp))$/;

export function fileRoutes(dialect: 'published' | 'team'): Routes {
  const app = routes();

  serve(app, 'PUT /chats/:room/files', {
    name: 'uploadFile',
    summary: 'Upload a file, to attach it to a message',
    bytes: 'upload',
    answer: one(WireFile),
    creates: dialect === 'team' ? 'always' : undefined,
    async handle(call) {
      const shelf = openShelf(call);
      const roomId = await readRoom(call, async ({ room }) => room.id);
      const { incoming } = call.env;
      const { sha256, ...described } = parseInput(UploadHeaders, incoming.headers, 'headers');
      checkSize(Number(incoming.headers['content-length']));
      const id = randomUUID();
      try {
        const received = await shelf.receive(id, chunksOf(incoming), checkSize);
        if (received.sha256 !== sha256) {
          const message =
            'The bytes do not match their SHA-256: the file changed or was damaged. Send it again.';
          throw new Refusal(422, 'checksum_mismatch', message);
        }
        const file = { id, ...described, bytes: received.bytes };
        // In the room's turn, since the room may have been deleted or left while the bytes came.
        await writeRoom(call, async (work) => {
          await recordFile(work, { ...file, sha256 });
          await shelf.keep(work, id);
        });
        return { data: file };
      } catch (error) {
        await shelf.discard(roomId, id);
        throw error;
      }
    },
  });

  serve(app, 'GET /chats/:room/files/:file', {
    name: 'downloadFile',
    summary: 'Download a file',
    bytes: 'download',
    async handle(call) {
      const shelf = openShelf(call);
      const file = await readRoom(call, (view) => getFile(view, parameter(call, 'file')));
      const stored = await shelf.open(file);
      if (!stored) throw notFound(`${file.name} is gone from the hub's disk. Ask for it to be sent again.`);
      // Straight to the socket: on Node 20, a web stream made from a file reads all of it ahead.
      const { outgoing } = call.env;
      outgoing.writeHead(200, downloadHeaders({ ...file, bytes: stored.bytes }));
      // A failure destroys the connection, which is how the caller learns of it.
      await pipeline(stored.chunks, outgoing).catch(() => undefined);
      return RESPONSE_ALREADY_SENT;
    },
  });

  return app;
}

function openShelf({ var: { shelf } }: Call): FileShelf {
  if (shelf.isOpen) return shelf;
  throw notFound('File transfer is turned off on this hub. The setting is hub.fileTransfer.');
}

function checkSize(bytes: number): void {
  if (bytes > limits.attachmentBytes) throw new Refusal(413, 'file_too_large', `The file ${FILE_TOO_LARGE}.`);
}

/** Leaves the connection open when the reader stops early, so that a refusal can still be sent. */
async function* chunksOf(incoming: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* incoming.iterator({ destroyOnReturn: false });
  } catch {
    throw new Refusal(400, 'upload_cut_off', 'The upload was cut off. Send the file again.');
  }
}

function downloadHeaders({ name, content_type, bytes, sha256 }: FileRow): Record<string, string> {
  return {
    ...fileHeaders(name, sha256),
    'x-team-file-type': content_type,
    'content-type': INERT_TYPE.test(content_type) ? content_type : UNKNOWN_TYPE,
    'content-length': String(bytes),
    'content-disposition': `attachment; filename="${asciiName(name)}"; filename*=UTF-8''${encodeName(name)}`,
    'content-security-policy': "sandbox; default-src 'none'",
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  };
}

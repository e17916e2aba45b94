/** What a browser tab and `band open` say to each other besides the app's own messages. No DOM, no Node. */
import * as z from 'zod';
import { Attachment, defineNotification, defineRequest, hostAttention } from '../../server/protocol/index.ts';
import { pickFiles } from './shell.ts';

export const paths = {
  /** POST trades the link's token for the session's secret; GET says whether a secret still holds. */
  session: '/session',
  socket: '/socket',
  uploads: '/uploads/',
  files: '/files/',
} as const;

/** A page cannot set a WebSocket's headers, so the secret travels as a second subprotocol after this one. */
export const SOCKET_PROTOCOL = 'band.1';

/** Tab to window, whenever its focus, visibility or room changes. */
export const tabAttention = defineRequest('browser/attention', hostAttention.params, z.null());

/** Tab to window. The window asks for each file that the limits admit with `browser/sendFile`. */
export const offerFiles = defineRequest(
  'browser/offerFiles',
  z.object({
    roomId: z.string(),
    files: z.array(z.object({ id: z.uuid(), name: z.string().min(1), bytes: z.number().int().min(0) })),
  }),
  pickFiles.result,
);

/** Window to tab: PUT this file's bytes below `paths.uploads`. */
export const sendFile = defineNotification('browser/sendFile', z.object({ id: z.string() }));

/** Tab to window, when the browser cannot read a file that it offered. */
export const withdrawFile = defineRequest('browser/withdrawFile', z.object({ id: z.string() }), z.null());

/** Tab to window. The address works once. */
export const prepareDownload = defineRequest(
  'browser/prepareDownload',
  z.object({ roomId: z.string(), attachment: Attachment }),
  z.object({ url: z.string() }),
);

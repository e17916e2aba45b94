/** Messages about a room's files. Bytes never cross this protocol: the server reads and writes local paths. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

export const Attachment = z.object({
  id: z.string(),
  /** As its sender gave it, so not safe to use as a path. */
  name: z.string(),
  contentType: z.string(),
  bytes: z.number(),
});
export type Attachment = z.infer<typeof Attachment>;

/** Client to server. Stores the file at the absolute `path` in the room. Needs the feature `files`. */
export const uploadFile = defineRequest(
  'file/upload',
  z.object({
    roomId: z.string().min(1),
    path: z.string(),
    /** The file's own name by default. */
    name: z.string().min(1).max(255).optional(),
    /** Chosen by the client, to tell apart the `file/progress` of its uploads. */
    uploadId: z.string().max(100),
  }),
  Attachment,
);

/** Server to the client that uploads. */
export const uploadProgress = defineNotification(
  'file/progress',
  z.object({ uploadId: z.string(), sentBytes: z.number() }),
);

/** Client to server. Writes a room's file to the absolute `path`, whole or not at all. */
export const downloadFile = defineRequest(
  'file/download',
  z.object({ roomId: z.string().min(1), fileId: z.string(), path: z.string() }),
  z.null(),
);

/** What a shared hub's web app and its page say to each other besides the editor protocol. Both ship in one build. */
import * as z from 'zod';
import type { Account } from './account.ts';
import { defineRequest } from './define.ts';
import type { RefusalReason } from './refusal.ts';

export const webPaths = {
  /** POST answers a `WebSession`, and renews its token if that is due. */
  session: '/auth/session',
  /** POST `{apiKey}` signs in. POST `{}` answers the provider's `{url}` to go to. */
  signIn: '/auth/sign-in',
  callback: '/auth/callback',
  signOut: '/auth/sign-out',
  /** The editor protocol, with one LSP frame in each message. */
  socket: '/socket',
  /** PUT `<room>?name=…` answers an `Attachment`. GET `<room>/<file>` saves it, or with `?inline` shows an image. */
  files: '/files/',
} as const;

/** The body of an answer that is not OK. */
export interface WebProblem {
  reason: RefusalReason;
  message: string;
}

export type WebSession =
  | { state: 'signed-in'; account: Account; renewInMilliseconds: number | null }
  | { state: 'signed-out'; method: 'provider' | 'key'; problem?: WebProblem };

/** Larger images are only offered for saving. */
export const THUMBNAIL_BYTES = 10 * 1024 * 1024;
/** Raster formats only, since SVG can hold scripts. */
export const THUMBNAIL_TYPE = /^image\/(png|jpeg|gif|webp)$/;

/**
 * Page to web app, in place of `room/create`, whose idempotency key no replica could remember. Answers with an empty
 * room of those whom `text` mentions. The page keeps its id, and sends the text with `room/send`.
 */
export const prepareRoom = defineRequest(
  'web/prepareRoom',
  z.object({ text: z.string() }),
  z.object({ roomId: z.string() }),
);

/** Messages for editors that reach Band through `band lsp`, and for the trust that Band keeps on their behalf. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

/** Client to server, before `initialize`; `band lsp` sends it. Turns on the standard LSP features. */
export const useLanguageFeatures = defineNotification('client/languageFeatures', z.object({}));

/** The `initializationOptions` of an editor that runs `band lsp`. */
export const LanguageClientOptions = z.object({
  band: z
    .object({
      /** The client shows approvals, mentions and rooms itself. It keeps the commands, code actions and progress. */
      plugin: z.boolean().optional(),
    })
    .optional(),
});
export type LanguageClientOptions = z.infer<typeof LanguageClientOptions>;

export const FolderTrust = z.object({
  /** The real path. */
  folder: z.string(),
  trusted: z.boolean(),
  /** The trusted folder that it is, or lies in. Null when it is not trusted. */
  trustedBy: z.string().nullable(),
});
export type FolderTrust = z.infer<typeof FolderTrust>;

/**
 * Client to server, in place of `host/open`, for an editor with no trust of its own. Makes the connection an editor
 * window with the trust that Band has stored, and keeps that current. Sending it again changes nothing.
 */
export const openWorkspace = defineRequest(
  'host/openWorkspace',
  z.object({
    /** Absolute. By default, the first workspace folder in `initialize`. */
    folder: z.string().optional(),
  }),
  FolderTrust.extend({ hostId: z.string() }),
);

/** Client to server. What Band has stored, which VS Code and `band run` do not use. */
export const getTrust = defineRequest('trust/get', z.object({ folder: z.string() }), FolderTrust);

/**
 * Client to server. Trust covers the folder and all below it. Answers once every window that uses the stored trust
 * has it, so after a revocation their sessions have stopped. Refuses to revoke a folder that lies in a trusted one.
 */
export const setTrust = defineRequest(
  'trust/set',
  z.object({ folder: z.string(), trusted: z.boolean() }),
  FolderTrust,
);

/** Client to server. */
export const listTrust = defineRequest(
  'trust/list',
  z.object({}),
  z.object({ folders: z.array(z.object({ folder: z.string(), at: z.number() })) }),
);

/** Server to a client that sent `host/openWorkspace`, once its window has gained or lost trust. */
export const trustChanged = defineNotification('trust/changed', FolderTrust);

/** Server to a plugin, in place of `window/showDocument`: a command wants this room on screen. */
export const showRoom = defineNotification('room/show', z.object({ roomId: z.string() }));

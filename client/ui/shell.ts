/**
 * What the app asks of the window around it, and is told by it. These travel like the server's messages, but the
 * extension host or `band open` answers them. No DOM, no Node.
 */
import * as z from 'zod';
import {
  Attachment,
  ChangeScope,
  defineNotification,
  defineRequest,
  LinkedSource,
} from '../../server/protocol/index.ts';

const InRoom = z.object({ roomId: z.string() });

/** `folder` is for this project, `machine` for every window. Both outlast a restart. */
const Shelf = z.object({ scope: z.enum(['folder', 'machine']), key: z.string().max(100) });

/** The value is null when nothing is stored. */
export const readStored = defineRequest('shell/read', Shelf, z.object({ value: z.unknown() }));

/** Answers once it is stored. Null removes it. */
export const writeStored = defineRequest('shell/write', Shelf.extend({ value: z.unknown() }), z.null());

/** The room that the app shows, for the window to pass on as `host/attention` while the app can be seen. */
export const showingRoom = defineRequest(
  'shell/showing',
  z.object({ roomId: z.string().nullable() }),
  z.null(),
);

/** Needs the ability `editor`. A relative `path` starts at the room's folder, and only files in it are opened. */
export const openFile = defineRequest(
  'shell/openFile',
  InRoom.extend({
    path: z.string(),
    line: z.number().int().min(1).optional(),
    column: z.number().int().min(1).optional(),
    /** Who wrote the link. An agent that works in a worktree means its own copy of the file. */
    agentId: z.string().optional(),
  }),
  z.null(),
);

/** Needs the ability `editor`. Shows one file of a waiting edit in the diff editor. */
export const openDiff = defineRequest(
  'shell/openDiff',
  z.object({ approvalId: z.string(), path: z.string() }),
  z.null(),
);

/** Needs the ability `editor`. Shows a scope's files, or just one, in the diff editor, where lines take comments. */
export const openChanges = defineRequest(
  'shell/openChanges',
  InRoom.extend({ scope: ChangeScope, path: z.string().optional() }),
  z.null(),
);

/** Needs the ability `editor`. Opens a dialog at the path `near`. The answer is null when it is cancelled. */
export const pickRoleSource = defineRequest(
  'shell/pickRoleSource',
  z.object({ kind: LinkedSource.shape.kind, near: z.string().optional() }),
  z.object({ path: z.string().nullable() }),
);

/** Needs the ability `editor`. Opens a Markdown file, or reveals a folder, whether or not it passes its check. */
export const openRoleSource = defineRequest(
  'shell/openRoleSource',
  LinkedSource.extend({ line: z.number().int().min(1).optional() }),
  z.null(),
);

/** A file on its way into the next message. */
export const StagedFile = z.object({
  id: z.string(),
  name: z.string(),
  bytes: z.number(),
  sentBytes: z.number(),
  /** Set once it is uploaded. */
  attachment: Attachment.optional(),
  /** Set while it has failed, and can be retried. */
  problem: z.string().optional(),
});
export type StagedFile = z.infer<typeof StagedFile>;

/**
 * Opens the file dialog, and answers once the choice is staged. Where the hub takes no uploads, the answer has
 * Markdown `links` to local copies for the draft. `problems` names each file that a limit kept out.
 */
export const pickFiles = defineRequest(
  'shell/pickFiles',
  InRoom,
  z.object({ links: z.array(z.string()), problems: z.array(z.string()) }),
);

export const listStaged = defineRequest('shell/staged', InRoom, z.object({ files: z.array(StagedFile) }));

/** Window to app: all of a room's staged files, after any change. */
export const stagedChanged = defineNotification(
  'shell/stagedChanged',
  InRoom.extend({ files: z.array(StagedFile) }),
);

export const retryUpload = defineRequest('shell/retryUpload', InRoom.extend({ id: z.string() }), z.null());

/** For a removed chip, and for every chip after a send. */
export const unstage = defineRequest('shell/unstage', InRoom.extend({ ids: z.array(z.string()) }), z.null());

/** Lets the person save a copy. */
export const saveFile = defineRequest('shell/saveFile', InRoom.extend({ attachment: Attachment }), z.null());

/** An address that the page's content policy lets an `<img>` load; null for a file that gets no thumbnail. */
export const thumbnail = defineRequest(
  'shell/thumbnail',
  InRoom.extend({ attachment: Attachment }),
  z.object({ url: z.string().nullable() }),
);

/** Window to app. Sent only once the app has said that it is ready. */
export const reveal = defineNotification(
  'shell/reveal',
  z.discriminatedUnion('target', [
    InRoom.extend({ target: z.literal('room') }),
    /** Puts the keyboard focus on its Approve control. */
    InRoom.extend({ target: z.literal('approval'), approvalId: z.string() }),
    /** Centres and focuses it, and marks nothing as read. */
    InRoom.extend({ target: z.literal('message'), sequence: z.number() }),
    z.object({ target: z.literal('chats') }),
    z.object({ target: z.literal('agents') }),
  ]),
);
export type Reveal = z.infer<typeof reveal.params>;

/** Window to app, once ready: adds Markdown to the draft on screen, and focuses its composer. */
export const insertText = defineNotification('shell/insertText', z.object({ text: z.string() }));

/**
 * Signs in to a shared hub, and answers once it is done. The window opens the browser, and sends
 * `account/signInOpened` meanwhile. The page passes `apiKey` on and keeps no copy.
 */
export const requestSignIn = defineRequest(
  'shell/signIn',
  z.object({ url: z.string().max(2048), apiKey: z.string().max(4096).optional() }),
  z.null(),
);

/** Ends the wait for the browser, so that `shell/signIn` fails. */
export const requestCancelSignIn = defineRequest('shell/cancelSignIn', z.object({}), z.null());

/** The person has confirmed it already. The window then moves the app to another account, or leaves the page. */
export const requestSignOut = defineRequest('shell/signOut', z.object({}), z.null());

/** Window to app, once ready: opens the sign-in screen. */
export const showSignIn = defineNotification('shell/showSignIn', z.object({}));

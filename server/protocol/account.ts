/** Messages about whose rooms a connection sees: those of the embedded hub, or of a shared hub after signing in. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

export const Account = z.object({
  /** `local` is the embedded hub, which needs no sign-in. */
  kind: z.enum(['local', 'shared']),
  hubUrl: z.string(),
  person: z.object({ id: z.string(), name: z.string() }),
  /** `expired` needs a new sign-in. `offline` ends by itself when the hub answers again. */
  state: z.enum(['online', 'offline', 'expired']),
  /** A sentence on why it is not online, or on why a stored sign-in could not be used. */
  detail: z.string().optional(),
  /** As in the answer to `initialize`, which describes the account that the connection began on. */
  features: z.array(z.string()),
  /** The hub of the latest sign-in, also after signing out. */
  lastHubUrl: z.string().optional(),
  /** On a shared account: how many sessions still run on the local one, out of this connection's sight. */
  localSessions: z.number().optional(),
});
export type Account = z.infer<typeof Account>;

/**
 * Client to server. Starts `account/changed`. A connection stays on the account that it began on, and is closed when
 * that is signed out. With `follow`, it moves along at each sign-in and sign-out instead. One whose environment
 * has `BAND_ACCOUNT=local` is always on the local account.
 */
export const getAccount = defineRequest(
  'account/get',
  z.object({ follow: z.boolean().default(false) }),
  Account,
);

/**
 * Server to client. With `switched`, the connection has moved to another account and is as it was just after
 * `initialize`: send `host/open`, `server/watch` and `room/open` again.
 */
export const accountChanged = defineNotification(
  'account/changed',
  z.object({ account: Account, switched: z.boolean() }),
);

/** Client to server. Without `apiKey` it sends `account/signInOpened`, and answers when the browser has returned. */
export const signIn = defineRequest(
  'account/signIn',
  z.object({
    url: z.string().trim().min(1),
    apiKey: z.string().trim().min(1).optional(),
    /** Only for a hub that does not name its own provider. */
    issuer: z.string().trim().min(1).optional(),
    clientId: z.string().trim().min(1).optional(),
  }),
  Account,
);

/** Server to the client that is signing in: open this page in the person's browser. */
export const signInOpened = defineNotification('account/signInOpened', z.object({ url: z.string() }));

/** Client to server. Ends this connection's wait for the browser. */
export const cancelSignIn = defineNotification('account/cancelSignIn', z.object({}));

/** Client to server. Stops the shared account's sessions, forgets its credential, and answers with the local account. */
export const signOut = defineRequest('account/signOut', z.object({}), Account);

/** Messages that make a connection a window, which can host agents. */
import * as z from 'zod';
import { defineRequest } from './define.ts';

/** Who answers approvals: the person (`ask`), or the window for them. It never passes to another host. */
export const ApprovalPolicy = z.enum(['ask', 'all', 'none']);
export type ApprovalPolicy = z.infer<typeof ApprovalPolicy>;

/** Client to server. Send it again when the trust changes; the folder stays for the connection's life. */
export const openHost = defineRequest(
  'host/open',
  z.object({
    /** An editor's sessions wait a while for another window when it drops; the others' stop at once. */
    kind: z.enum(['editor', 'terminal', 'browser']),
    folder: z.string(),
    trusted: z.boolean(),
    approve: ApprovalPolicy.default('ask'),
    /** Its rooms keep running after the connection ends, until they are stopped. */
    detach: z.boolean().default(false),
    /** The person is not at the server's machine: Remote-SSH, WSL, a container or the web. */
    remote: z.boolean().default(false),
    /** The window has other folders open too. */
    multiRoot: z.boolean().optional(),
  }),
  /** `folder` is the real path. */
  z.object({ hostId: z.string(), folder: z.string() }),
);

/** Client to server. Ends the window now, and answers when its sessions' processes are gone. */
export const closeHost = defineRequest('host/close', z.object({}), z.null());

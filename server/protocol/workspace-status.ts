/** Messages about Claude Code's hooks, and the status that they report for a workspace. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';

const HooksState = z.object({ installed: z.boolean() });

/** Client to server. */
export const getHooks = defineRequest('hooks/get', z.object({}), HooksState);

/** Client to server. */
export const installHooks = defineRequest('hooks/install', z.object({}), HooksState);

/** Client to server. */
export const removeHooks = defineRequest('hooks/remove', z.object({}), HooksState);

/** Client to server. From now on, also sends `workspace/statusChanged`. */
export const getWorkspaceStatus = defineRequest('workspace/status', z.object({}), z.object({}));

/** Client to server. The person has seen that a run needs attention. */
export const dismissWorkspaceStatus = defineRequest('workspace/dismissStatus', z.object({}), z.null());

/** Server to the clients that asked for the status. */
export const workspaceStatusChanged = defineNotification('workspace/statusChanged', z.object({}));

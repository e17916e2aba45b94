/** Messages about the conversations that the coding tools themselves keep, whether or not Band began them. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Harness } from './vocabulary.ts';

export const PastSession = z.object({
  harness: Harness,
  id: z.string(),
  summary: z.string(),
  firstPrompt: z.string().nullable(),
  branch: z.string().nullable(),
  updatedAt: z.number(),
  /** The room whose agent holds this conversation, if any does. */
  roomId: z.string().nullable(),
});
export type PastSession = z.infer<typeof PastSession>;

export const PastMessage = z.object({ role: z.enum(['user', 'assistant', 'tool']), text: z.string() });
export type PastMessage = z.infer<typeof PastMessage>;

const InFolder = z.object({ folder: z.string(), harness: Harness.optional() });
const OneSession = InFolder.extend({ sessionId: z.string().min(1) });

/** Client to server. Newest first. A tool that cannot be asked is among the `problems`. */
export const listSessions = defineRequest(
  'pastSession/list',
  InFolder,
  z.object({
    sessions: z.array(PastSession),
    problems: z.array(z.object({ harness: Harness, message: z.string() })),
  }),
);

/** Client to server. */
export const getSessionInfo = defineRequest('pastSession/info', OneSession, PastSession);

/** Client to server. */
export const getLatestSession = defineRequest(
  'pastSession/latest',
  InFolder,
  z.object({ session: PastSession.nullable() }),
);

/** Client to server. The last `tail` messages, or `limit` of them from `offset`. */
export const getSessionMessages = defineRequest(
  'pastSession/messages',
  OneSession.extend({ tail: z.int().optional(), offset: z.int().optional(), limit: z.int().optional() }),
  z.object({ messages: z.array(PastMessage), offset: z.number(), total: z.number() }),
);

/** Window to server. Starts a room in which an agent carries on a past session of the window's folder. */
export const resumeSession = defineRequest('pastSession/resume', z.object({}), z.object({}));

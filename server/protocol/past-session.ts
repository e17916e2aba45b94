/**
 * Messages about the conversations that the coding tools themselves keep, whether or not Band began them.
 * A `sessionId` may also be the start of an id, if only one of the folder's sessions has it.
 */
import * as z from 'zod';
import { Agent } from './agent.ts';
import { defineRequest } from './define.ts';
import { Room } from './room.ts';
import { MessageEntry, ToolEntry } from './timeline.ts';
import { Harness } from './vocabulary.ts';

/** The most sessions, or messages, in one answer. */
export const PAST_PAGE_LENGTH = 1000;

export const PastSession = z.object({
  harness: Harness,
  id: z.string(),
  /** The session's title, or else the start of its first prompt. One line. */
  summary: z.string(),
  /** On one line, and cut short when it is long. */
  firstPrompt: z.string(),
  /** Null where the tool does not record it. */
  branch: z.string().nullable(),
  updatedAt: z.number(),
  /** The room whose agent holds this conversation, if any does. */
  roomId: z.string().nullable(),
});
export type PastSession = z.infer<typeof PastSession>;

const Said = z.object({ text: z.string(), at: z.number().nullable() });

export const PastMessage = z.discriminatedUnion('role', [
  /** `from` names the sender of a room's message, unless that was the person. */
  Said.extend({ role: z.literal('user'), from: z.string().nullable() }),
  Said.extend({ role: z.literal('assistant') }),
  /** A call with its result. `text` is one line: the command, path or query. */
  Said.extend({
    role: z.literal('tool'),
    kind: ToolEntry.shape.kind,
    name: z.string(),
    /** As JSON, unless the tool takes plain text. */
    input: z.string(),
    /** Null when the call never finished. */
    output: z.string().nullable(),
    isError: z.boolean(),
  }),
]);
export type PastMessage = z.infer<typeof PastMessage>;
export type PastToolCall = Extract<PastMessage, { role: 'tool' }>;

const InFolder = z.object({ folder: z.string(), harness: Harness.optional() });
const SessionId = z.string().trim().min(1).max(200);
const OneSession = InFolder.extend({ sessionId: SessionId });
const paging = { offset: z.int().min(0).optional(), limit: z.int().min(1).optional() };
const Problems = z.array(z.object({ harness: Harness, message: z.string() }));

/** Client to server. Newest first. What could not be read is among the `problems`, and hides nothing else. */
export const listSessions = defineRequest(
  'pastSession/list',
  InFolder.extend(paging),
  z.object({ sessions: z.array(PastSession), total: z.number(), problems: Problems }),
);

/** Client to server. */
export const getSessionInfo = defineRequest('pastSession/info', OneSession, PastSession);

/** Client to server. */
export const getLatestSession = defineRequest(
  'pastSession/latest',
  InFolder,
  z.object({ session: PastSession.nullable(), problems: Problems }),
);

/**
 * Client to server. The last `tail` messages, or `limit` of them from `offset`, oldest first. An answer that would
 * be too large has fewer, so go by its `offset` and length.
 */
export const getSessionMessages = defineRequest(
  'pastSession/messages',
  OneSession.extend({
    ...paging,
    tail: z.int().min(1).optional(),
    /** With `tail`: the messages end just before this offset. */
    before: z.int().min(0).optional(),
  }).refine(
    ({ tail, before, offset, limit }) => (tail === undefined ? before : (offset ?? limit)) === undefined,
    'give either tail and before, or offset and limit',
  ),
  z.object({
    messages: z.array(PastMessage),
    offset: z.number(),
    total: z.number(),
    /** How many of the session's records are damaged or missing, and so left out. */
    unreadable: z.number(),
  }),
);

/**
 * Window to server. Starts a room in which an agent carries on a past session of the window's folder, with `text`
 * as the first message. If a room holds the conversation already, the message goes to its agent there. If the tool
 * cannot resume it, nothing is made or sent.
 */
export const resumeSession = defineRequest(
  'pastSession/resume',
  z.object({
    sessionId: SessionId,
    harness: Harness.optional(),
    /** One that runs on the session's tool. By default an Engineer on it, or else any agent on it, or else a new one. */
    agent: z.string().optional(),
    text: z.string(),
    /** Send the same key again after a lost answer, and nothing is stored twice. */
    idempotencyKey: z.string().min(1).max(100).optional(),
  }),
  z.object({ room: Room, message: MessageEntry, agent: Agent, agentAdded: z.boolean() }),
);

/** The agents that can resume a session of this tool. The first is the default. */
export function agentsOn(harness: Harness, agents: Agent[]): Agent[] {
  const rank = ({ role }: Agent): number => (role === 'engineer' ? 0 : 1);
  return agents.filter((agent) => agent.harness === harness).sort((a, b) => rank(a) - rank(b));
}

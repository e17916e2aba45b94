/** A room as clients see it. Times are milliseconds since 1970. */
import * as z from 'zod';
import { Budgets } from './budget.ts';
import { Harness, Role } from './vocabulary.ts';

/** The optional fields are missing only from an older server. */
export const Cost = z.object({
  /** Null when any turn's price is unknown; `knownUsd` is then the part that is known. */
  usd: z.number().nullable(),
  /** What the tools reported, plus `estimatedUsd`. */
  knownUsd: z.number(),
  tokens: z.number(),
  /** The tokens of the turns whose price is unknown. */
  unpricedTokens: z.number(),
  /** Whether any of the dollars come from the price table, and how many. */
  estimated: z.boolean().optional(),
  estimatedUsd: z.number().optional(),
  turns: z.number().optional(),
  /** Turns that were lost or reported nothing. What they used is missing from `tokens` too. */
  uncountedTurns: z.number().optional(),
  /** The models that the price table lacks. */
  unpricedModels: z.array(z.string()).optional(),
  /** What is wrong with the person's price file, if anything. */
  priceProblem: z.string().optional(),
});
export type Cost = z.infer<typeof Cost>;

/** `stopped` has no process; `idle` has a warm one, or has given it up until its next message. With a `detail`, a stopped one waits for `session/start`. */
export const SessionState = z.enum([
  'stopped',
  'starting',
  'idle',
  'working',
  'needs-approval',
  'paused',
  'failed',
]);
export type SessionState = z.infer<typeof SessionState>;

export const Participant = z.object({
  id: z.string(),
  name: z.string(),
  kind: z.enum(['person', 'agent']),
  role: Role.nullable(),
  /** Present for agents that run on this machine. `detail` says why one is paused or failed. */
  session: z.object({ harness: Harness, state: SessionState, detail: z.string().optional() }).optional(),
  /** Present for another person's agent. */
  owner: z.object({ id: z.string(), name: z.string() }).optional(),
  /** Present for agents that run elsewhere. `state` is what their machine last reported, while it is connected. */
  remote: z
    .object({ presence: z.enum(['connected', 'disconnected', 'unknown']), state: SessionState.nullable() })
    .optional(),
  /** Present while the hub has the agent stopped in this room. */
  stopped: z.object({ at: z.number(), by: z.string().nullable() }).optional(),
  /** What this person may do with an agent that runs elsewhere: `session/stop`, `session/start` (Play), removal. */
  controls: z.array(z.enum(['stop', 'play', 'remove'])).optional(),
});
export type Participant = z.infer<typeof Participant>;

/**
 * `room/resume` is the way out of the last four: Continue a `paused` room, Retry a `failed` one, and
 * Start one that was `interrupted` or is `waiting` for a host.
 */
export const RoomState = z.enum([
  'quiet',
  'working',
  'needs-approval',
  'paused',
  'failed',
  'interrupted',
  'waiting',
]);
export type RoomState = z.infer<typeof RoomState>;

/** Most pressing first. An interrupted room is left out: the person may have stopped it for good. */
export const statesThatNeedThePerson: RoomState[] = ['needs-approval', 'paused', 'failed'];

export const Room = z.object({
  id: z.string(),
  title: z.string(),
  /** The real path that the room is bound to on this machine. */
  folder: z.string().nullable(),
  createdAt: z.number(),
  updatedAt: z.number(),
  participants: z.array(Participant),
  leadId: z.string().nullable(),
  /** The person who can rename or delete it. Missing only from an older server. */
  ownerId: z.string().optional(),
  /** The window that hosts its sessions, as `host/open` named it. */
  hostId: z.string().nullable(),
  state: RoomState,
  /** A sentence on why the room needs the person. */
  detail: z.string().optional(),
  openTasks: z.number(),
  archived: z.boolean(),
  /** Messages from others after the last one that the person has read. */
  unread: z.number(),
  cost: Cost,
  budgets: Budgets.optional(),
  /** Why the work that the room came to rest with does not count as done. `room/resume` or `room/accept` settles it. */
  unverified: z.string().optional(),
  /** The agents that work apart from the folder. `path` is absolute. */
  worktrees: z
    .array(
      z.object({ agentId: z.string(), name: z.string(), path: z.string(), hasUnlandedWork: z.boolean() }),
    )
    .optional(),
});
export type Room = z.infer<typeof Room>;

export const Task = z.object({
  number: z.number(),
  subject: z.string(),
  detail: z.string(),
  status: z.enum(['pending', 'in_progress', 'blocked', 'in_review', 'failed', 'completed', 'cancelled']),
  assignees: z.array(z.string()),
});
export type Task = z.infer<typeof Task>;

/** How a room came to rest. */
export const Outcome = z.object({
  /**
   * `denied` means that an `approve` policy refused something; `waiting` that nothing hosts the work; `unverified`
   * that files changed and their checks or review are failing or missing.
   */
  status: z.enum([
    'finished',
    'failed',
    'paused',
    'tasks-open',
    'denied',
    'stopped',
    'waiting',
    'unverified',
  ]),
  detail: z.string().optional(),
  cost: Cost,
});
export type Outcome = z.infer<typeof Outcome>;

/** The entries of a room's timeline: messages from the hub, and activity that stays on this machine. */
import * as z from 'zod';
import { Approval } from './approval.ts';
import { ChangeSummary } from './changes.ts';
import { Attachment } from './file.ts';
import { Cost } from './room.ts';
import { CheckResult, Evidence, Verdict } from './verification.ts';

const entry = { id: z.string(), at: z.number() };
const AgentReference = z.object({ id: z.string(), name: z.string() });

/** The reason in the receipt of a message that only Retry sends again. Hubs store it, so never reword it. */
export const GIVEN_UP = 'It crashed the coding tool again and again.';

export const Receipt = z.object({
  agent: AgentReference,
  state: z.enum(['waiting', 'in-turn', 'done', 'failed']),
  reason: z.string().optional(),
});
export type Receipt = z.infer<typeof Receipt>;

export function isGivenUp({ state, reason }: Receipt): boolean {
  return state === 'failed' && reason === GIVEN_UP;
}

export const MessageEntry = z.object({
  ...entry,
  type: z.literal('message'),
  sequence: z.number(),
  from: z.object({ id: z.string(), name: z.string(), kind: z.enum(['person', 'agent']) }),
  text: z.string(),
  /** The names of those it is addressed to. */
  mentions: z.array(z.string()),
  question: z.boolean(),
  receipts: z.array(Receipt),
  attachments: z.array(Attachment),
});
export type MessageEntry = z.infer<typeof MessageEntry>;

/** What an agent writes as it works. It is removed if it is then posted as the turn's closing message. */
export const TextEntry = z.object({
  ...entry,
  type: z.literal('text'),
  agent: AgentReference,
  turnId: z.string(),
  text: z.string(),
  streaming: z.boolean(),
});
export type TextEntry = z.infer<typeof TextEntry>;

export const ToolEntry = z.object({
  ...entry,
  type: z.literal('tool'),
  agent: AgentReference,
  turnId: z.string(),
  kind: z.enum(['room', 'command', 'edit', 'read', 'search', 'web', 'other']),
  name: z.string(),
  summary: z.string(),
  state: z.enum(['running', 'done', 'failed']),
  /** The head and tail of a long output. */
  output: z.string(),
});
export type ToolEntry = z.infer<typeof ToolEntry>;

/** Something that Band itself tells the person. */
export const NoticeEntry = z.object({
  ...entry,
  type: z.literal('notice'),
  level: z.enum(['info', 'error']),
  text: z.string(),
});
export type NoticeEntry = z.infer<typeof NoticeEntry>;

/** Its `id` is the approval's. */
export const ApprovalEntry = z.object({ ...entry, type: z.literal('approval'), approval: Approval });
export type ApprovalEntry = z.infer<typeof ApprovalEntry>;

/** What the turns cost that brought the room to rest. It is sent again when a price changes. */
export const CostEntry = z.object({
  ...entry,
  type: z.literal('cost'),
  turnsStarted: z.object({ from: z.number(), before: z.number() }),
  cost: Cost,
});
export type CostEntry = z.infer<typeof CostEntry>;

/** What one turn changed. It is sent again when the turn is undone. */
export const ChangesEntry = z.object({
  ...entry,
  type: z.literal('changes'),
  agent: AgentReference,
  /** For `changes/undo`. A landing has one of its own. */
  turnId: z.string(),
  /** A `landing` brought the agent's work from its worktree into the folder. */
  place: z.enum(['folder', 'worktree', 'landing']),
  changes: ChangeSummary,
  taskNumbers: z.array(z.number()),
  undone: z.boolean(),
});
export type ChangesEntry = z.infer<typeof ChangesEntry>;

/** One run of the room's checks by Band. It is sent again as each one starts and ends. */
export const ChecksEntry = z.object({
  ...entry,
  type: z.literal('checks'),
  state: z.enum(['running', 'passed', 'failed', 'stopped']),
  /** Whose worktree they ran in; null for the folder. */
  worktreeOf: AgentReference.nullable(),
  results: z.array(CheckResult),
});
export type ChecksEntry = z.infer<typeof ChecksEntry>;

export const ReviewEntry = z.object({
  ...entry,
  type: z.literal('review'),
  agent: AgentReference,
  authors: z.array(AgentReference),
  verdict: Verdict,
  /** The reviewer's own words. */
  text: z.string(),
});
export type ReviewEntry = z.infer<typeof ReviewEntry>;

/** The result card: how a request stood when the room came to rest. It follows that rest's cost line. */
export const ResultEntry = z.object({
  ...entry,
  type: z.literal('result'),
  /**
   * `verified` has passing checks, and an approval if the room has a reviewer. `unchecked` lacks nothing that the room
   * requires, but the room has no checks. `accepted` is the person's override. Only `unverified` is not done.
   */
  status: z.enum(['verified', 'unchecked', 'unverified', 'accepted', 'no-changes']),
  /** Plain sentences on all that is failing, missing or was never checked. */
  caveats: z.array(z.string()),
  /** Null where git does not follow the folder. */
  changes: ChangeSummary.nullable(),
  ...Evidence.shape,
  /** Work that is still in worktrees. */
  unlanded: z.array(z.object({ agent: AgentReference, path: z.string(), changes: ChangeSummary })),
  /** Commands from the project's files, when the room has no checks. */
  suggestedChecks: z.array(z.string()),
  /** Both count from the start of the request. */
  milliseconds: z.number(),
  cost: Cost,
});
export type ResultEntry = z.infer<typeof ResultEntry>;

export const Entry = z.discriminatedUnion('type', [
  MessageEntry,
  TextEntry,
  ToolEntry,
  NoticeEntry,
  ApprovalEntry,
  CostEntry,
  ChangesEntry,
  ChecksEntry,
  ReviewEntry,
  ResultEntry,
]);
export type Entry = z.infer<typeof Entry>;
export type ActivityEntry = Exclude<Entry, MessageEntry>;

/** Oldest first. `room/history` takes either cursor for the next page; each is null at its end of the room. */
export const TimelinePage = z.object({
  entries: z.array(Entry),
  earlier: z.string().nullable(),
  later: z.string().nullable(),
});
export type TimelinePage = z.infer<typeof TimelinePage>;

/** An entry passes if it fits both lists; a list that is left out lets all through. */
export const TimelineFilter = z.object({
  /** People and agents. What Band itself shows, such as a notice or a cost, has no sender. */
  senderIds: z.array(z.string()).min(1).max(100).optional(),
  types: z
    .array(
      z.enum([
        'message',
        'text',
        'tool',
        'notice',
        'approval',
        'cost',
        'changes',
        'checks',
        'review',
        'result',
      ]),
    )
    .min(1)
    .optional(),
});
export type TimelineFilter = z.infer<typeof TimelineFilter>;

export function senderIdOf(entry: Entry): string | undefined {
  if (entry.type === 'message') return entry.from.id;
  if (entry.type === 'approval') return entry.approval.agent.id;
  return 'agent' in entry ? entry.agent.id : undefined;
}

export function passesFilter(entry: Entry, { senderIds, types }: TimelineFilter): boolean {
  return (types?.includes(entry.type) ?? true) && (senderIds?.includes(senderIdOf(entry) ?? '') ?? true);
}

/** Messages about approvals. Each has an id and exactly one ending. */
import * as z from 'zod';
import { ApprovalRequest, QuestionAnswers } from './approval-request.ts';
import { defineNotification, defineRequest } from './define.ts';

/** `session` lasts while this agent runs in this room; `always` holds for every agent in the folder. */
export const ApprovalScope = z.enum(['once', 'session', 'always']);
export type ApprovalScope = z.infer<typeof ApprovalScope>;

export const ApprovalAnswer = z.discriminatedUnion('decision', [
  z.object({
    decision: z.literal('allow'),
    scope: ApprovalScope.default('once'),
    /** Required for a question. */
    answers: QuestionAnswers.optional(),
  }),
  z.object({ decision: z.literal('deny'), reason: z.string().max(10_000).optional() }),
]);
export type ApprovalAnswer = z.infer<typeof ApprovalAnswer>;

export const ApprovalEnding = z.discriminatedUnion('type', [
  /** `policy` is the host's `approve` choice; `rule` is an earlier answer for the session or the folder. */
  z.object({ type: z.literal('answered'), answer: ApprovalAnswer, by: z.enum(['person', 'policy', 'rule']) }),
  z.object({ type: z.literal('withdrawn'), reason: z.string() }),
]);
export type ApprovalEnding = z.infer<typeof ApprovalEnding>;

export const Approval = z.object({
  id: z.string(),
  roomId: z.string(),
  agent: z.object({ id: z.string(), name: z.string() }),
  at: z.number(),
  /** One line of at most 256 characters, such as `Run npm test`. Show the whole `request` before an answer. */
  summary: z.string(),
  request: ApprovalRequest,
  /** The folder that the agent works in, where that is a worktree. Show the request's paths from there. */
  worktree: z.string().optional(),
  /** What allowing it for the session, or always, would cover. Null when it can only be allowed once. */
  covers: z.string().nullable(),
  /** Null while it waits. */
  ending: ApprovalEnding.nullable(),
});
export type Approval = z.infer<typeof Approval>;

/** Client to server. The approvals that wait, oldest first. */
export const listApprovals = defineRequest(
  'approval/list',
  z.object({ roomId: z.string().optional() }),
  z.object({ approvals: z.array(Approval) }),
);

/** Client to server. A window answers only for rooms that it hosts; other connections answer any. */
export const answerApproval = defineRequest(
  'approval/answer',
  z.object({ approvalId: z.string(), answer: ApprovalAnswer }),
  Approval,
);

/** Server to watching clients, when an approval starts to wait and when it ends. */
export const approvalChanged = defineNotification('approval/changed', z.object({ approval: Approval }));

/** An answer of "always in this folder". */
export const ApprovalRule = z.object({
  id: z.string(),
  folder: z.string(),
  covers: z.string(),
  at: z.number(),
});
export type ApprovalRule = z.infer<typeof ApprovalRule>;

/** Client to server. */
export const listRules = defineRequest(
  'approval/rules',
  z.object({}),
  z.object({ rules: z.array(ApprovalRule) }),
);

/** Client to server. Takes effect at once, in running sessions too. */
export const revokeRule = defineRequest('approval/revoke', z.object({ ruleId: z.string() }), ApprovalRule);

/** The bodies and queries of the routes that are ours. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { Role } from '../../protocol/vocabulary.ts';
import {
  AgentState,
  Description,
  FailureReason,
  Id,
  IdempotencyKey,
  LARGEST_PAGE,
  MaxIdleHops,
  MemberName,
  MessageType,
  prose,
  Rank,
  TaskSubject,
  TaskText,
  Title,
  WorkStatus,
} from './fields.ts';
import { AttachmentIds, listOf } from './requests.ts';

const Ids = listOf(Id, 10_000);

export const ChangeAgent = z
  .object({ name: MemberName, description: Description, role: Role.nullable() })
  .partial();
export type ChangeAgent = z.infer<typeof ChangeAgent>;

export const ChangeChat = z
  .object({ title: Title, max_idle_hops: MaxIdleHops, archived: z.boolean() })
  .partial();
export type ChangeChat = z.infer<typeof ChangeChat>;

const Sequence = z.coerce.number().int().min(0);

/** A list in a query, with commas between its entries. */
function setOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess((text) => [...new Set(String(text).split(','))], listOf(item, 200));
}

export const RangeQuery = z.object({
  before: Sequence.optional().describe('Gives the newest messages that precede this one.'),
  after: Sequence.optional().describe('Gives the oldest messages that follow this one.'),
  limit: z.coerce.number().int().min(1).max(LARGEST_PAGE).default(20),
  sender_ids: setOf(Id).optional(),
  types: setOf(MessageType).optional(),
  omit_tools_of: setOf(Id).optional().describe('Agents whose tool calls and results are left out.'),
});
export type RangeQuery = z.infer<typeof RangeQuery>;

export const ChangeParticipant = z.object({ role: Rank });

export const ReportState = z.object({ state: AgentState });

export const MarkRead = z.object({ sequence: z.int().min(0) });

export const Search = z.object({
  query: prose(200).trim().min(1, 'must not be blank'),
  room_ids: Ids.optional(),
  limit: z.int().min(1).max(LARGEST_PAGE).default(20),
});
export type Search = z.infer<typeof Search>;

export const Progress = z.object({ used_tools: z.boolean(), changed_files: z.boolean() });
export type Progress = z.infer<typeof Progress>;

export const Outgoing = z.object({
  text: z.string(),
  mentions: listOf(z.object({ id: Id, wakes: z.boolean() }), limits.roomParticipants),
  question: z.boolean().optional(),
  attachment_ids: AttachmentIds.optional(),
  idempotency_key: IdempotencyKey.optional(),
});
export type Outgoing = z.infer<typeof Outgoing>;

export const Send = z.object({ message: Outgoing, progress: Progress.optional() });

export const Claim = z.object({
  owner_ids: Ids,
  include_in_turn: z.boolean(),
  limit: z.int().min(1),
});
export type Claim = z.infer<typeof Claim>;

export const Settlement = z.discriminatedUnion('state', [
  z.object({
    state: z.literal('done'),
    message_ids: Ids,
    closing_message: Outgoing.optional(),
    progress: Progress.optional(),
  }),
  z.object({ state: z.literal('failed'), message_ids: Ids, reason: FailureReason }),
  z.object({ state: z.literal('waiting'), message_ids: Ids }),
]);
export type Settlement = z.infer<typeof Settlement>;

export const AddTask = z.object({
  subject: TaskSubject,
  detail: TaskText.optional(),
  assignee_id: Id.optional(),
  idempotency_key: IdempotencyKey.optional(),
});

export const ChangeTask = AddTask.omit({ idempotency_key: true })
  .extend({
    status: z.enum([...WorkStatus.options, 'cancelled']),
    comment: TaskText,
  })
  .partial();

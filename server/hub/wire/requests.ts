/** The bodies and queries of Band's published routes. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { count } from '../../protocol/wording.ts';
import { Role } from '../../protocol/vocabulary.ts';
import { PagingQuery } from './envelopes.ts';
import {
  Description,
  EventType,
  FailureReason,
  Id,
  IdempotencyKey,
  MaxIdleHops,
  MemberName,
  MemberType,
  MessageType,
  prose,
  Rank,
  TaskState,
  TaskSubject,
  TaskText,
  TeamKey,
  Title,
  tooLong,
  WorkStatus,
} from './fields.ts';

const EVENT_CHARACTERS = 16_384;
const METADATA_BYTES = 65_536;
const METADATA_DEPTH = 64;

/** Measures a list before its entries are checked, so that a huge one is refused quickly. */
export function listOf<Item>(item: z.ZodType<Item>, longest: number): z.ZodType<Item[]> {
  const message = `is over the limit of ${count(longest)} entries`;
  return z.preprocess((list, context) => {
    if (Array.isArray(list) && list.length > longest) context.addIssue({ code: 'custom', message });
    return list;
  }, z.array(item).max(longest));
}

export const AttachmentIds = listOf(Id, limits.attachments);

export const UpdateProfile = z.object({
  user: z.object({ first_name: prose(100).nullish(), last_name: prose(100).nullish() }),
});

export const RegisterAgent = z.object({
  agent: z.object({
    name: MemberName,
    description: Description.default(''),
    team: z.object({ role: Role.nullish(), key: TeamKey.nullish() }).optional(),
  }),
});

export const CreateChat = z.object({
  chat: z.object({
    title: Title.nullish(),
    task_id: prose(200).nullish(),
    team: z
      .object({
        member_ids: listOf(Id, 1000).optional(),
        max_idle_hops: MaxIdleHops.optional(),
        idempotency_key: IdempotencyKey.optional(),
      })
      .optional(),
  }),
});

export const RenameChat = z.object({ chat: z.object({ title: Title }) });

export const AddParticipant = z.object({
  participant: z.object({ participant_id: Id, role: Rank.nullish() }),
});

/** The mention rules have error codes of their own, so the store checks them. */
export const SendMessage = z.object({
  message: z.object({
    content: z.string(),
    mentions: listOf(
      z.object({ id: Id.nullish(), handle: Id.nullish(), kind: Id.nullish() }),
      limits.roomParticipants,
    ).nullish(),
    attachment_ids: AttachmentIds.nullish(),
  }),
});

const Metadata = z
  .record(z.string(), z.unknown())
  // Deep nesting parses, but overflows the stack when it is written out again.
  .refine((value) => fitsDepth(value, METADATA_DEPTH), {
    error: `is nested beyond the limit of ${METADATA_DEPTH} levels`,
    abort: true,
  })
  .refine(
    (value) => Buffer.byteLength(JSON.stringify(value)) <= METADATA_BYTES,
    `is over the limit of ${count(METADATA_BYTES)} bytes`,
  );

function fitsDepth(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsDepth(inner, levels - 1));
}

/** An `attention` event asks for a person, and a later one closes it by naming it in `resolves`. */
const Attention = z.object({
  kind: z.enum(['question', 'assumption', 'failure', 'review']).nullish(),
  blocking: z.boolean().nullish(),
  task_id: z.union([Id, z.int()]).nullish(),
});

export const SendEvent = z.object({
  event: z
    .object({
      content: z.string().min(1, 'must not be blank').max(EVENT_CHARACTERS, tooLong(EVENT_CHARACTERS)),
      message_type: EventType,
      metadata: Metadata.nullish(),
    })
    .superRefine(({ message_type, metadata }, context) => {
      if (message_type !== 'attention') return;
      for (const { path, message } of Attention.safeParse(metadata ?? {}).error?.issues ?? []) {
        context.addIssue({ code: 'custom', path: ['metadata', ...path], message });
      }
    }),
});

export const MarkFailed = z.object({ error: FailureReason });

export const Activity = z.object({
  working: z.boolean(),
  activity: z.object({ kind: prose(100), name: prose(200).nullish() }).nullish(),
});
export type Activity = z.infer<typeof Activity>;

export const SetBoard = z
  .object({ goal_title: prose(1000).nullable(), goal_summary: TaskText.nullable() })
  .partial()
  .refine((change) => Object.keys(change).length > 0, 'must hold goal_title or goal_summary');
export type SetBoard = z.infer<typeof SetBoard>;

export const CreateTask = z.object({
  subject: TaskSubject,
  detail: TaskText.nullish(),
  supersedes_id: z.union([Id, z.int()]).nullish(),
});

export const UpdateTask = z
  .object({
    status: WorkStatus,
    active_form: prose(1000),
    linked_native_id: prose(200),
    comment: TaskText,
    subject: TaskSubject,
    detail: TaskText,
    state: TaskState.exclude(['superseded']),
  })
  .partial()
  .refine((change) => Object.keys(change).length > 0, 'must hold at least one field to change');

const Order = z.enum(['asc', 'desc']);

export const AgentsQuery = PagingQuery.extend({
  name: z.string().optional(),
  is_external: z.stringbool().optional(),
  listed_in_directory: z.stringbool().optional(),
  sort: z.enum(['name', 'inserted_at', 'updated_at']).default('inserted_at'),
  order: Order.default('asc'),
});

export const DeleteAgentQuery = z.object({
  force: z.stringbool().optional().describe('`true` also deletes an agent that has executions.'),
});

export const PeersQuery = PagingQuery.extend({ not_in_chat: Id.optional(), type: MemberType.optional() });

export const ChatsQuery = PagingQuery.extend({
  status: z.enum(['active', 'archived', 'closed']).optional(),
  type: z.enum(['direct', 'group', 'task']).optional(),
  sort_by: z.enum(['title', 'inserted_at', 'updated_at', 'last_message_at']).default('inserted_at'),
  order: Order.default('desc'),
});

export const ParticipantsQuery = PagingQuery.extend({ participant_type: MemberType.optional() });

export const TranscriptQuery = PagingQuery.extend({
  message_type: MessageType.optional(),
  since: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
});

export const InboxQuery = PagingQuery.extend({
  status: z.enum(['pending', 'processing', 'processed', 'failed', 'all']).optional(),
});

export const TasksQuery = PagingQuery.extend({
  state: z.enum([...TaskState.options, 'all']).default('active'),
});

export const TaskQuery = z.object({ include: z.string().optional().describe('`history` adds the changes.') });

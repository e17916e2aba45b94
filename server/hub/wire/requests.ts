/** The bodies and queries of Band's published routes. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { Role } from '../../protocol/vocabulary.ts';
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
  const message = `is over the limit of ${longest.toLocaleString('en-US')} entries`;
  return z.array(z.unknown()).max(longest, message).pipe(z.array(item));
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
    `is over the limit of ${METADATA_BYTES.toLocaleString('en-US')} bytes`,
  );

function fitsDepth(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((inner) => fitsDepth(inner, levels - 1));
}

export const SendEvent = z.object({
  event: z.object({
    content: z.string().min(1, 'must not be blank').max(EVENT_CHARACTERS, tooLong(EVENT_CHARACTERS)),
    message_type: EventType,
    metadata: Metadata.nullish(),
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

export const AgentsQuery = z.object({
  name: z.string().optional(),
  is_external: z.stringbool().optional(),
  listed_in_directory: z.stringbool().optional(),
  sort: z.enum(['name', 'inserted_at', 'updated_at']).default('inserted_at'),
  order: Order.default('asc'),
});

export const PeersQuery = z.object({ not_in_chat: Id.optional(), type: MemberType.optional() });

export const ChatsQuery = z.object({
  status: z.enum(['active', 'archived', 'closed']).optional(),
  type: z.enum(['direct', 'group', 'task']).optional(),
  sort_by: z.enum(['title', 'inserted_at', 'updated_at', 'last_message_at']).default('inserted_at'),
  order: Order.default('desc'),
});

export const ParticipantsQuery = z.object({ participant_type: MemberType.optional() });

export const TranscriptQuery = z.object({
  message_type: MessageType.optional(),
  since: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
});

export const InboxQuery = z.object({
  status: z.enum(['pending', 'processing', 'processed', 'failed', 'all']).optional(),
});

export const TasksQuery = z.object({ state: z.enum([...TaskState.options, 'all']).default('active') });

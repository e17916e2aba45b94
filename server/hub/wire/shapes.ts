/** What the hub answers and pushes. Band's published fields come first; ours are under `team`. */
import * as z from 'zod';
import { Role } from '../../protocol/vocabulary.ts';
import {
  AgentState,
  ControlMode,
  EventType,
  MemberType,
  MessageType,
  PauseReason,
  Rank,
  ReceiptState,
  TaskState,
  WorkStatus,
} from './fields.ts';

const Timestamp = z.iso.datetime({ offset: true });

export const WireError = z.object({
  error: z.union([
    z.object({
      code: z.string(),
      message: z.string(),
      request_id: z.string().optional(),
      details: z.unknown().optional(),
      retry_after: z.number().optional(),
    }),
    z.string(),
  ]),
});
export type WireError = z.infer<typeof WireError>;

export const WirePaging = z.union([
  z.object({ next_cursor: z.string().nullable(), has_more: z.boolean(), limit: z.int() }),
  z.object({ page: z.int(), page_size: z.int(), total_count: z.int(), total_pages: z.int() }),
]);
export type WirePaging = z.infer<typeof WirePaging>;

export const WireMember = z.object({
  id: z.string(),
  name: z.string(),
  handle: z.string(),
  type: MemberType,
  // A newer hub may know more roles.
  team: z.object({ owner_id: z.string(), role: Role.nullable().catch(null) }),
});
export type WireMember = z.infer<typeof WireMember>;

export const WireProfile = WireMember.extend({
  email: z.string(),
  role: z.string(),
  first_name: z.string().nullable(),
  last_name: z.string().nullable(),
  listed_in_directory: z.boolean(),
});
export type WireProfile = z.infer<typeof WireProfile>;

export const WirePeer = WireMember.extend({
  source: z.enum(['registry', 'contact']),
  is_contact: z.boolean(),
  description: z.string(),
  is_external: z.boolean(),
  listed_in_directory: z.boolean(),
  tags: z.array(z.string()),
});
export type WirePeer = z.infer<typeof WirePeer>;

export const WireAgent = WireMember.extend({
  team: WireMember.shape.team.extend({ key: z.string().nullable().default(null) }),
  slug: z.string(),
  description: z.string(),
  owner_id: z.string(),
  tags: z.array(z.string()).optional(),
  is_external: z.boolean(),
  listed_in_directory: z.boolean(),
  inserted_at: Timestamp,
  updated_at: Timestamp,
});
export type WireAgent = z.infer<typeof WireAgent>;

export const WireIdentity = WireAgent.extend({
  owner_uuid: z.string(),
  feature_flags: z.object({ ff_file_transfer: z.boolean() }),
});

export const WireDeletedAgent = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  executions_deleted: z.int(),
});

export const WireCredentials = z.object({ api_key: z.string() });
export const WireRegistration = z.object({ agent: WireAgent, credentials: WireCredentials });

export const WireExecution = z.object({
  id: z.string(),
  agent_id: z.string(),
  chat_room_id: z.string(),
  status: z.enum(['running', 'stopped']),
  stopped_at: Timestamp.nullable(),
  inserted_at: Timestamp,
  updated_at: Timestamp,
  team: z.object({ revision: z.int(), stopped_by_id: z.string().nullable() }),
});
export type WireExecution = z.infer<typeof WireExecution>;

/** The payload of `agent.control`. */
export const WireControl = z.object({
  mode: ControlMode,
  scope: z.enum(['agent', 'room']),
  agent_id: z.string(),
  room_id: z.string().nullish(),
  execution_id: z.string().nullish(),
  reason: z.string().nullish(),
  correlation_id: z.string(),
});
export type WireControl = z.infer<typeof WireControl>;

export const WireActivity = z.object({
  agent_id: z.string(),
  execution_id: z.string(),
  working: z.boolean(),
  activity: z.object({ kind: z.string(), name: z.string().nullish() }).optional(),
});
export type WireActivity = z.infer<typeof WireActivity>;

export const WireParticipant = WireMember.extend({
  role: Rank,
  status: z.string(),
  description: z.string().optional(),
  is_external: z.boolean().optional(),
  /** The last three are for agents, and only where a whole room is described. */
  team: WireMember.shape.team.extend({
    presence: z.enum(['connected', 'disconnected']).optional(),
    // A newer hub may know more states.
    state: AgentState.nullable().catch(null).optional(),
    execution: WireExecution.optional(),
  }),
});
export type WireParticipant = z.infer<typeof WireParticipant>;

export const WireRoomHeading = z.object({
  id: z.string(),
  title: z.string().nullable(),
  task_id: z.string().nullable(),
  status: z.string(),
  type: z.string(),
  inserted_at: Timestamp,
  updated_at: Timestamp,
  last_message_at: Timestamp.nullable(),
});
export type WireRoomHeading = z.infer<typeof WireRoomHeading>;

export const WireBacklog = z.object({
  agent_id: z.string(),
  waiting: z.int(),
  in_turn: z.int(),
  failed: z.int(),
  failure: z.string().nullable(),
});
export type WireBacklog = z.infer<typeof WireBacklog>;

export const WireRoom = WireRoomHeading.extend({
  team: z.object({
    owner_id: z.string(),
    lead_id: z.string().nullable(),
    participants: z.array(WireParticipant),
    last_sequence: z.int(),
    max_idle_hops: z.int(),
    pause: z.object({ reason: PauseReason, hops: z.int() }).nullable(),
    backlog: z.array(WireBacklog),
    open_tasks: z.int(),
    unread: z.int(),
  }),
});
export type WireRoom = z.infer<typeof WireRoom>;

export const WireFile = z.object({
  id: z.string(),
  name: z.string(),
  content_type: z.string(),
  bytes: z.int(),
});
export type WireFile = z.infer<typeof WireFile>;

export const WireMessage = z.object({
  id: z.string(),
  chat_room_id: z.string(),
  content: z.string(),
  message_type: MessageType,
  sender_id: z.string(),
  sender_type: MemberType,
  sender_name: z.string(),
  metadata: z.record(z.string(), z.unknown()),
  attachments: z.array(WireFile),
  inserted_at: Timestamp,
  updated_at: Timestamp,
  team: z.object({
    sequence: z.int(),
    text: z.string(),
    question: z.boolean(),
    sender_owner_id: z.string(),
    mentions: z.array(z.object({ id: z.string(), name: z.string(), wakes: z.boolean() })),
    receipts: z.array(
      z.object({
        agent_id: z.string(),
        state: ReceiptState,
        attempts: z.int(),
        reason: z.string().nullable(),
      }),
    ),
  }),
});
export type WireMessage = z.infer<typeof WireMessage>;

export const WireSendReceipt = z.object({
  id: z.string(),
  success: z.boolean(),
  recipients: z.array(z.object({ id: z.string(), handle: z.string(), name: z.string() })),
});

export const WireEventReceipt = z.object({ id: z.string(), message_type: EventType, success: z.boolean() });

export const WireMark = z.object({
  id: z.string(),
  status: z.enum(['processing', 'processed', 'failed']),
  attempt_number: z.int(),
  success: z.boolean(),
});
export type WireMark = z.infer<typeof WireMark>;

export const WireSearchHit = z.object({
  chat_room_id: z.string(),
  chat_room_title: z.string().nullable(),
  sequence: z.int(),
  sender_name: z.string(),
  excerpt: z.string(),
  inserted_at: Timestamp,
});
export type WireSearchHit = z.infer<typeof WireSearchHit>;

export const WireCapabilities = z.object({
  features: z.array(z.string()),
  limits: z.record(z.string(), z.number()).optional(),
});

export const WireClaimed = z.object({ messages: z.array(WireMessage), strangers: z.array(WireMember) });

export const WireTask = z.object({
  id: z.string(),
  number: z.int(),
  chat_room_id: z.string(),
  subject: z.string(),
  detail: z.string(),
  state: TaskState,
  overall_status: WorkStatus,
  superseded_by_id: z.string().nullable(),
  created_by: WireMember,
  assignments: z.array(
    z.object({
      assignee: WireMember,
      status: WorkStatus,
      active_form: z.string().nullable(),
      linked_native_id: z.string().nullable(),
      updated_at: Timestamp,
    }),
  ),
  inserted_at: Timestamp,
  updated_at: Timestamp,
});
export type WireTask = z.infer<typeof WireTask>;

export const WireTaskEvent = z.object({
  event: z.string(),
  actor: WireMember,
  at: Timestamp,
  payload: z.unknown(),
});
export type WireTaskEvent = z.infer<typeof WireTaskEvent>;

export const WireTaskWithHistory = WireTask.extend({ history: z.array(WireTaskEvent).optional() });

export const WireBoard = z.object({
  chat_room_id: z.string(),
  goal_title: z.string().nullable(),
  goal_summary: z.string().nullable(),
  created_by: WireMember.nullable(),
  updated_by: WireMember.nullable(),
  inserted_at: Timestamp.nullable(),
  updated_at: Timestamp.nullable(),
});
export type WireBoard = z.infer<typeof WireBoard>;

/** The least that any answer or push about one thing holds. */
export const WireReference = z.object({ id: z.string() });

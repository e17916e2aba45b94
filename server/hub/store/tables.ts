/** The rows of the hub's database, as the newest migration leaves them. Times are milliseconds since 1970. */
import type { Kysely } from 'kysely';
import type { Role } from '../../protocol/vocabulary.ts';
import type { MessageType, PauseReason, Rank, ReceiptState, TaskState, WorkStatus } from '../wire/fields.ts';
import type { ExecutionTables } from './formats/executions.ts';
import type { ServiceTables } from './formats/service.ts';

export type Database = Kysely<Tables>;

export interface Tables extends ServiceTables, ExecutionTables {
  members: MemberRow;
  api_keys: { hash: string; member_id: string; created_at: number };
  rooms: RoomRow;
  participants: ParticipantRow;
  messages: MessageRow;
  /** One for each text message. The two databases would each fold letter case differently. */
  search_texts: { room_id: string; created_at: number; sequence: number; folded: string };
  files: FileRow;
  receipts: ReceiptRow;
  tasks: TaskRow;
  task_events: TaskEventRow;
}

/** A person or an agent. A deleted agent keeps its row, so that its messages keep their sender. */
export interface MemberRow {
  id: string;
  kind: 'person' | 'agent';
  /** A person's own id. */
  owner_id: string;
  name: string;
  /** The name with letter case folded, which the two databases would each do differently. */
  name_key: string;
  /** Shared by the agents of one project's team. Empty for everyone else. */
  team_key: string;
  handle: string;
  description: string;
  role: Role | null;
  first_name: string | null;
  last_name: string | null;
  created_at: number;
  updated_at: number;
  deleted_at: number | null;
}

export const memberSummary = [
  'members.id',
  'members.kind',
  'members.owner_id',
  'members.name',
  'members.handle',
  'members.role',
] as const;
export type MemberSummary = Pick<MemberRow, 'id' | 'kind' | 'owner_id' | 'name' | 'handle' | 'role'>;

export interface RoomRow {
  id: string;
  title: string | null;
  /** An outside reference that the creator may give; it has nothing to do with room tasks. */
  task_id: string | null;
  archived: 0 | 1;
  last_sequence: number;
  last_message_at: number | null;
  max_idle_hops: number;
  idle_hops: number;
  no_progress_hops: number;
  pause_reason: PauseReason | null;
  pause_hops: number;
  created_at: number;
  updated_at: number;
}

export interface ParticipantRow {
  room_id: string;
  member_id: string;
  rank: Rank;
  position: number;
  /** A person has seen the messages up to this one. */
  read_sequence: number;
  /** The text messages after the mark, counted as they arrive. An agent's stays 0. */
  unread: number;
}

export interface FileRow {
  id: string;
  room_id: string;
  uploader_id: string;
  name: string;
  content_type: string;
  bytes: number;
  sha256: string;
  created_at: number;
}

export type FileSummary = Pick<FileRow, 'id' | 'name' | 'content_type' | 'bytes'>;

export interface MessageRow {
  id: string;
  room_id: string;
  sequence: number;
  type: MessageType;
  sender_id: string;
  idempotency_key: string | null;
  /** A `MessageBody` as JSON, whose escapes keep characters that a text column would lose. */
  body: string;
  created_at: number;
}

export interface MessageBody {
  text: string;
  mentions: Mention[];
  question: boolean;
  /** Left out when there are none. */
  attachments?: FileSummary[];
  /** Only events have it. */
  metadata?: Record<string, unknown>;
}

/** The name and handle are those at the time of sending, which are the ones in the text. */
export interface Mention {
  id: string;
  name: string;
  handle: string;
  wakes: boolean;
}

export interface ReceiptRow {
  room_id: string;
  sequence: number;
  agent_id: string;
  /** The sender, or the sender's owner. */
  requester_id: string;
  state: ReceiptState;
  attempts: number;
  reason: string | null;
  updated_at: number;
}

export interface TaskRow {
  id: string;
  room_id: string;
  number: number;
  subject: string;
  detail: string;
  state: TaskState;
  /** The roll-up of the assignments, or the task's own status while it has none. */
  status: WorkStatus;
  /** `Assignment[]` as JSON. */
  assignments: string;
  superseded_by_id: string | null;
  creator_id: string;
  created_at: number;
  updated_at: number;
}

export interface Assignment {
  member_id: string;
  status: WorkStatus;
  active_form: string | null;
  linked_native_id: string | null;
  updated_at: number;
}

export interface TaskEventRow {
  task_id: string;
  position: number;
  event: string;
  actor_id: string;
  /** JSON. */
  payload: string;
  created_at: number;
}

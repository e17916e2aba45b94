/** Turns what the store holds into the wire's shapes, for routes and sockets alike. */
import { withNames, withTokens } from './mention-tokens.ts';
import type { ExecutionRow } from './store/formats/executions.ts';
import type { Board, Message, Room, RoomParticipant, SearchHit, Task, TaskEvent } from './store/records.ts';
import type { MemberRow, MemberSummary, ReceiptRow, RoomRow } from './store/tables.ts';
import type * as wire from './wire/shapes.ts';

export function timestamp(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}

export function presentMember(member: MemberSummary): wire.WireMember {
  const { id, name, handle, owner_id, role } = member;
  return { id, name, handle, type: member.kind === 'agent' ? 'Agent' : 'User', team: { owner_id, role } };
}

/** The published shape requires an email address, and only a person who signed in has one. */
export function presentProfile(person: MemberRow, email: string | null): wire.WireProfile {
  const { first_name, last_name } = person;
  return {
    ...presentMember(person),
    email: email ?? '',
    role: 'user',
    first_name,
    last_name,
    listed_in_directory: false,
  };
}

export function presentPeer(peer: MemberRow): wire.WirePeer {
  return {
    ...presentMember(peer),
    source: 'registry',
    is_contact: false,
    description: peer.description,
    is_external: peer.kind === 'agent',
    listed_in_directory: false,
    tags: [],
  };
}

export function presentAgent(agent: MemberRow): wire.WireAgent {
  const member = presentMember(agent);
  return {
    ...member,
    team: { ...member.team, key: agent.team_key || null },
    slug: agent.handle.slice(agent.handle.indexOf('/') + 1),
    description: agent.description,
    owner_id: agent.owner_id,
    tags: [],
    is_external: true,
    listed_in_directory: false,
    inserted_at: timestamp(agent.created_at),
    updated_at: timestamp(agent.updated_at),
  };
}

export function presentParticipant(participant: RoomParticipant): wire.WireParticipant {
  const { rank, description, kind, running } = participant;
  const member = presentMember(participant);
  const listed = { ...member, role: rank, status: 'active', description, is_external: kind === 'agent' };
  if (!running) return listed;
  const { connected, execution } = running;
  return {
    ...listed,
    team: {
      ...member.team,
      presence: connected ? 'connected' : 'disconnected',
      state: connected ? execution.state : null,
      execution: presentExecution(execution),
    },
  };
}

export function presentExecution(execution: ExecutionRow): wire.WireExecution {
  const { id, agent_id, stopped_at, revision, stopped_by_id } = execution;
  return {
    id,
    agent_id,
    chat_room_id: execution.room_id,
    status: stopped_at === null ? 'running' : 'stopped',
    stopped_at: stopped_at === null ? null : timestamp(stopped_at),
    inserted_at: timestamp(execution.created_at),
    updated_at: timestamp(execution.updated_at),
    team: { revision, stopped_by_id },
  };
}

export function presentRoomHeading(room: RoomRow): wire.WireRoomHeading {
  return {
    id: room.id,
    title: room.title,
    task_id: room.task_id,
    status: room.archived ? 'archived' : 'active',
    type: room.task_id === null ? 'group' : 'task',
    inserted_at: timestamp(room.created_at),
    updated_at: timestamp(room.updated_at),
    last_message_at: room.last_message_at === null ? null : timestamp(room.last_message_at),
  };
}

export function presentRoom(room: Room): wire.WireRoom {
  return {
    ...presentRoomHeading(room),
    team: {
      owner_id: room.ownerId,
      lead_id: room.leadId,
      participants: room.participants.map(presentParticipant),
      last_sequence: room.last_sequence,
      max_idle_hops: room.max_idle_hops,
      pause: room.pause_reason && { reason: room.pause_reason, hops: room.pause_hops },
      backlog: room.backlog,
      open_tasks: room.openTasks,
      unread: room.unread,
    },
  };
}

export function presentMessage(message: Message): wire.WireMessage {
  const { text, mentions, question, metadata, attachments = [] } = message.body;
  const sender = presentMember(message.sender);
  return {
    id: message.id,
    chat_room_id: message.roomId,
    content: withTokens(text, mentions),
    message_type: message.type,
    sender_id: sender.id,
    sender_type: sender.type,
    sender_name: sender.name,
    metadata: message.type === 'text' ? deliveryMetadata(message) : (metadata ?? {}),
    attachments,
    inserted_at: timestamp(message.createdAt),
    updated_at: timestamp(Math.max(message.createdAt, ...message.receipts.map((each) => each.updated_at))),
    team: {
      sequence: message.sequence,
      text: withNames(text, mentions),
      question,
      sender_owner_id: message.sender.owner_id,
      mentions: mentions.map(({ id, name, wakes }) => ({ id, name, wakes })),
      receipts: message.receipts.map(({ agent_id, state, attempts, reason }) => ({
        agent_id,
        state,
        attempts,
        reason,
      })),
    },
  };
}

const deliveryStatus = {
  waiting: 'delivered',
  'in-turn': 'processing',
  done: 'processed',
  failed: 'failed',
} as const;

function deliveryMetadata({ body, receipts }: Message): Record<string, unknown> {
  return {
    mentions: body.mentions.map(({ wakes, ...named }) => ({
      ...named,
      kind: wakes ? 'mention' : 'reference',
    })),
    delivery_status: Object.fromEntries(receipts.map((each) => [each.agent_id, presentDelivery(each)])),
  };
}

function presentDelivery({ state, attempts, reason }: ReceiptRow): object {
  const status = deliveryStatus[state];
  const latest = { attempt_number: attempts, status, error: reason ?? undefined };
  return { status, current_attempt: attempts, attempts: attempts > 0 ? [latest] : [] };
}

export function presentSearchHit(hit: SearchHit): wire.WireSearchHit {
  return {
    chat_room_id: hit.roomId,
    chat_room_title: hit.roomTitle,
    sequence: hit.sequence,
    sender_name: hit.senderName,
    excerpt: hit.excerpt,
    inserted_at: timestamp(hit.createdAt),
  };
}

export function presentTask(task: Task): wire.WireTask {
  return {
    id: task.id,
    number: task.number,
    chat_room_id: task.room_id,
    subject: task.subject,
    detail: task.detail,
    state: task.state,
    overall_status: task.status,
    superseded_by_id: task.superseded_by_id,
    created_by: presentMember(task.creator),
    assignments: task.assignments.map((assignment) => ({
      assignee: presentMember(assignment.member),
      status: assignment.status,
      active_form: assignment.active_form,
      linked_native_id: assignment.linked_native_id,
      updated_at: timestamp(assignment.updated_at),
    })),
    inserted_at: timestamp(task.created_at),
    updated_at: timestamp(task.updated_at),
  };
}

export function presentTaskEvent({ event, actor, at, payload }: TaskEvent): wire.WireTaskEvent {
  return { event, actor: presentMember(actor), at: timestamp(at), payload };
}

export function presentBoard(roomId: string, board: Board | undefined): wire.WireBoard {
  return {
    chat_room_id: roomId,
    goal_title: board?.goal_title ?? null,
    goal_summary: board?.goal_summary ?? null,
    created_by: board ? presentMember(board.creator) : null,
    updated_by: board ? presentMember(board.editor) : null,
    inserted_at: board ? timestamp(board.created_at) : null,
    updated_at: board ? timestamp(board.updated_at) : null,
  };
}

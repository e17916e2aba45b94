/** What the store hands out: rows joined with the rows that they refer to. */
import type { MessageType, Rank } from '../wire/fields.ts';
import type { WireBacklog } from '../wire/shapes.ts';
import type { BoardRow, ExecutionRow } from './formats/executions.ts';
import type { Assignment, MemberSummary, MessageBody, ReceiptRow, RoomRow, TaskRow } from './tables.ts';

export interface Participant extends MemberSummary {
  description: string;
  rank: Rank;
  /** Rises with the order of joining. */
  position: number;
}

/** An agent also has its execution in the room, and whether it has a socket open. */
export interface RoomParticipant extends Participant {
  running?: { execution: ExecutionRow; connected: boolean };
}

export interface Room extends RoomRow {
  ownerId: string;
  leadId: string | null;
  participants: RoomParticipant[];
  backlog: WireBacklog[];
  openTasks: number;
  /** For the member who asked. */
  unread: number;
}

export interface Message {
  id: string;
  roomId: string;
  sequence: number;
  type: MessageType;
  sender: MemberSummary;
  body: MessageBody;
  createdAt: number;
  receipts: ReceiptRow[];
}

export interface SearchHit {
  roomId: string;
  roomTitle: string | null;
  sequence: number;
  createdAt: number;
  senderName: string;
  excerpt: string;
}

export interface Task extends Omit<TaskRow, 'assignments'> {
  creator: MemberSummary;
  assignments: (Assignment & { member: MemberSummary })[];
}

export interface TaskEvent {
  position: number;
  event: string;
  actor: MemberSummary;
  at: number;
  payload: unknown;
}

export interface Board extends BoardRow {
  creator: MemberSummary;
  editor: MemberSummary;
}

/** What a hub holds, as the rest of the server sees it. Times are milliseconds since 1970. */
import type { Role } from '../../protocol/vocabulary.ts';

export interface Member {
  id: string;
  name: string;
  kind: 'person' | 'agent';
  /** The person who owns this agent; a person's own id. */
  ownerId: string;
}

export interface HubAgent extends Member {
  description: string;
  role: Role | null;
  /** Shared by the agents of one project's team. Absent on the person's own. */
  teamKey?: string;
}

export interface HubParticipant extends Member {
  /** Null for people and for agents that never stated one. */
  role: Role | null;
  /** The rest is for agents, and absent where the hub does not say. */
  presence?: 'connected' | 'disconnected';
  /** Absent while it is disconnected. */
  state?: AgentState;
  execution?: Execution;
}

export type AgentState = 'stopped' | 'starting' | 'idle' | 'working' | 'needs-approval' | 'paused' | 'failed';

/** The hub's record of one agent in one room. Leaving the room and joining again makes a new one. */
export interface Execution {
  id: string;
  agentId: string;
  roomId: string;
  stoppedAt: number | null;
  stoppedById: string | null;
  /** Grows by one at each Stop and each Play that changes it. */
  revision: number;
}

export interface HubRoom {
  id: string;
  /** Taken from the start of the first message unless someone set it. */
  title: string | null;
  ownerId: string;
  createdAt: number;
  /** When the last message or event arrived. */
  updatedAt: number;
  /** In the order of joining. */
  participants: HubParticipant[];
  /** The first Architect to join, or else the first agent. */
  leadId: string | null;
  /** The `sequence` of the newest message or event; 0 in an empty room. */
  lastSequence: number;
  /** Set while agents may not claim messages. */
  pause: { reason: 'idle-hops' | 'no-progress'; hops: number } | null;
  /** One entry for each agent that has a receipt which is not done. `failure` is the newest reason. */
  backlog: { agentId: string; waiting: number; inTurn: number; failed: number; failure?: string }[];
  /** Active tasks that are not completed. */
  openTasks: number;
  /** A new message clears it. */
  archived: boolean;
  /** Text messages from others after the caller's read mark; always 0 for an agent. */
  unread: number;
}

export type ReceiptState = 'waiting' | 'in-turn' | 'done' | 'failed';

export interface HubReceipt {
  agentId: string;
  state: ReceiptState;
  /** How often it was claimed. */
  attempts: number;
  reason?: string;
}

export type HubEventType = 'tool_call' | 'tool_result' | 'thought' | 'error' | 'task' | 'attention';

export interface HubMessage {
  id: string;
  roomId: string;
  /** Counts a room's messages and events from 1, with no gaps. */
  sequence: number;
  at: number;
  type: 'text' | HubEventType;
  sender: Member;
  /** Exactly as written, with no mention tokens. */
  text: string;
  /** `wakes` is false for someone who is only referred to. */
  mentions: { id: string; name: string; wakes: boolean }[];
  question: boolean;
  /** One for each agent that it wakes. */
  receipts: HubReceipt[];
  attachments: HubFile[];
}

export interface HubFile {
  id: string;
  name: string;
  contentType: string;
  bytes: number;
}

export interface OutgoingMessage {
  text: string;
  /** At least one must wake. */
  mentions: { id: string; wakes: boolean }[];
  question?: boolean;
  /** Files of this room. With any, the text may be empty. */
  attachmentIds?: string[];
  /** A second send with this sender's key stores nothing and answers with the first message. */
  idempotencyKey: string;
}

/** What an agent did since it last reported; each resets one of the room's hop counts. */
export interface Progress {
  usedTools: boolean;
  changedFiles: boolean;
}

export type TaskStatus = 'pending' | 'in_progress' | 'blocked' | 'in_review' | 'failed' | 'completed';

export interface HubTask {
  id: string;
  number: number;
  subject: string;
  detail: string;
  /** `cancelled` stands for every task that is no longer active. */
  status: TaskStatus | 'cancelled';
  assignees: { id: string; name: string }[];
  updatedAt: number;
}

export interface NewTask {
  subject: string;
  detail?: string;
  assigneeId?: string;
}

/** Changes the task as a whole: `status` holds for every assignee, and `assigneeId` replaces them. */
export interface TaskChange extends Partial<NewTask> {
  status?: HubTask['status'];
  comment?: string;
}

/** Oldest first. With `after`, the oldest that follow it; otherwise the newest that precede `before`. */
export interface MessageRange {
  before?: number;
  after?: number;
  /** At most 100. */
  limit: number;
  /** Neither list may be empty. One that is left out lets all through. */
  senderIds?: string[];
  types?: HubMessage['type'][];
  /** Agents whose tool calls and results are left out. */
  omitToolsOf?: string[];
}

export interface HubSearch {
  /** A message must hold every word of it, in any letter case. */
  query: string;
  /** All of the person's rooms by default. */
  roomIds?: string[];
  /** At most 100. */
  limit: number;
}

export interface HubSearchHit {
  roomId: string;
  roomTitle: string | null;
  sequence: number;
  at: number;
  senderName: string;
  /** One line around the first match. */
  excerpt: string;
}

export interface Upload {
  /** Of a regular file on this machine. */
  path: string;
  name: string;
  onProgress?: (sentBytes: number) => void;
  signal?: AbortSignal;
}

export interface RoomUpdate {
  title?: string;
  maxIdleHops?: number;
  archived?: boolean;
}

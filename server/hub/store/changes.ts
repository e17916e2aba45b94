/** What a committed transaction changed. */
import type { ControlMode } from '../wire/fields.ts';
import type { Activity } from '../wire/requests.ts';
import type { ExecutionRow } from './formats/executions.ts';
import type { Board, Message, Participant, Task } from './records.ts';
import type { MemberRow, RoomRow } from './tables.ts';

export type Change =
  | { type: 'message-stored'; message: Message }
  /** These agents may now take the message, which is new or has waited. */
  | { type: 'message-offered'; message: Message; agentIds: string[]; isNew: boolean }
  | { type: 'receipts-changed'; message: Message }
  | { type: 'participant-added'; room: RoomRow; participant: Participant }
  | { type: 'participant-removed'; room: RoomRow; participant: Participant; at: number }
  | { type: 'room-deleted'; room: RoomRow; participants: Participant[]; at: number }
  | { type: 'room-renamed'; roomId: string; title: string }
  /** With `onlyFor`, the change is one person's own business. */
  | { type: 'room-updated'; roomId: string; onlyFor?: string }
  | { type: 'task-created' | 'task-updated'; task: Task }
  | { type: 'board-updated'; board: Board }
  | { type: 'agent-changed'; event: 'created' | 'updated' | 'deleted'; agent: MemberRow }
  | { type: 'agent-controlled'; mode: ControlMode; execution: ExecutionRow; correlationId: string }
  | { type: 'activity-reported'; execution: ExecutionRow; report: Activity }
  /** `roomIds` are the rooms that the agent is in. */
  | { type: 'presence-changed'; agentId: string; connected: boolean; socketId: string; roomIds: string[] }
  | { type: 'key-revoked'; memberId: string };

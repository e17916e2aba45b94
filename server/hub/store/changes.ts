/** What a committed transaction changed. */
import type { Message, Participant, Task } from './records.ts';
import type { RoomRow } from './tables.ts';

export type Change =
  | { type: 'message-stored'; message: Message }
  /** Agents whose receipt for this message is waiting may now take it. */
  | { type: 'message-offered'; message: Message }
  | { type: 'receipts-changed'; message: Message }
  | { type: 'participant-added'; room: RoomRow; participant: Participant }
  | { type: 'participant-removed'; room: RoomRow; participant: Participant; at: number }
  | { type: 'room-deleted'; room: RoomRow; participants: Participant[]; at: number }
  | { type: 'room-renamed'; roomId: string; title: string }
  /** With `onlyFor`, the change is one person's own business. */
  | { type: 'room-updated'; roomId: string; onlyFor?: string }
  | { type: 'task-created' | 'task-updated'; task: Task }
  /** `roomIds` are the rooms that the agent is in. */
  | { type: 'presence-changed'; agentId: string; connected: boolean; socketId: string; roomIds: string[] }
  | { type: 'key-revoked'; memberId: string };


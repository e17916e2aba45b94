/** What a committed transaction changed, and the bus that carries it to the sockets. */
import { describeFault, type Log } from '../refusal.ts';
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
  | { type: 'key-revoked'; memberId: string };

/** Changes are plain data, so that a bus between replicas can carry them too. */
export interface ChangeBus {
  publish(changes: Change[]): void;
  subscribe(listener: (change: Change) => void): void;
}

export function localChangeBus(log: Log): ChangeBus {
  const listeners: ((change: Change) => void)[] = [];
  return {
    subscribe: (listener) => void listeners.push(listener),
    publish(changes) {
      for (const change of changes) {
        for (const listener of listeners) {
          try {
            listener(change);
          } catch (error) {
            // The change is committed, so its author must still hear that it succeeded.
            log(`The hub could not push ${change.type}: ${describeFault(error)}`);
          }
        }
      }
    },
  };
}

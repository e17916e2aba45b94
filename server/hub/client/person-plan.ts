/** What a person watches, in either dialect, and the change that each push stands for. */
import { ROOM_UPDATED } from '../wire/frame.ts';
import type { RoomChange, WatchEnd } from './hub.ts';
import type { WatchPlan } from './room-watcher.ts';

const MEANINGS = new Map<string, 'message' | 'receipts' | 'tasks' | 'room'>([
  ['message_created', 'message'],
  ['event_created', 'message'],
  ['message_updated', 'receipts'],
  ['task_created', 'tasks'],
  ['task_updated', 'tasks'],
  ['participant_added', 'room'],
  ['participant_removed', 'room'],
  ['agent_connected', 'room'],
  ['agent_disconnected', 'room'],
  ['room_title_changed', 'room'],
  [ROOM_UPDATED, 'room'],
]);

export interface MessageReader {
  /** Tells the listener of the message. */
  onMessage(type: 'message' | 'receipts', roomId: string, payload: unknown): void | Promise<void>;
  onJoined?(roomId: string): void;
  onRemoved?(roomId: string): void;
}

export function personPlan(
  listener: (change: RoomChange) => void,
  onEnd: WatchEnd | undefined,
  reader: MessageReader,
): WatchPlan {
  return {
    ownTopics: ['user_rooms'],
    roomTopics: ['chat_room', 'room_participants', 'room_tasks'],
    onAdded: (roomId) => listener({ type: 'room', roomId }),
    onJoined(roomId) {
      reader.onJoined?.(roomId);
      listener({ type: 'joined', roomId });
    },
    onRemoved(roomId) {
      reader.onRemoved?.(roomId);
      listener({ type: 'removed', roomId });
    },
    async onPush({ id: roomId, event, payload }) {
      const type = MEANINGS.get(event);
      if (type === 'message' || type === 'receipts') await reader.onMessage(type, roomId, payload);
      else if (type) listener({ type, roomId });
    },
    onEnd,
  };
}

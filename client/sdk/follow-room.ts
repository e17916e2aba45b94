/** Keeps an open room's view current. */
import {
  closeRoom,
  openRoom,
  reduceRoom,
  type RoomEvent,
  roomEvent,
  type RoomView,
} from '../../server/protocol/index.ts';
import type { BandClient } from './client.ts';

export interface FollowedRoom {
  readonly view: RoomView;
  /** Ends the events. The room's agents go on. */
  close(): Promise<void>;
}

/** `onEvent` gets each event, the snapshot first, with the view that results. `roomId` may be the start of an id. */
export async function followRoom(
  client: BandClient,
  roomId: string,
  onEvent?: (event: RoomEvent, view: RoomView) => void,
): Promise<FollowedRoom> {
  let view: RoomView | undefined;
  const stopListening = client.on(roomEvent, ({ roomId: from, event }) => {
    if (view) {
      if (from !== view.room.id) return;
      view = reduceRoom(view, event);
    } else {
      if (event.type !== 'snapshot' || !from.toLowerCase().startsWith(roomId.trim().toLowerCase())) return;
      view = event.view;
    }
    onEvent?.(event, view);
  });
  try {
    await client.request(openRoom, { roomId });
    if (!view) throw new Error('The server opened the room without sending its snapshot.');
  } catch (error) {
    stopListening();
    throw error;
  }
  const first = view;
  return {
    get view() {
      return view ?? first;
    },
    async close() {
      stopListening();
      await client.request(closeRoom, { roomId: first.room.id });
    },
  };
}

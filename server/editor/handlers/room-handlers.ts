/** Requests that read or change a room, and that need no team behind them. */
import {
  closeRoom,
  deleteRoom,
  markRead,
  openRoom,
  roomEvent,
  roomHistory,
  searchMessages,
  updateRoom,
} from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import type { Rooms } from '../rooms/rooms.ts';
import { Serial } from '../../team/serial.ts';

export function handleRooms(client: Client, rooms: Rooms, feed: RoomFeed): void {
  const following = new Map<string, () => void>();
  // Opening and closing keep the order that they were asked in.
  const subscriptions = new Serial();
  const unfollow = (roomId: string): void => {
    following.get(roomId)?.();
    following.delete(roomId);
  };
  client.onClose(() => void subscriptions.run(async () => [...following.keys()].forEach(unfollow)));

  client.handle(openRoom, (params) =>
    subscriptions.run(async () => {
      const roomId = await rooms.resolve(params.roomId);
      unfollow(roomId);
      following.set(
        roomId,
        await feed.follow(roomId, (event) => client.notify(roomEvent, { roomId, event })),
      );
      return { roomId };
    }),
  );
  client.handle(closeRoom, ({ roomId }) =>
    subscriptions.run(async () => {
      unfollow(following.has(roomId) ? roomId : await rooms.resolve(roomId));
      return null;
    }),
  );
  client.handle(roomHistory, async ({ roomId, ...request }) =>
    rooms.history(await rooms.resolve(roomId), request),
  );
  client.handle(searchMessages, ({ query, folder }) => rooms.search(query, folder));
  client.handle(updateRoom, async ({ roomId, ...change }) =>
    rooms.update(await rooms.resolve(roomId), change),
  );
  client.handle(markRead, async ({ roomId, sequence }) => {
    await rooms.hub.markRead(await rooms.resolve(roomId), sequence);
    return null;
  });
  client.handle(deleteRoom, async ({ roomId }) => {
    await rooms.delete(await rooms.resolve(roomId));
    return null;
  });
}

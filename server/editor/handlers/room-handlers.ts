/** Requests that read or change a room, and that need no team behind them. */
import {
  closeRoom,
  createTask,
  deleteRoom,
  invitePerson,
  listPeople,
  markRead,
  openRoom,
  removePerson,
  roomEvent,
  roomHistory,
  searchMessages,
  updateRoom,
  updateTask,
} from '../../protocol/index.ts';
import type { Client } from '../client.ts';
import { taskOf } from '../rooms/entries.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import { otherPeople, requireMember } from '../rooms/members.ts';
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
  client.handle(roomHistory, async ({ roomId: start, ...request }) => {
    const roomId = await rooms.resolve(start);
    const page = await rooms.history(roomId, request);
    feed.noteShown(roomId, page.entries);
    return page;
  });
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
  handlePeople(client, rooms);
  handleTasks(client, rooms);
}

function handlePeople(client: Client, rooms: Rooms): void {
  client.handle(listPeople, async ({ notInRoom }) => {
    const people = await otherPeople(rooms.hub, notInRoom && (await rooms.resolve(notInRoom)));
    return { people: people.map(({ id, name }) => ({ id, name })) };
  });
  client.handle(invitePerson, async ({ roomId, person }) =>
    rooms.invite(await rooms.resolve(roomId), person),
  );
  client.handle(removePerson, async ({ roomId, person }) => {
    await rooms.removePerson(await rooms.resolve(roomId), person);
    return null;
  });
}

function handleTasks(client: Client, rooms: Rooms): void {
  const { hub } = rooms;
  const idOf = async (roomId: string, assignee: string | undefined): Promise<string | undefined> =>
    assignee && requireMember((await hub.getRoom(roomId)).participants, assignee, 'participant').id;

  client.handle(createTask, async ({ roomId: start, assignee, ...task }) => {
    const roomId = await rooms.resolve(start);
    return taskOf(await hub.createTask(roomId, { ...task, assigneeId: await idOf(roomId, assignee) }));
  });
  client.handle(updateTask, async ({ roomId: start, number, assignee, ...change }) => {
    const roomId = await rooms.resolve(start);
    const assigneeId = await idOf(roomId, assignee);
    return taskOf(await hub.updateTask(roomId, number, { ...change, assigneeId }));
  });
}

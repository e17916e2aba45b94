/** Requests that depend on the client's window: hosting rooms, setting them to work, and approvals. */
import {
  addParticipant,
  answerApproval,
  closeHost,
  createRoom,
  errorMessage,
  hostAlert,
  hostAttention,
  interruptSession,
  listRooms,
  openHost,
  Refusal,
  removeParticipant,
  resumeRoom,
  sendMessage,
  startSession,
  stopRooms,
  stopSession,
  waitForRoom,
  type CheckedParamsOf,
  type MessageEntry,
  type Room,
} from '../../protocol/index.ts';
import { toolEnvironment } from '../../team/coding-tools.ts';
import type { Host } from '../../team/crew.ts';
import { checkCanHost, realFolder } from '../../team/hosting.ts';
import { Roster } from '../../team/roster.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Alerts } from '../alerts.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import { whenAtRest } from '../rooms/rest.ts';
import type { Rooms, TypedMessage } from '../rooms/rooms.ts';

export function handleHosting(
  client: Client,
  team: Team,
  rooms: Rooms,
  feed: RoomFeed,
  alerts: Alerts,
): void {
  // A client need not wait for one answer before it sends the next: its messages keep their order.
  const inOrder = new Serial();

  const closeWindow = async (how: 'closed' | 'dropped'): Promise<null> => {
    if (!client.window) return null;
    alerts.leave(client.window);
    await team.hosting.close(client.window, how);
    client.window = undefined;
    return null;
  };
  const send = async (
    roomId: string,
    typed: TypedMessage,
  ): Promise<{ room: Room; message: MessageEntry }> => {
    const message = await rooms.send(roomId, typed);
    await team.deliver(roomId, client.window);
    return { room: await rooms.describe(roomId), message };
  };

  const create = async (window: Host, params: CheckedParamsOf<typeof createRoom>): Promise<string> => {
    const { members = [], notices = [] } = (await team.projects.syncReady(window)) ?? {};
    return rooms.create({ ...params, teamIds: members.map(({ id }) => id) }, async (roomId) => {
      await team.records.bind(roomId, window.folder, params.idempotencyKey);
      for (const notice of notices) await team.services.activity.notice(roomId, 'info', notice);
    });
  };

  client.onClose(() => {
    inOrder
      .run(() => closeWindow('dropped'))
      .catch((error: unknown) => team.services.log(errorMessage(error)));
  });
  client.handle(closeHost, () => inOrder.run(() => closeWindow('closed')));
  client.handle(openHost, (params) =>
    inOrder.run(async () => {
      const window = await team.hosting.open(params, toolEnvironment(client.environment), client.window);
      client.window = window;
      await alerts.join(window, (alert) => client.notify(hostAlert, alert));
      return { hostId: window.id, folder: window.folder };
    }),
  );

  client.receive(hostAttention, (attention) => client.window && alerts.attend(client.window, attention));

  client.handle(listRooms, async (params) => {
    const folder = params.folder === undefined ? undefined : await realFolder(params.folder);
    return { rooms: (await rooms.list()).filter((room) => folder === undefined || room.folder === folder) };
  });
  client.handle(createRoom, (params) =>
    inOrder.run(async () => {
      checkCanHost(client.window);
      const { window } = client;
      const key = params.idempotencyKey;
      const earlier = key === undefined ? undefined : await team.records.createdWith(key);
      return send(earlier ?? (await create(window, params)), params);
    }),
  );
  client.handle(sendMessage, (params) =>
    inOrder.run(async () => {
      const roomId = await rooms.resolve(params.roomId);
      // A terminal is there to run the room, so it learns that it cannot before anything is stored.
      if (client.window?.kind === 'terminal') await team.checkHostable(roomId, client.window);
      await team.projects.refreshRoom(roomId, client.window);
      return send(roomId, params);
    }),
  );
  client.handle(resumeRoom, (params) =>
    inOrder.run(async () => {
      const roomId = await rooms.resolve(params.roomId);
      await team.projects.refreshRoom(roomId, client.window);
      await team.resume(roomId, client.window);
      return rooms.describe(roomId);
    }),
  );
  client.handle(stopRooms, (params) =>
    inOrder.run(async () => {
      const only = params.roomId === undefined ? undefined : await rooms.resolve(params.roomId);
      const stopped = await team.hosting.stop(
        'You stopped the room.',
        ({ roomId }) => (only ?? roomId) === roomId,
      );
      return { stopped };
    }),
  );
  const roster = new Roster(team);
  for (const [type, act] of [
    [addParticipant, (roomId, agent) => roster.add(roomId, agent)],
    [removeParticipant, (roomId, agent) => roster.remove(roomId, agent)],
    [startSession, (roomId, agent) => roster.start(roomId, agent, client.window)],
    [stopSession, (roomId, agent) => roster.stop(roomId, agent)],
  ] satisfies [typeof startSession, (roomId: string, agent: string) => Promise<void>][]) {
    client.handle(type, (params) =>
      inOrder.run(async () => {
        const roomId = await rooms.resolve(params.roomId);
        if (type !== stopSession) await team.projects.refreshRoom(roomId, client.window);
        await act(roomId, params.agent);
        return rooms.describe(roomId);
      }),
    );
  }
  // Out of order, because a tool that is slow to abort must not hold up the Stop that follows.
  client.handle(interruptSession, async (params) => {
    const roomId = await rooms.resolve(params.roomId);
    await roster.interrupt(roomId, params.agent);
    return rooms.describe(roomId);
  });
  client.handle(waitForRoom, async (params, token) => {
    const roomId = await rooms.resolve(params.roomId);
    const outcome = await whenAtRest({ client, feed, roomId, token }, () =>
      team.outcome(roomId, params.since),
    );
    await feed.catchUp(roomId);
    return outcome;
  });

  client.handle(answerApproval, ({ approvalId, answer }) =>
    team.services.approvals.answer(approvalId, answer, (roomId) => {
      if (client.window && team.hosting.crewOf(roomId)?.host !== client.window) {
        throw new Refusal(
          'not-host',
          `Another window hosts this agent. Answer there, or run "band approve ${approvalId}".`,
        );
      }
    }),
  );
}

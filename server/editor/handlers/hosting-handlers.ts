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
  type Outcome,
  type Room,
} from '../../protocol/index.ts';
import { describeMove } from '../../team/agent-record.ts';
import { toolEnvironment } from '../../team/coding-tools.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import type { Host } from '../../team/crew.ts';
import { checkCanHost, realFolder } from '../../team/hosting.ts';
import { ignoreOutage, isSignInRefused } from '../../team/outage.ts';
import { Roster } from '../../team/roster.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Alerts } from '../alerts.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import { whenAtRest } from '../rooms/rest.ts';
import type { Rooms, TypedMessage } from '../rooms/rooms.ts';

const LOOK_AGAIN_MILLISECONDS = 2000;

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
    const message = await rooms.send(roomId, { ...typed, with: await joinNamesakes(roomId, typed.with) });
    const wokenIds = message.receipts.map(({ agent }) => agent.id);
    await team.deliverOwn(roomId, wokenIds, client.window);
    return { room: await rooms.describe(roomId), message };
  };
  /** Those who are to join are the person's own, even where somebody else's agent of that name is there first. */
  const joinNamesakes = async (roomId: string, names: string[]): Promise<string[]> => {
    if (!team.isShared || names.length === 0) return names;
    const [room, record] = await Promise.all([team.hub.getRoom(roomId), team.records.find(roomId)]);
    const own = await team.projects.agentsIn(record?.folder);
    const foreign = room.participants.filter(({ ownerId }) => ownerId !== team.services.person.id);
    const namesakes = names.flatMap((name) => (findByName(foreign, name) && findByName(own, name)) ?? []);
    for (const { id } of namesakes) await team.hub.addParticipant(roomId, id);
    return names.filter((name) => !findByName(namesakes, name));
  };
  /** Stopping and starting what runs here must work while the hub is away. */
  const resolveEvenOffline = async (start: string): Promise<string> => {
    const wanted = start.trim().toLowerCase();
    const [only, ...more] = (await team.records.ids()).filter((id) => wanted !== '' && id.startsWith(wanted));
    const bound = more.length === 0 ? only : undefined;
    if (bound !== undefined && team.hub.link.state !== 'online') return bound;
    return rooms.resolve(start).catch((error: unknown) => {
      if (bound === undefined) throw error;
      return ignoreOutage(error) ?? bound;
    });
  };
  const describeEvenOffline = async (roomId: string): Promise<Room> => {
    const room = await team.latestRoom(roomId);
    if (room) return rooms.present(room);
    const later =
      team.hub.link.state === 'unauthorized'
        ? 'Your sign-in has expired, and the hub is told after "band login".'
        : 'The hub is offline, and is told when it is back.';
    throw new Refusal('offline', `It is done on this machine. ${later}`);
  };

  const create = async (window: Host, params: CheckedParamsOf<typeof createRoom>): Promise<string> => {
    const { members = [], notices = [] } = (await team.projects.syncReady(window)) ?? {};
    const moves = members.filter(({ moved }) => moved).map(describeMove);
    // When nobody is named, the person's agents on other machines stay out.
    const everyone =
      members.length > 0 || !team.isShared ? members : team.agents.own().filter(({ moved }) => !moved);
    return rooms.create({ ...params, teamIds: everyone.map(({ id }) => id) }, async (roomId) => {
      await team.records.bind(roomId, window.folder, params.idempotencyKey);
      const work = await team.requireWork(roomId);
      if (params.checks) await work.checks.set(params.checks);
      if (params.budget) await work.budget.set(params.budget);
      for (const notice of [...notices, ...moves])
        await team.services.activity.notice(roomId, 'info', notice);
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
    const isShown = (room: Room): boolean =>
      folder === undefined || room.folder === folder || (team.isShared && room.folder === null);
    return { rooms: (await rooms.list()).filter(isShown) };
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
      if (client.window?.kind === 'terminal') {
        await team.checkHostable(roomId, client.window);
        await team.bindIfFree(roomId, client.window);
      }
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
      const only = params.roomId === undefined ? undefined : await resolveEvenOffline(params.roomId);
      const stopped = await team.hosting.stop(
        'You stopped the room.',
        ({ roomId }) => (only ?? roomId) === roomId,
      );
      return { stopped };
    }),
  );
  const roster = new Roster(team);
  for (const [type, act] of [
    [addParticipant, (roomId, agent) => roster.add(roomId, agent, client.window)],
    [removeParticipant, (roomId, agent) => roster.remove(roomId, agent)],
    [startSession, (roomId, agent) => roster.start(roomId, agent, client.window)],
    [stopSession, (roomId, agent) => roster.stop(roomId, agent)],
  ] satisfies [typeof startSession, (roomId: string, agent: string) => Promise<void>][]) {
    client.handle(type, (params) =>
      inOrder.run(async () => {
        const roomId = await resolveEvenOffline(params.roomId);
        if (type !== stopSession) await team.projects.refreshRoom(roomId, client.window);
        await act(roomId, params.agent);
        return describeEvenOffline(roomId);
      }),
    );
  }
  // Out of order, because a tool that is slow to abort must not hold up the Stop that follows.
  client.handle(interruptSession, async (params) => {
    const roomId = await resolveEvenOffline(params.roomId);
    await roster.interrupt(roomId, params.agent);
    return describeEvenOffline(roomId);
  });
  client.handle(waitForRoom, async (params, token) => {
    const roomId = await resolveEvenOffline(params.roomId);
    let retry: NodeJS.Timeout | undefined;
    const look = async (): Promise<Outcome | undefined> => {
      const outcome = await team.outcome(roomId, params.since);
      if (outcome) await feed.catchUp(roomId);
      return outcome;
    };
    const lookAgainLater = (error: unknown): undefined => {
      // A script must not wait for ever for a sign-in, nor cut short a turn that needs none.
      if (isSignInRefused(error) && !team.hosting.crewOf(roomId)?.isBusy) throw error;
      clearTimeout(retry);
      retry = setTimeout(() => feed.refresh(roomId), LOOK_AGAIN_MILLISECONDS);
      return ignoreOutage(error);
    };
    return whenAtRest({ client, feed, roomId, token }, () => look().catch(lookAgainLater)).finally(() =>
      clearTimeout(retry),
    );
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

/** The editor protocol's side of the server: serves each connection that it is handed. */
import type { Socket } from 'node:net';
import type { Accounts } from '../account/accounts.ts';
import type { OpenAccount } from '../account/open-account.ts';
import {
  PROTOCOL_VERSION,
  serverStatus,
  stopServer,
  type Build,
  type ServerStatus,
} from '../protocol/index.ts';
import { realFolder } from '../team/hosting.ts';
import { Alerts } from './alerts.ts';
import type { Client } from './client.ts';
import { SlowClient } from './frames.ts';
import { AccountVisit } from './handlers/account-handlers.ts';
import { serveBudgets } from './handlers/budget-handlers.ts';
import { serveChanges } from './handlers/change-handlers.ts';
import { serveChecks } from './handlers/check-handlers.ts';
import { serveCosts } from './handlers/cost-handlers.ts';
import { handleFiles } from './handlers/file-handlers.ts';
import { handleHosting } from './handlers/hosting-handlers.ts';
import { serveHubChanges } from './handlers/hub-changes.ts';
import { serveMcp } from './handlers/mcp-handlers.ts';
import { servePastSessions } from './handlers/past-session-handlers.ts';
import { serveRoles } from './handlers/role-handlers.ts';
import { handleRooms } from './handlers/room-handlers.ts';
import { serveSpelling } from './handlers/spelling-handlers.ts';
import { serveWorkspaceStatus } from './handlers/status-handlers.ts';
import { serveTeamFiles } from './handlers/team-file-handlers.ts';
import { handleTeam } from './handlers/team-handlers.ts';
import { handleTools } from './handlers/tool-handlers.ts';
import { serveVerification } from './handlers/verification-handlers.ts';
import { handleWatching } from './handlers/watch-handlers.ts';
import { serveLanguage } from './language/language.ts';
import { Peer } from './peer.ts';
import { RoomFeed } from './rooms/feed.ts';
import { Rooms } from './rooms/rooms.ts';

export interface ServerControl {
  build: Build;
  status(): ServerStatus;
  /** Resolves once every session has stopped; the process ends just after. */
  stop(options: { onlyIfIdle: boolean }): Promise<void>;
}

type Serve = (client: Client) => void;

export function createEditorService(accounts: Accounts, server: ServerControl): (socket: Socket) => void {
  const machineFeatures = [serveSpelling, serveWorkspaceStatus].map((feature) =>
    feature(accounts.local.team.services),
  );
  const services = new WeakMap<OpenAccount, Serve>();
  const serviceOf = (account: OpenAccount): Serve => {
    const service = services.get(account) ?? serveAccount(account);
    services.set(account, service);
    return service;
  };
  const serve = (account: OpenAccount, client: Client): void => {
    for (const serveOne of [serviceOf(account), ...machineFeatures]) serveOne(client);
    client.handle(serverStatus, () => server.status());
    client.handle(stopServer, (options) => server.stop(options).then(() => null));
  };

  return (socket) => {
    socket.on('error', (error) => {
      if (error instanceof SlowClient) accounts.local.team.services.log(error.message);
    });
    const peer = new Peer(socket, () => ({
      protocolVersion: PROTOCOL_VERSION,
      build: server.build,
      features: visit.describe().features,
    }));
    const visit: AccountVisit = new AccountVisit(peer, accounts, serve);
    peer.connection.listen();
  };
}

function serveAccount({ team }: OpenAccount): Serve {
  const { hub } = team;
  const { person, activity, approvals, log } = team.services;
  const rooms = new Rooms(hub, person, {
    activity,
    standing: (room) => team.standing(room),
    waitingApprovals: (roomId) => approvals.waiting(roomId),
    runsAgent: (agentId) => team.agents.find(agentId) !== undefined,
    roomIdsIn: async (folder) => team.roomIdsIn(await realFolder(folder)),
    teamIdsOf: async (roomId) =>
      (await team.projects.membersIn((await team.records.find(roomId))?.folder)).map(({ id }) => id),
    stopRoom: (roomId, reason) => team.stopRoom(roomId, reason),
    forgetRoom: (roomId) => team.forgetRoom(roomId),
  });
  const feed = new RoomFeed(rooms, log);
  const alerts = new Alerts(team, feed);
  activity.events.on('event', (roomId, event) => feed.publish(roomId, event));
  team.events.on('changed', (roomId) => feed.refresh(roomId));
  approvals.events.on('changed', ({ roomId }) => void feed.hurry(roomId));

  const features = [
    serveBudgets,
    serveChanges,
    serveChecks,
    serveCosts,
    serveHubChanges,
    serveLanguage,
    serveMcp,
    servePastSessions,
    serveRoles,
    serveTeamFiles,
    serveVerification,
  ].map((feature) => feature({ team, rooms, feed }));

  return (client) => {
    handleRooms(client, rooms, feed);
    handleFiles(client, rooms);
    handleHosting(client, team, rooms, feed, alerts);
    handleTeam(client, team, rooms);
    handleWatching(client, team, feed);
    handleTools(client, team);
    for (const serve of features) serve(client);
  };
}

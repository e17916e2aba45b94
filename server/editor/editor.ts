/** The editor protocol's side of the server: serves each connection that it is handed. */
import type { Socket } from 'node:net';
import type { PersonHub } from '../hub/client/hub.ts';
import {
  PROTOCOL_VERSION,
  serverStatus,
  stopServer,
  type Build,
  type ServerStatus,
} from '../protocol/index.ts';
import { realFolder } from '../team/hosting.ts';
import type { Team } from '../team/team.ts';
import { Alerts } from './alerts.ts';
import { Client } from './client.ts';
import { serveCosts } from './handlers/cost-handlers.ts';
import { handleFiles } from './handlers/file-handlers.ts';
import { handleHosting } from './handlers/hosting-handlers.ts';
import { serveMcp } from './handlers/mcp-handlers.ts';
import { servePastSessions } from './handlers/past-session-handlers.ts';
import { serveRoles } from './handlers/role-handlers.ts';
import { handleRooms } from './handlers/room-handlers.ts';
import { serveSpelling } from './handlers/spelling-handlers.ts';
import { serveWorkspaceStatus } from './handlers/status-handlers.ts';
import { serveTeamFiles } from './handlers/team-file-handlers.ts';
import { handleTeam } from './handlers/team-handlers.ts';
import { handleTools } from './handlers/tool-handlers.ts';
import { serveLanguage } from './language/language.ts';
import { Peer } from './peer.ts';
import { RoomFeed } from './rooms/feed.ts';
import { Rooms } from './rooms/rooms.ts';

export interface ServerControl {
  build: Build;
  hubFeatures: string[];
  status(): ServerStatus;
  /** Resolves once every session has stopped; the process ends just after. */
  stop(options: { onlyIfIdle: boolean }): Promise<void>;
}

export function createEditorService(
  hub: PersonHub,
  team: Team,
  server: ServerControl,
): (socket: Socket) => void {
  const { person, activity, approvals, log } = team.services;
  const rooms = new Rooms(hub, person, {
    activity,
    standing: (room) => team.standing(room),
    waitingApprovals: (roomId) => approvals.waiting(roomId),
    runsAgent: (agentId) => team.agents.find(agentId) !== undefined,
    roomIdsIn: async (folder) => team.records.idsIn(await realFolder(folder)),
    teamIdsOf: async (roomId) =>
      (await team.projects.membersIn((await team.records.find(roomId))?.folder)).map(({ id }) => id),
    stopRoom: (roomId, reason) => team.stopRoom(roomId, reason),
    forgetRoom: (roomId) => team.forgetRoom(roomId),
  });
  const feed = new RoomFeed(rooms, log);
  const alerts = new Alerts(team, feed);
  activity.events.on('event', (roomId, event) => feed.publish(roomId, event));
  team.events.on('changed', (roomId) => feed.refresh(roomId));
  const capabilities = {
    protocolVersion: PROTOCOL_VERSION,
    build: server.build,
    features: ['rooms', 'team', ...server.hubFeatures.filter((feature) => feature === 'files')],
  };

  const features = [
    serveCosts,
    serveLanguage,
    serveMcp,
    servePastSessions,
    serveRoles,
    serveSpelling,
    serveTeamFiles,
    serveWorkspaceStatus,
  ].map((feature) => feature({ team, rooms, feed }));

  return (socket) => {
    const peer = new Peer(socket, () => capabilities);
    const client = new Client(peer, log);
    handleRooms(client, rooms, feed);
    handleFiles(client, rooms);
    handleHosting(client, team, rooms, feed, alerts);
    handleTeam(client, team, rooms, feed);
    handleTools(client, team);
    for (const serve of features) serve(client);
    client.handle(serverStatus, () => server.status());
    client.handle(stopServer, (options) => server.stop(options).then(() => null));
    peer.connection.listen();
  };
}

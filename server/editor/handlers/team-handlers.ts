/** Requests about agents, approval rules and settings, and the notifications of a watching client. */
import {
  addAgent,
  agentsChanged,
  approvalChanged,
  connectAgent,
  editAgent,
  ensureTeam,
  getSettings,
  listAgents,
  listApprovals,
  listRules,
  listUnconnectedAgents,
  removeAgent,
  revokeRule,
  roomChanged,
  roomRemoved,
  serverLog,
  setSetting,
  watchServer,
  type Approval,
  type Room,
} from '../../protocol/index.ts';
import { harnessOrDefault, recordInstalledTools, toolEnvironment } from '../../team/coding-tools.ts';
import { Roster } from '../../team/roster.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import type { Rooms } from '../rooms/rooms.ts';

export function handleTeam(client: Client, team: Team, rooms: Rooms, feed: RoomFeed): void {
  const { agents, rules, services } = team;
  const { approvals, settings } = services;

  client.handle(listAgents, () => ({ agents: agents.list() }));
  client.handle(addAgent, async (fields) =>
    agents.add({ ...fields, harness: await harnessOrDefault(services, fields.harness) }),
  );
  client.handle(editAgent, ({ agent, change }) => agents.edit(agent, change));
  client.handle(removeAgent, ({ agent, ...options }) => new Roster(team).removeEverywhere(agent, options));
  client.handle(connectAgent, async ({ agent, ...fields }) =>
    agents.adopt(agent, { ...fields, harness: await harnessOrDefault(services, fields.harness) }),
  );
  client.handle(listUnconnectedAgents, async () => ({
    agents: (await agents.unconnected()).map(({ id, name, description, role }) => ({
      id,
      name,
      description,
      role,
    })),
  }));
  client.handle(ensureTeam, () => team.ensureAgents(toolEnvironment(client.environment)));

  client.handle(listApprovals, async ({ roomId }) => ({
    approvals: approvals.waiting(roomId === undefined ? undefined : await rooms.resolve(roomId)),
  }));
  client.handle(listRules, async () => ({ rules: await rules.list() }));
  client.handle(revokeRule, ({ ruleId }) => rules.revoke(ruleId));

  client.handle(getSettings, async ({ key }) => {
    await recordInstalledTools(services, toolEnvironment(client.environment));
    return { settings: await settings.list(key) };
  });
  client.handle(setSetting, ({ key, value }) => settings.set(key, value));

  let watching = false;
  client.handle(watchServer, async () => {
    if (!watching) forwardChanges(client, team, feed);
    watching = true;
    await feed.watch();
    return null;
  });
}

function forwardChanges(client: Client, { agents, services, events }: Team, feed: RoomFeed): void {
  const onAgents = (): void => client.notify(agentsChanged, { agents: agents.list() });
  const onApproval = (approval: Approval): void => client.notify(approvalChanged, { approval });
  const onRoom = (room: Room): void => client.notify(roomChanged, { room });
  const onRemoved = (roomId: string): void => client.notify(roomRemoved, { roomId });
  const onLog = (line: string): void => client.notify(serverLog, { line });
  events.setMaxListeners(0).on('log', onLog);
  agents.events.setMaxListeners(0).on('changed', onAgents);
  services.approvals.events.setMaxListeners(0).on('changed', onApproval);
  feed.events.on('changed', onRoom).on('removed', onRemoved);
  client.onClose(() => {
    events.off('log', onLog);
    agents.events.off('changed', onAgents);
    services.approvals.events.off('changed', onApproval);
    feed.events.off('changed', onRoom).off('removed', onRemoved);
  });
}

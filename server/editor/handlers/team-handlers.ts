/** Requests about agents, approval rules and settings, and the notifications of a watching client. */
import {
  addAgent,
  agentsChanged,
  approvalChanged,
  connectAgent,
  editAgent,
  ensureTeam,
  errorMessage,
  getSettings,
  listAgents,
  listApprovals,
  listRules,
  listUnconnectedAgents,
  Refusal,
  removeAgent,
  revokeRule,
  roomChanged,
  roomRemoved,
  serverLog,
  setSetting,
  watchServer,
  type Agent,
  type Approval,
  type Room,
} from '../../protocol/index.ts';
import { harnessOrDefault, recordInstalledTools, toolEnvironment } from '../../team/coding-tools.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import { realFolder } from '../../team/hosting.ts';
import { ignoreOutage } from '../../team/outage.ts';
import type { Place } from '../../team/project/project-teams.ts';
import { Roster } from '../../team/roster.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import type { RoomFeed } from '../rooms/feed.ts';
import type { Rooms } from '../rooms/rooms.ts';

export function handleTeam(client: Client, team: Team, rooms: Rooms, feed: RoomFeed): void {
  const { agents, projects, rules, services } = team;
  const { approvals, settings } = services;

  client.handle(listAgents, async ({ folder }) => {
    const place = await placeOf(client, folder);
    if (team.hub.link.state === 'online') await agents.findMoves().catch(ignoreOutage);
    const problem = place && (await projects.trySync(place));
    return { agents: await projects.agentsIn(place?.folder), ...(problem && { problem }) };
  });
  const named = async (nameOrId: string, place: Place | undefined): Promise<Agent> => {
    if (place) await projects.trySync(place);
    return projects.require(nameOrId, place?.folder);
  };
  client.handle(addAgent, async (fields) =>
    agents.add({ ...fields, harness: await harnessOrDefault(services, fields.harness) }),
  );
  client.handle(editAgent, async ({ agent: name, change, folder }) => {
    const place = await placeOf(client, folder);
    const agent = await named(name, place);
    return place && agent.project ? projects.choose(agent, change, place) : agents.edit(agent.id, change);
  });
  client.handle(removeAgent, async ({ agent: name, keepProfile, folder }) => {
    const agent = await named(name, await placeOf(client, folder));
    if (!agent.project) return new Roster(team).removeEverywhere(agent.id, { keepProfile });
    const own = findByName(agents.own(), agent.name);
    const other = own ? ` To remove your own ${own.name}, give its id, ${own.id}.` : '';
    throw new Refusal(
      'invalid-input',
      `${agent.name} comes from .band/team.yaml. Edit that file to remove it.${other}`,
    );
  });
  client.handle(connectAgent, ({ agent, ...fields }) =>
    agents.adopt(agent, fields, () => harnessOrDefault(services, undefined)),
  );
  client.handle(listUnconnectedAgents, async () => ({
    agents: (await agents.unconnected()).map(({ id, name, description, role }) => ({
      id,
      name,
      description,
      role,
    })),
  }));
  client.handle(ensureTeam, async ({ folder }) => {
    const place = await placeOf(client, folder);
    const synced = place && (await projects.syncReady(place));
    if (synced?.members.length) return { agents: synced.members, created: false };
    const [own, squad] = await Promise.all([
      team.ensureAgents(toolEnvironment(client.environment)),
      place && projects.squadIn(place.folder),
    ]);
    return { ...own, ...(squad && { squad }) };
  });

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

/** Undefined where no team file counts: in an untrusted window, and for a client that names no folder. */
async function placeOf({ window, environment }: Client, folder?: string): Promise<Place | undefined> {
  if (window) return window.trusted ? window : undefined;
  if (folder === undefined) return undefined;
  return { folder: await realFolder(folder), environment: toolEnvironment(environment) };
}

function forwardChanges(client: Client, { agents, projects, services, events }: Team, feed: RoomFeed): void {
  const inOrder = new Serial();
  const tellAgents = async (): Promise<void> =>
    client.notify(agentsChanged, { agents: await projects.agentsIn((await placeOf(client))?.folder) });
  const onAgents = (): void =>
    void inOrder.run(tellAgents).catch((error: unknown) => services.log(errorMessage(error)));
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

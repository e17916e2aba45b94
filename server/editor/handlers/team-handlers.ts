/** Requests about agents, approval rules and settings. */
import {
  addAgent,
  connectAgent,
  editAgent,
  ensureTeam,
  getSettings,
  listAgents,
  listApprovals,
  listRules,
  listUnconnectedAgents,
  Refusal,
  removeAgent,
  revokeRule,
  setSetting,
  type Agent,
} from '../../protocol/index.ts';
import { harnessOrDefault, recordInstalledTools, toolEnvironment } from '../../team/coding-tools.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import { ignoreOutage, refuseIfUnconfirmed } from '../../team/outage.ts';
import type { Place } from '../../team/project/project-teams.ts';
import { Roster } from '../../team/roster.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import { placeOf } from '../place.ts';
import type { Rooms } from '../rooms/rooms.ts';

export function handleTeam(client: Client, team: Team, rooms: Rooms): void {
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
    agents
      .add({ ...fields, harness: await harnessOrDefault(services, fields.harness) })
      .catch(refuseIfUnconfirmed),
  );
  client.handle(editAgent, async ({ agent: name, change, folder }) => {
    const place = await placeOf(client, folder);
    const agent = await named(name, place);
    const saving =
      place && agent.project ? projects.choose(agent, change, place) : agents.edit(agent.id, change);
    return saving.catch(refuseIfUnconfirmed);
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
    agents.adopt(agent, fields, () => harnessOrDefault(services, undefined)).catch(refuseIfUnconfirmed),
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
}

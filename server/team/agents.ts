/** The person's agents: each one's launch record here, its profile on the hub, and its connection to the hub. */
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { checkExtraArguments } from '../harness/extra-arguments/check.ts';
import { connectAgent } from '../hub/client/connect.ts';
import type { AgentHub, AgentProfile, PersonHub } from '../hub/client/hub.ts';
import type { HubAgent, Member } from '../hub/client/model.ts';
import {
  defaultPermission,
  Refusal,
  type addAgent,
  type Agent,
  type CheckedParamsOf,
} from '../protocol/index.ts';
import { describeAgent } from '../roles/description.ts';
import { checkSourceToSave } from '../roles/role-source.ts';
import { memberKey } from '../roles/team-file/member-key.ts';
import { requireByName } from './conversation/addressing.ts';
import { findByName } from './conversation/mentions.ts';
import { Serial } from './serial.ts';
import type { AgentRow, TeamDatabase } from './store/database.ts';

type AgentFields = CheckedParamsOf<typeof addAgent> & Pick<Agent, 'harness'>;

export class Agents {
  readonly events = new EventEmitter<{ changed: []; wake: [agentId: string, roomId: string] }>();
  private readonly records = new Map<string, Agent>();
  private readonly connections = new Map<string, Promise<AgentHub>>();
  private readonly changes = new Serial();

  constructor(
    private readonly parts: { database: TeamDatabase; hub: PersonHub; hubUrl: string; person: Member },
  ) {}

  async load(): Promise<void> {
    const rows = await this.parts.database.selectFrom('agents').selectAll().orderBy('position').execute();
    for (const { position: _, ...row } of rows) this.records.set(row.id, agentOf(row));
  }

  /** Every agent that this machine runs, with the members of all projects. */
  list(): Agent[] {
    return [...this.records.values()];
  }

  own(): Agent[] {
    return this.list().filter(({ project }) => project === null);
  }

  findMember(project: string, name: string): Agent | undefined {
    return this.list().find((one) => one.project === project && memberKey(one.name) === memberKey(name));
  }

  find(id: string): Agent | undefined {
    return this.records.get(id);
  }

  /** A name stands for one of the person's own. */
  require(nameOrId: string): Agent {
    return this.find(nameOrId) ?? requireByName(this.own(), nameOrId);
  }

  add(fields: AgentFields): Promise<Agent> {
    return this.changes.run(async () => {
      const { hub } = this.parts;
      await checkSourceToSave(fields);
      const draft = this.draft(fields);
      // An unconnected profile of that name, as a crash between the two stores leaves one, is taken over.
      const unconnected = findByName(await this.unconnected(), draft.name);
      const { id } = unconnected
        ? await hub.updateAgent(unconnected.id, profileOf(draft))
        : (await hub.registerAgent(profileOf(draft))).agent;
      return this.insert({ id, ...draft });
    });
  }

  /** Makes or updates a project's member, and says whether anything changed. The caller announces that. */
  putMember(draft: Omit<Agent, 'id'> & { project: string }, teamKey: string): Promise<boolean> {
    return this.changes.run(async () => {
      const { hub, database } = this.parts;
      const before = this.findMember(draft.project, draft.name);
      if (before && isDeepStrictEqual(before, { ...draft, id: before.id })) return false;
      const isLeftByCrash = (one: HubAgent): boolean =>
        one.teamKey === teamKey && memberKey(one.name) === memberKey(draft.name);
      const profile = before ?? (await hub.listAgents()).find(isLeftByCrash);
      const { id } = profile
        ? await hub.updateAgent(profile.id, profileOf(draft))
        : (await hub.registerAgent(profileOf(draft), teamKey)).agent;
      const row = rowOf({ id, ...draft });
      await database
        .insertInto('agents')
        .values(row)
        .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
        .execute();
      this.records.set(id, { id, ...draft });
      return true;
    });
  }

  async unconnected(): Promise<HubAgent[]> {
    return (await this.parts.hub.listAgents()).filter(({ id, teamKey }) => !teamKey && !this.records.has(id));
  }

  adopt(nameOrId: string, fields: Omit<AgentFields, 'name'>): Promise<Agent> {
    return this.changes.run(async () => {
      const candidates = await this.unconnected();
      if (candidates.length === 0)
        throw new Refusal(
          'not-found',
          'Every agent on the hub already runs on this machine. Add a new one instead.',
        );
      const { id, name, role } =
        candidates.find((one) => one.id === nameOrId) ?? requireByName(candidates, nameOrId);
      await checkSourceToSave(fields);
      const draft = this.draft({ ...fields, name, role: fields.role ?? role ?? undefined });
      await this.parts.hub.updateAgent(id, profileOf(draft));
      return this.insert({ id, ...draft });
    });
  }

  edit(nameOrId: string, change: Partial<AgentFields>): Promise<Agent> {
    return this.changes.run(async () => {
      const before = this.require(nameOrId);
      const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
      const agent: Agent = { ...before, ...impliedBy(change, before), ...given };
      this.check(agent, agent.id);
      await checkSourceToSave(change);
      await this.parts.hub.updateAgent(agent.id, profileOf(agent));
      await this.parts.database.updateTable('agents').set(rowOf(agent)).where('id', '=', agent.id).execute();
      return this.keep(agent);
    });
  }

  /** `endSessions` runs once no new session can start, and while the agent can still reach the hub. */
  remove(
    nameOrId: string,
    { keepProfile }: { keepProfile: boolean },
    endSessions: (agent: Agent) => Promise<void>,
  ): Promise<Agent> {
    return this.changes.run(async () => {
      const agent = this.require(nameOrId);
      await this.parts.database.deleteFrom('agents').where('id', '=', agent.id).execute();
      this.records.delete(agent.id);
      await endSessions(agent);
      await this.disconnect(agent.id);
      if (!keepProfile) await this.parts.hub.deleteAgent(agent.id);
      this.events.emit('changed');
      return agent;
    });
  }

  /** The key is issued anew at first use and kept only in memory, so no file holds one for an agent to read. */
  connect(agentId: string): Promise<AgentHub> {
    let connection = this.connections.get(agentId);
    if (!connection) {
      connection = this.parts.hub.issueAgentKey(agentId).then(async (key) => {
        const hub = connectAgent(this.parts.hubUrl, key);
        await hub.watch((roomId) => this.events.emit('wake', agentId, roomId));
        return hub;
      });
      connection.catch(() => this.connections.delete(agentId));
      this.connections.set(agentId, connection);
    }
    return connection;
  }

  async close(): Promise<void> {
    await Promise.all([...this.connections.keys()].map((id) => this.disconnect(id)));
  }

  private async disconnect(agentId: string): Promise<void> {
    const hub = await this.connections.get(agentId)?.catch(() => undefined);
    this.connections.delete(agentId);
    hub?.close();
  }

  private draft(fields: AgentFields): Omit<Agent, 'id'> {
    const role = fields.role ?? (hasRoleSource(fields) ? 'custom' : 'engineer');
    const {
      name,
      harness,
      model = null,
      effort = null,
      prompt = null,
      promptFile = null,
      skillsFolder = null,
    } = fields;
    const draft = {
      name,
      harness,
      role,
      model,
      effort,
      permission: fields.permission ?? defaultPermission(role),
      prompt,
      promptFile,
      skillsFolder,
      project: null,
      arguments: fields.arguments ?? [],
    };
    this.check(draft);
    return draft;
  }

  private async insert(agent: Agent): Promise<Agent> {
    await this.parts.database.insertInto('agents').values(rowOf(agent)).execute();
    return this.keep(agent);
  }

  private check({ name, harness, arguments: words }: Omit<Agent, 'id'>, ownId?: string): void {
    checkExtraArguments(harness, words);
    const holder = findByName<{ id: string; name: string }>([this.parts.person, ...this.own()], name);
    if (!holder || holder.id === ownId) return;
    const who = holder.id === this.parts.person.id ? 'what agents call you' : 'the name of another agent';
    throw new Refusal('name-taken', `${holder.name} is ${who}. Choose another name.`);
  }

  private keep(agent: Agent): Agent {
    this.records.set(agent.id, agent);
    this.events.emit('changed');
    return agent;
  }
}

/** One tool's model and arguments mean nothing to another, and a permission that nobody chose follows the role. */
function impliedBy(change: Partial<AgentFields>, before: Agent): Partial<Agent> {
  const { harness, role } = change;
  return {
    ...(hasRoleSource(change) && { prompt: null, promptFile: null, skillsFolder: null }),
    ...(harness && harness !== before.harness && { model: null, effort: null, arguments: [] }),
    ...(role &&
      before.permission === defaultPermission(before.role) && { permission: defaultPermission(role) }),
  };
}

function hasRoleSource({ prompt, promptFile, skillsFolder }: Partial<AgentFields>): boolean {
  return Boolean(prompt ?? promptFile ?? skillsFolder);
}

function rowOf({ promptFile, skillsFolder, ...agent }: Agent): AgentRow {
  return {
    ...agent,
    arguments: JSON.stringify(agent.arguments),
    prompt_file: promptFile,
    skills_folder: skillsFolder,
  };
}

function agentOf({ prompt_file, skills_folder, ...row }: AgentRow): Agent {
  return {
    ...row,
    arguments: JSON.parse(row.arguments) as string[],
    promptFile: prompt_file,
    skillsFolder: skills_folder,
  };
}

function profileOf(agent: Omit<Agent, 'id'>): AgentProfile {
  return { name: agent.name, role: agent.role, description: describeAgent(agent) };
}

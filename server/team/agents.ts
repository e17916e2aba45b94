/** The person's agents: each one's launch record here, its profile on the hub, and which machine has it. */
import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { checkExtraArguments } from '../harness/extra-arguments/check.ts';
import type { HubAgent, Member } from '../hub/client/model.ts';
import { errorMessage, Refusal, type Agent, type Harness } from '../protocol/index.ts';
import { checkSourceToSave } from '../roles/role-source.ts';
import { memberKey } from '../roles/team-file/member-key.ts';
import { AgentConnections, type ConnectionParts, type ControlHint, type Loss } from './agent-connections.ts';
import {
  agentOf,
  describeMove,
  draftOf,
  edited,
  profileOf,
  rowOf,
  type AgentFields,
} from './agent-record.ts';
import { requireByName } from './conversation/addressing.ts';
import { findByName } from './conversation/mentions.ts';
import { Serial } from './serial.ts';
import type { TeamDatabase } from './store/database.ts';

export class Agents {
  readonly events = new EventEmitter<{
    changed: [];
    wake: [agentId: string, roomId: string];
    control: [agentId: string, hint: ControlHint];
    moved: [agent: Agent];
    connected: [agent: Agent];
  }>();
  readonly connections: AgentConnections;
  private readonly records = new Map<string, Agent>();
  private readonly changes = new Serial();

  constructor(
    private readonly parts: ConnectionParts & {
      database: TeamDatabase;
      person: Member;
      log: (line: string) => void;
    },
  ) {
    this.connections = new AgentConnections(parts, {
      wake: (agentId, roomId) => this.events.emit('wake', agentId, roomId),
      control: (agentId, hint) => this.events.emit('control', agentId, hint),
      lost: (agentId, cause) => this.noteMoved(agentId, cause),
    });
  }

  async load(): Promise<void> {
    const rows = await this.parts.database.selectFrom('agents').selectAll().orderBy('position').execute();
    for (const { position: _, ...row } of rows) this.records.set(row.id, agentOf(row));
  }

  /** Every agent that this machine runs, with the members of all projects. */
  list(): Agent[] {
    return [...this.records.values()].filter(({ moved }) => !moved);
  }

  /** With those that have moved. */
  own(): Agent[] {
    return [...this.records.values()].filter(({ project }) => project === null);
  }

  findMember(project: string, name: string): Agent | undefined {
    return [...this.records.values()].find(
      (one) => one.project === project && memberKey(one.name) === memberKey(name),
    );
  }

  /** Undefined for an agent that does not run on this machine. */
  find(id: string): Agent | undefined {
    const agent = this.records.get(id);
    return agent?.moved ? undefined : agent;
  }

  /** A name stands for one of the person's own. */
  require(nameOrId: string): Agent {
    return this.records.get(nameOrId) ?? requireByName(this.own(), nameOrId);
  }

  add(fields: AgentFields): Promise<Agent> {
    return this.changes.run(async () => {
      await checkSourceToSave(fields);
      const draft = this.check(draftOf(fields));
      // A profile of that name is taken over only if no other machine can have it, as after a crash between the stores.
      const profile = findByName(await this.withoutRecord(), draft.name);
      if (profile && !(await this.connections.hasKey(profile.id))) {
        throw new Refusal(
          'name-taken',
          `You have an agent named ${profile.name} on the hub, which another machine may be running. ` +
            `Choose another name, or move it here with: band agent connect ${profile.name}`,
        );
      }
      const { id } = profile ? await this.describe({ id: profile.id, ...draft }) : await this.register(draft);
      return this.announce(await this.save({ id, ...draft }));
    });
  }

  /** Makes or updates a project's member, and says whether anything changed. The caller announces that. */
  putMember(draft: Omit<Agent, 'id'> & { project: string }, teamKey: string): Promise<boolean> {
    return this.changes.run(async () => {
      const before = this.findMember(draft.project, draft.name);
      if (before && isDeepStrictEqual(before, { ...before, ...draft })) return false;
      const isLeftByCrash = (one: HubAgent): boolean =>
        one.teamKey === teamKey && memberKey(one.name) === memberKey(draft.name);
      const profile = before ?? (await this.parts.hub.listAgents()).find(isLeftByCrash);
      const { id } = profile ?? (await this.register(draft, teamKey));
      const isHere = !before?.moved && (await this.connections.hasKey(id));
      if (profile && isHere) await this.describe({ id, ...draft });
      await this.save({ id, ...draft, ...(!isHere && { moved: true }) });
      return true;
    });
  }

  /** The agents that Connect can bring here. */
  async unconnected(): Promise<HubAgent[]> {
    await this.findMoves();
    return (await this.parts.hub.listAgents()).filter(
      ({ id, teamKey }) => this.records.get(id)?.moved ?? (!teamKey && !this.records.has(id)),
    );
  }

  /** Connect. An agent that comes back keeps its launch record, but for the given fields. */
  adopt(
    nameOrId: string,
    fields: Partial<Omit<AgentFields, 'name'>>,
    defaultHarness: () => Promise<Harness>,
  ): Promise<Agent> {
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
      const before = this.records.get(id);
      const harness = fields.harness ?? before?.harness ?? (await defaultHarness());
      const { moved: _, ...agent }: Agent = before
        ? edited(before, { ...fields, name })
        : { id, ...draftOf({ ...fields, name, harness, role: fields.role ?? role ?? undefined }) };
      if (agent.project === null) this.check(agent, id);
      await this.describe(agent);
      await this.connections.replaceKey(id);
      this.events.emit('connected', this.announce(await this.save(agent)));
      return agent;
    });
  }

  edit(nameOrId: string, change: Partial<AgentFields>): Promise<Agent> {
    return this.changes.run(async () => {
      const before = this.require(nameOrId);
      if (await this.hasMoved(before.id)) throw new Refusal('not-allowed', describeMove(before));
      const agent = this.check(edited(before, change), before.id);
      await checkSourceToSave(change);
      await this.describe(agent);
      // It may have moved meanwhile.
      return this.announce(await this.save({ ...this.records.get(agent.id), ...agent }));
    });
  }

  /**
   * `endSessions` runs once no new session can start, and while the agent can still reach the hub.
   * An agent that another machine has stays on the hub, and the answer marks it as moved.
   */
  remove(
    nameOrId: string,
    { keepProfile }: { keepProfile: boolean },
    endSessions: (agent: Agent, options: { keepProfile: boolean }) => Promise<void>,
  ): Promise<Agent> {
    return this.changes.run(async () => {
      const agent = this.require(nameOrId);
      const moved =
        agent.moved ?? (!keepProfile && (await this.connections.whereabouts(agent.id)) !== 'here');
      await this.parts.database.deleteFrom('agents').where('id', '=', agent.id).execute();
      this.records.delete(agent.id);
      await endSessions(agent, { keepProfile: keepProfile || moved });
      this.connections.disconnect(agent.id);
      await this.connections.keepKey(agent.id, undefined);
      if (!keepProfile && !moved) await this.parts.hub.deleteAgent(agent.id);
      return this.announce(moved ? { ...agent, moved } : agent);
    });
  }

  /** Learns of moves that were made while this machine had no socket for the agent. */
  async findMoves(): Promise<void> {
    const unwatched = this.list().filter(({ id }) => !this.connections.isWatching(id));
    await Promise.all(unwatched.map(({ id }) => this.hasMoved(id)));
  }

  /**
   * A hub on the wrong database refuses every key. So a refused key is kept until the hub knows the agent again,
   * and if it works then, the agent never moved.
   */
  reviewRefusedKeys(): Promise<void> {
    return this.changes.run(async () => {
      const doubtful: Agent[] = [];
      for (const agent of this.records.values())
        if (agent.moved && (await this.connections.hasKey(agent.id))) doubtful.push(agent);
      const known = doubtful.length > 0 ? await this.parts.hub.listAgents() : [];
      for (const { moved: _, ...agent } of doubtful.filter(({ id }) => known.some((one) => one.id === id))) {
        if ((await this.connections.whereabouts(agent.id)) === 'here')
          this.events.emit('connected', this.announce(await this.save(agent)));
        else await this.connections.keepKey(agent.id, undefined);
      }
    });
  }

  /** Takes effect at once. While another machine has the agent, nothing but Connect opens a socket for it here. */
  private noteMoved(agentId: string, cause: Loss): void {
    const before = this.find(agentId);
    if (!before || !this.parts.shared) return;
    const agent = { ...before, moved: true };
    this.records.set(agentId, agent);
    this.connections.disconnect(agentId);
    this.events.emit('moved', this.announce(agent));
    const remember = async (): Promise<void> => {
      const latest = this.records.get(agentId);
      if (!latest?.moved) return;
      if (cause === 'superseded') await this.connections.keepKey(agentId, undefined);
      await this.save(latest);
    };
    this.changes.run(remember).catch((error: unknown) => this.parts.log(errorMessage(error)));
  }

  private async hasMoved(agentId: string): Promise<boolean> {
    if (this.find(agentId) && (await this.connections.whereabouts(agentId)) === 'moved')
      this.noteMoved(agentId, 'key-refused');
    return this.find(agentId) === undefined;
  }

  private async withoutRecord(): Promise<HubAgent[]> {
    return (await this.parts.hub.listAgents()).filter(({ id, teamKey }) => !teamKey && !this.records.has(id));
  }

  private async register(draft: Omit<Agent, 'id'>, teamKey?: string): Promise<HubAgent> {
    const { agent, apiKey } = await this.parts.hub.registerAgent(profileOf(draft), teamKey);
    await this.connections.keepKey(agent.id, apiKey);
    return agent;
  }

  private describe(agent: Agent): Promise<HubAgent> {
    return this.parts.hub.updateAgent(agent.id, profileOf(agent));
  }

  private async save(agent: Agent): Promise<Agent> {
    const row = rowOf(agent);
    await this.parts.database
      .insertInto('agents')
      .values(row)
      .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
      .execute();
    this.records.set(agent.id, agent);
    return agent;
  }

  private check<Draft extends Omit<Agent, 'id'>>(draft: Draft, ownId?: string): Draft {
    const { person } = this.parts;
    checkExtraArguments(draft.harness, draft.arguments);
    const holder = findByName<Pick<Agent, 'id' | 'name' | 'moved'>>([person, ...this.own()], draft.name);
    if (!holder || holder.id === ownId) return draft;
    if (holder.moved) throw new Refusal('name-taken', describeMove(holder));
    const who = holder.id === person.id ? 'what agents call you' : 'the name of another agent';
    throw new Refusal('name-taken', `${holder.name} is ${who}. Choose another name.`);
  }

  private announce(agent: Agent): Agent {
    this.events.emit('changed');
    return agent;
  }
}

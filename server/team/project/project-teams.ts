/** Keeps each project's members in step with its team file, and says which agents a folder has. */
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '../../harness/coding-agent.ts';
import { checkExtraArguments } from '../../harness/extra-arguments/check.ts';
import { defaultPermission, Refusal, type Agent, type ProjectTeam } from '../../protocol/index.ts';
import { locateTeamFile, type TeamFileLocation } from '../../roles/team-file/locate.ts';
import { memberKey } from '../../roles/team-file/member-key.ts';
import type { LoadedTeam } from '../../roles/team-file/read.ts';
import type { TeamMember } from '../../roles/team-file/shape.ts';
import type { Agents } from '../agents.ts';
import { requireByName } from '../conversation/addressing.ts';
import type { Host } from '../crew.ts';
import { Serial } from '../serial.ts';
import type { Services } from '../services.ts';
import { changedFields, choicesAfter, memberAgent, type Choices } from './choices.ts';
import { keepOrPlace, type Recheck } from './kept-placement.ts';
import { MemberRecords, type MemberRecord } from './member-records.ts';
import { lowerOf, unconfirmedIn } from './raised-permissions.ts';
import { ToolSurvey } from './tool-survey.ts';

/** Where a request comes from. `folder` is a real path. */
export interface Place {
  folder: string;
  environment: Environment;
}

export interface SyncedTeam {
  /** None where the file holds only commands. */
  members: Agent[];
  notices: string[];
  /** False while a member has no coding tool to run on. */
  ready: boolean;
}

interface Planned {
  member: TeamMember;
  record: MemberRecord;
}

export const NO_TOOL = 'No coding tool is installed and signed in. `band doctor` says what each one lacks.';

export class ProjectTeams {
  readonly survey: ToolSurvey;
  private readonly changes = new Serial();

  constructor(
    private readonly services: Services,
    private readonly agents: Agents,
  ) {
    this.survey = new ToolSurvey(services);
  }

  /** Undefined with no team file. A broken one is refused, and changes nothing. */
  async sync(place: Place, recheck?: Recheck): Promise<SyncedTeam | undefined> {
    const location = await locateTeamFile(place.folder);
    if (!location) return undefined;
    return this.changes.run(async () => {
      const team = await read(location);
      const plan = await this.plan(team, place.environment, recheck);
      await this.save(team, plan);
      const members = await this.membersIn(place.folder);
      return { members, notices: noticesOf(team, plan), ready: plan.every(hasTool) };
    });
  }

  /** For a new room, which also needs a coding tool. */
  async syncReady(place: Place): Promise<SyncedTeam | undefined> {
    const synced = await this.sync(place);
    if (synced?.ready === false) throw new Refusal('tool-unavailable', NO_TOOL);
    return synced;
  }

  /** For what must go on whatever state the file is in. Answers with what is wrong, if anything. */
  async trySync(place: Place, recheck?: Recheck): Promise<string | undefined> {
    try {
      await this.sync(place, recheck);
      return undefined;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  }

  /** Before a room's agents are named or started. Only a trusted window on the room's folder has a say. */
  async refreshRoom(roomId: string, host: Host | undefined): Promise<void> {
    if (host?.trusted && host.folder === (await this.services.records.find(roomId))?.folder)
      await this.trySync(host, 'file');
  }

  /** As of the last sync, in the file's order, and with each permission as far as it is confirmed. */
  async membersIn(folder: string | undefined): Promise<Agent[]> {
    const location = folder === undefined ? undefined : await locateTeamFile(folder);
    if (folder === undefined || !location) return [];
    const team = await read(location).catch(() => undefined);
    const unconfirmed = team && (await unconfirmedIn(folder, team, this.services.confirmations));
    const records = [...(await this.recordsOf(location).all())];
    return records
      .sort(([, first], [, second]) => (first.position ?? 0) - (second.position ?? 0))
      .flatMap(([key, { position, choices }]) => {
        const agent = position === null ? undefined : this.agents.findMember(location.project, key);
        if (!agent) return [];
        const waits = unconfirmed?.some(({ name }) => memberKey(name) === key) ?? true;
        if (!waits || choices.permission) return agent;
        return { ...agent, permission: lowerOf(agent.permission, defaultPermission(agent.role)) };
      });
  }

  /** The members, then the person's own agents. */
  async agentsIn(folder: string | undefined): Promise<Agent[]> {
    return [...(await this.membersIn(folder)), ...this.agents.own()];
  }

  /** A member goes before one of the person's own of the same name. */
  async require(nameOrId: string, folder: string | undefined): Promise<Agent> {
    const agents = await this.agentsIn(folder);
    return agents.find(({ id }) => id === nameOrId) ?? requireByName(agents, nameOrId);
  }

  /** The team file as it maps onto this machine. It saves nothing. Undefined where no file lists a member. */
  async describe({ folder, environment }: Place): Promise<ProjectTeam | undefined> {
    const location = await locateTeamFile(folder);
    if (!location) return undefined;
    const team = await read(location);
    if (team.members.length === 0) return undefined;
    const plan = await this.changes.run(() => this.plan(team, environment));
    const unconfirmed = await unconfirmedIn(folder, team, this.services.confirmations);
    const waiting = plan.filter(
      ({ member, record }) => unconfirmed.includes(member) && !record.choices.permission,
    );
    const members = plan.map((planned) => {
      const { member, record } = planned;
      const agent = memberAgent(member, team.project, record.placement, record.choices);
      return {
        name: member.name,
        role: member.role,
        harness: hasTool(planned) ? agent.harness : null,
        model: agent.model,
        effort: agent.effort,
        permission: waiting.includes(planned) ? defaultPermission(member.role) : agent.permission,
        charter: member.charter ?? null,
        changedHere: changedFields(record.choices, agent.harness),
      };
    });
    const questions = waiting.map(
      ({ member }) =>
        `${member.name} gets permission ${member.permission} once you confirm it, when it starts.`,
    );
    const notices = [...noticesOf(team, plan), ...questions];
    const path = join(team.project, team.file);
    return { source: 'team-file', path, label: team.file, members, skipped: [], notices };
  }

  /** The folder of the project's Squad. One that cannot be read is no reason to hold up a run. */
  async squadIn(folder: string): Promise<string | undefined> {
    const { readSquad } = await import('../../roles/squad/squad.ts');
    return (await readSquad(folder).catch(() => undefined))?.folder;
  }

  /** Changes how a member runs on this machine. With no `change`, it follows the file again. */
  choose(shown: Agent, change: Partial<Agent> | undefined, place: Place): Promise<Agent> {
    return this.changes.run(async () => {
      const location = await locateTeamFile(place.folder);
      const team = location?.project === shown.project ? await read(location) : undefined;
      const plan = team ? await this.plan(team, place.environment) : [];
      const planned = plan.find(({ member }) => memberKey(member.name) === memberKey(shown.name));
      if (!team || !planned)
        throw new Refusal('not-found', `${shown.name} is not in this folder's team file.`);
      const { member, record } = planned;
      const plain = memberAgent(member, team.project, record.placement, {});
      const unconfirmed = (await unconfirmedIn(place.folder, team, this.services.confirmations)).includes(
        member,
      );
      const edit = { shown, plain, unconfirmed, file: team.file };
      const choices: Choices = change ? choicesAfter(change, record.choices, edit) : {};
      if (choices.tuning?.arguments) checkExtraArguments(choices.tuning.harness, choices.tuning.arguments);
      planned.record = { ...record, choices };
      await this.save(team, plan);
      // What is shown can change while the agent's record stays the same.
      this.agents.events.emit('changed');
      return this.require(shown.id, place.folder);
    });
  }

  private async plan(
    team: LoadedTeam,
    environment: Environment,
    recheck: Recheck = 'file-and-tools',
  ): Promise<Planned[]> {
    if (team.members.length === 0) return [];
    const [records, tools] = await Promise.all([
      this.recordsOf(team).all(),
      this.survey.toolsIn(environment),
    ]);
    return Promise.all(
      team.members.map(async (member, position) => {
        const known = records.get(memberKey(member.name));
        const placement = await keepOrPlace(member, known?.placement, tools, recheck);
        return { member, record: { position, placement, choices: known?.choices ?? {} } };
      }),
    );
  }

  private async save(team: LoadedTeam, plan: Planned[]): Promise<void> {
    const records = this.recordsOf(team);
    const [before, teamKey] = [await records.all(), await records.teamKey()];
    let changed = false;
    for (const { member, record } of plan) {
      const agent = memberAgent(member, team.project, record.placement, record.choices);
      if (await this.agents.putMember(agent, teamKey)) changed = true;
      const known = before.get(memberKey(member.name));
      before.delete(memberKey(member.name));
      if (known?.position !== record.position) changed = true;
      if (!isDeepStrictEqual(known, record)) await records.save(member.name, record);
    }
    for (const [key, record] of before) {
      if (record.position === null) continue;
      await records.save(key, { ...record, position: null });
      changed = true;
    }
    if (changed) this.agents.events.emit('changed');
  }

  private recordsOf({ project }: Pick<TeamFileLocation, 'project'>): MemberRecords {
    return new MemberRecords(this.services.database, project);
  }
}

/** The YAML parser loads only for a project that has a team file. */
async function read(location: TeamFileLocation): Promise<LoadedTeam> {
  return (await import('../../roles/team-file/read.ts')).readTeamFile(location);
}

function hasTool({ record }: Planned): boolean {
  return (record.choices.harness ?? record.placement.harness) !== null;
}

function noticesOf(team: LoadedTeam, plan: Planned[]): string[] {
  const secondChoices = plan.flatMap(({ member, record: { placement, choices } }) => {
    const isSettled = choices.harness !== undefined || choices.tuning?.model !== undefined;
    return placement.notice && !isSettled ? `${member.name} ${placement.notice}` : [];
  });
  return [...team.warnings, ...secondChoices, ...(plan.every(hasTool) ? [] : [NO_TOOL])];
}

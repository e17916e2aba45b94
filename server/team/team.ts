/** The team's front door: puts its parts together, and says how each room stands on this machine. */
import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '../harness/coding-agent.ts';
import type { PersonHub } from '../hub/client/hub.ts';
import type { HubRoom } from '../hub/client/model.ts';
import {
  errorMessage,
  Refusal,
  type Agent,
  type Approval,
  type Outcome,
  type Room,
} from '../protocol/index.ts';
import { Agents } from './agents.ts';
import { Approvals } from './approvals/approvals.ts';
import { ProjectFiles } from './approvals/project-files.ts';
import { FolderRules } from './approvals/rules.ts';
import { firstTeam } from './coding-tools.ts';
import { freeName } from './conversation/mentions.ts';
import { Crew, type Host } from './crew.ts';
import { checkCanHost, Hosting, SERVER_STOPPED, WINDOW_CLOSED } from './hosting.ts';
import { askToCarryOn, describeSilence } from './loose-ends.ts';
import { ProjectTeams } from './project/project-teams.ts';
import { RoomFiles } from './room-files.ts';
import { outcomeOf, sessionOf, stateOf, type LocalAgent } from './room-status.ts';
import { Serial } from './serial.ts';
import type { Services } from './services.ts';
import { ActivityLog } from './store/activity-log.ts';
import { Confirmations } from './store/confirmations.ts';
import { RoomRecords } from './store/room-records.ts';
import { haltsIn } from './store/session-records.ts';
import { TurnCosts } from './store/turn-costs.ts';

type OwnServices = 'activity' | 'approvals' | 'confirmations' | 'costs' | 'records';

export type TeamOptions = Omit<Services, OwnServices> & {
  hub: PersonHub;
  hubUrl: string;
  /** Absent for the embedded hub. */
  shared?: { accountKey: string };
  /** What the hub offers, as last seen. */
  hubFeatures: string[];
};

export type LocalStanding = Pick<Room, 'folder' | 'hostId' | 'participants' | 'state' | 'detail' | 'cost'>;

export class Team {
  /** `changed` fires for whatever may alter a room's standing, short of what the hub itself announces. */
  readonly events = new EventEmitter<{ changed: [roomId: string]; log: [line: string] }>();
  readonly services: Services;
  readonly agents: Agents;
  readonly projects: ProjectTeams;
  readonly hosting: Hosting;
  readonly rules: FolderRules;
  readonly records: RoomRecords;
  readonly hub: PersonHub;
  readonly isShared: boolean;
  private readonly teamMaking = new Serial();

  private constructor(options: TeamOptions) {
    const { database, settings } = options;
    const log = (line: string): void => {
      const plain = stripVTControlCharacters(line);
      options.log(plain);
      this.events.emit('log', plain);
    };
    const activity = new ActivityLog(database);
    const confirmations = new Confirmations(database);
    this.hub = options.hub;
    this.isShared = options.shared !== undefined;
    this.rules = new FolderRules(database);
    this.records = new RoomRecords(database);
    this.agents = new Agents(options);
    const approvals = new Approvals({
      activity,
      rules: this.rules,
      projectFiles: new ProjectFiles(confirmations),
      policyOf: (roomId) => this.hosting.crewOf(roomId)?.host.approve ?? 'ask',
      log,
    });
    this.services = {
      ...options,
      log,
      activity,
      approvals,
      confirmations,
      records: this.records,
      costs: new TurnCosts(database, options.paths.home),
    };
    this.projects = new ProjectTeams(this.services, this.agents);
    this.hosting = new Hosting({
      settings,
      makeCrew: (roomId, host) => this.makeCrew(roomId, host),
      hostChanged: (roomId) => {
        this.events.emit('changed', roomId);
        return approvals.reconsider();
      },
      log,
    });
    approvals.events.on('changed', (approval) => {
      this.events.emit('changed', approval.roomId);
      this.noteIfMissed(approval).catch((error: unknown) => log(errorMessage(error)));
    });
    this.agents.events.on('wake', (agentId, roomId) => {
      const waking = this.hosting.crewOf(roomId)?.wake(agentId);
      waking?.catch((error: unknown) => log(`Could not wake an agent: ${errorMessage(error)}`));
    });
  }

  /** First ends whatever a killed server left open in the store. Needs no answer from the hub. */
  static async start(options: TeamOptions): Promise<Team> {
    const team = new Team(options);
    const { activity, costs } = team.services;
    const [missed] = await Promise.all([activity.recover(), costs.abandon(), team.agents.load()]);
    for (const { roomId, agent } of missed) await team.records.noteMissedApproval(roomId, agent.name);
    return team;
  }

  get sessionCount(): number {
    const sessions = this.hosting.allCrews().flatMap((crew) => [...crew.sessions.values()]);
    return sessions.filter(({ state, isBusy }) => isBusy || state !== 'stopped').length;
  }

  ensureAgents(environment: Environment): Promise<{ agents: Agent[]; created: boolean }> {
    return this.teamMaking.run(async () => {
      await this.agents.findMoves();
      const here = (): Agent[] => this.agents.own().filter(({ moved }) => !moved);
      const created = here().length === 0;
      if (created) {
        // On a shared hub, the usual names may belong to the person's other machine.
        const taken = this.isShared ? [...this.agents.own(), ...(await this.hub.listAgents())] : [];
        const own = taken.filter((agent) => !('teamKey' in agent && agent.teamKey));
        for (const member of await firstTeam(this.services, environment))
          await this.agents.add({ ...member, name: freeName(member.name, own) });
      }
      return { agents: here(), created };
    });
  }

  async stopRoom(roomId: string, reason: string): Promise<void> {
    await this.hosting.stop(reason, (crew) => crew.roomId === roomId);
  }

  /** Deletes all that this machine holds of a room that the hub no longer has. */
  async forgetRoom(roomId: string): Promise<void> {
    await this.stopRoom(roomId, 'The room was deleted.');
    await this.records.forget(roomId);
    await rm(join(this.services.paths.snapshots, roomId), { recursive: true, force: true });
  }

  /** Delivers what waits in a room. `host` takes the room on if it is able to and no window has it. */
  async deliver(roomId: string, host: Host | undefined): Promise<void> {
    await (await this.crewFor(roomId, host, { insist: false }))?.wakeBacklog();
  }

  /** Throws if nothing hosts the room and `host` cannot. */
  async checkHostable(roomId: string, host: Host | undefined): Promise<void> {
    if (this.hosting.crewOf(roomId)) return;
    const record = await this.records.find(roomId);
    if (!record) throw new Refusal('wrong-folder', 'This room is not bound to a folder on this machine.');
    checkCanHost(host, record.folder);
  }

  async resume(roomId: string, host: Host | undefined): Promise<void> {
    await this.checkHostable(roomId, host);
    await this.records.forgetLosses(roomId);
    await this.records.noteMissedApproval(roomId, null);
    await this.hub.continueRoom(roomId);
    const crew = await this.crewFor(roomId, host, { insist: true });
    await askToCarryOn(this.hub, this.services, await this.hub.getRoom(roomId));
    await crew?.retry();
  }

  /** Failures from before the time `since` are left out. */
  async standing(room: HubRoom, since = 0): Promise<LocalStanding> {
    const { database, approvals, costs } = this.services;
    const [record, halts, cost] = await Promise.all([
      this.records.find(room.id),
      haltsIn(database, room.id),
      costs.total(room.id),
    ]);
    const crew = this.hosting.crewOf(room.id);
    const waiting = approvals.waiting(room.id);
    const local = new Map<string, LocalAgent>();
    const participants = room.participants.map(({ id, name, kind, role }) => {
      const harness = this.agents.find(id)?.harness;
      if (!harness) return { id, name, kind, role };
      const session = crew?.sessions.get(id);
      const halt = halts.get(id);
      const isStale = halt?.state === 'failed' && halt.at < since;
      const agent: LocalAgent = {
        harness,
        state: session?.state ?? 'stopped',
        busy: session?.isBusy ?? false,
        needsApproval: waiting.some((approval) => approval.agent.id === id),
        halt: session?.fault ? { state: 'failed', detail: session.fault } : isStale ? undefined : halt,
      };
      local.set(id, agent);
      return { id, name, kind, role, session: sessionOf(agent) };
    });
    const state = stateOf({ room, local, hosted: crew !== undefined });
    return { ...state, participants, cost, folder: record?.folder ?? null, hostId: crew?.host.id ?? null };
  }

  /** Undefined while the room is still at work. */
  async outcome(roomId: string, since: number): Promise<Outcome | undefined> {
    const room = await this.hub.getRoom(roomId);
    const { state, detail } = await this.standing(room, since);
    if (state === 'working' || state === 'needs-approval') return undefined;
    const { activity, costs } = this.services;
    const [denied, losses, cost] = await Promise.all([
      activity.deniedByPolicy(roomId, since),
      this.records.lossesSince(roomId, since),
      costs.total(roomId, since),
    ]);
    const outcome = { ...outcomeOf({ state, detail, openTasks: room.openTasks }, { denied, losses }), cost };
    if (outcome.status === 'finished') outcome.detail = await describeSilence(this.hub, this.services, room);
    return outcome;
  }

  async close(): Promise<void> {
    await this.hosting.shutDown();
    this.agents.connections.close();
  }

  /** The room's crew, with `host` taking the room on if it is able to. */
  async crewFor(roomId: string, host: Host | undefined, how: { insist: boolean }): Promise<Crew | undefined> {
    const canHost = host?.trusted && host.folder === (await this.records.find(roomId))?.folder;
    return canHost ? this.hosting.host(roomId, host, how) : this.hosting.crewOf(roomId);
  }

  /** A terminal's end was the person's own doing, with the approval before their eyes. */
  private async noteIfMissed({ roomId, agent, ending }: Approval): Promise<void> {
    const cutOff = ending?.type === 'withdrawn' && [WINDOW_CLOSED, SERVER_STOPPED].includes(ending.reason);
    if (cutOff && this.hosting.crewOf(roomId)?.host.kind === 'editor')
      await this.records.noteMissedApproval(roomId, agent.name);
  }

  private makeCrew(roomId: string, host: Host): Crew {
    const { services, hub, agents, records } = this;
    const { environment, folder } = host;
    const files = new RoomFiles(roomId, folder, {
      records,
      environment,
      log: services.log,
      paths: services.paths,
    });
    return new Crew(roomId, host, {
      services,
      hub,
      agents,
      files,
      changed: () => this.events.emit('changed', roomId),
    });
  }
}

/** The team's front door: puts its parts together, and sets rooms to work. */
import { EventEmitter } from 'node:events';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Environment } from '../harness/coding-agent.ts';
import type { PersonHub } from '../hub/client/hub.ts';
import type { HubRoom } from '../hub/client/model.ts';
import { errorMessage, Refusal, type Approval, type Outcome } from '../protocol/index.ts';
import { Agents } from './agents.ts';
import { Approvals } from './approvals/approvals.ts';
import { ProjectFiles } from './approvals/project-files.ts';
import { FolderRules } from './approvals/rules.ts';
import { namedApart } from './conversation/namesakes.ts';
import { Crew, type Host } from './crew.ts';
import { makeTeamIfNone, type OwnAgents } from './first-team.ts';
import { checkCanHost, Hosting, SERVER_STOPPED, WINDOW_CLOSED } from './hosting.ts';
import { askToCarryOn } from './loose-ends.ts';
import { ignoreOutage } from './outage.ts';
import { findOutcome } from './outcome.ts';
import { Patience } from './patience.ts';
import { ProjectTeams } from './project/project-teams.ts';
import { HubFollower } from './remote/follower.ts';
import { playOwnStops, playWrittenTo } from './remote/local-starts.ts';
import { Serial } from './serial.ts';
import type { Services } from './services.ts';
import { findStanding, type LocalStanding } from './standing.ts';
import { StateReports } from './state-reports.ts';
import { ActivityLog } from './store/activity-log.ts';
import { Confirmations } from './store/confirmations.ts';
import { RoomRecords } from './store/room-records.ts';
import { TurnCosts } from './store/turn-costs.ts';
import { removeTranscript } from './transcript-file.ts';
import { RoomWork } from './work/room-work.ts';

type OwnServices = 'activity' | 'approvals' | 'confirmations' | 'costs' | 'records';

export type TeamOptions = Omit<Services, OwnServices> & {
  hub: PersonHub;
  /** Absent for the embedded hub. */
  shared?: { accountKey: string };
  /** What the hub offers, as last seen. */
  hubFeatures: string[];
  /** Replaces the five seconds between the two samples of a takeover. */
  betweenSamples?: () => Promise<void>;
};

export class Team {
  /** `changed` fires for whatever may alter a room's standing, short of what the hub itself announces. */
  readonly events = new EventEmitter<{
    changed: [roomId: string];
    log: [line: string];
    /** An agent of a hosted room has moved to another machine. */
    moved: [roomId: string, text: string];
    /** A room has stalled, or needs the person for another reason than an approval. */
    attention: [roomId: string, text: string];
  }>();
  readonly services: Services;
  readonly agents: Agents;
  readonly projects: ProjectTeams;
  readonly hosting: Hosting;
  readonly rules: FolderRules;
  readonly records: RoomRecords;
  readonly hub: PersonHub;
  readonly isShared: boolean;
  /** Absent for the embedded hub, where nobody else can change a room. */
  readonly follower: HubFollower | undefined;
  private readonly patience = new Patience((roomId) => this.events.emit('changed', roomId));
  private readonly lastSeen = new Map<string, HubRoom>();
  private readonly works = new Map<string, RoomWork>();
  private readonly teamMaking = new Serial();

  private constructor(private readonly options: TeamOptions) {
    const { database, settings } = options;
    const log = (line: string): void => {
      const plain = stripVTControlCharacters(line);
      options.log(plain);
      this.events.emit('log', plain);
    };
    const activity = new ActivityLog(database);
    const confirmations = new Confirmations(database);
    this.hub = namedApart(options.hub);
    this.isShared = options.shared !== undefined;
    this.rules = new FolderRules(database);
    this.records = new RoomRecords(database);
    this.agents = new Agents({ ...options, hub: this.hub, log });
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
    this.follower = options.shared && new HubFollower(this, options.betweenSamples);
  }

  /** First ends whatever a killed server left open in the store. Needs no answer from the hub. */
  static async start(options: TeamOptions): Promise<Team> {
    const team = new Team(options);
    const { activity, costs } = team.services;
    const [missed] = await Promise.all([activity.recover(), costs.abandon(), team.agents.load()]);
    for (const { roomId, agent } of missed) await team.records.noteMissedApproval(roomId, agent.name);
    team.follower?.start();
    if (team.isShared) new StateReports(team).start();
    return team;
  }

  get hasExecutions(): boolean {
    return this.isShared && this.options.hubFeatures.includes('executions');
  }

  /** On a shared hub, a room that was left running counts while it only listens: a mention or a Play may come. */
  get sessionCount(): number {
    const counts = this.hosting.allCrews().map(({ roomId, sessions, seated, host }) => {
      const live = [...sessions.values()].filter(({ state, isBusy }) => isBusy || state !== 'stopped');
      const listens = this.isShared && !host.connected && seated.size > 0;
      return Math.max(live.length, Number(listens || this.works.get(roomId)?.jobs.isBusy === true));
    });
    return counts.reduce((sum, count) => sum + count, 0);
  }

  ensureAgents(environment: Environment): Promise<OwnAgents> {
    return this.teamMaking.run(() => makeTeamIfNone(this, environment));
  }

  async stopRoom(roomId: string, reason: string): Promise<void> {
    await this.hosting.stop(reason, (crew) => crew.roomId === roomId);
    await (await this.findWork(roomId))?.worktrees.release();
  }

  /** Deletes all that this machine holds of a room that the hub no longer has. */
  async forgetRoom(roomId: string, reason = 'The room was deleted.'): Promise<void> {
    await this.stopRoom(roomId, reason);
    this.lastSeen.delete(roomId);
    await (await this.findWork(roomId))?.forget();
    await this.records.forget(roomId);
    this.works.delete(roomId);
    await rm(join(this.services.paths.snapshots, roomId), { recursive: true, force: true });
    await removeTranscript(this.services.paths.home, roomId);
  }

  /** Delivers what waits in a room. `host` takes the room on if it is able to and no window has it. */
  async deliver(roomId: string, host: Host | undefined): Promise<void> {
    await (await this.crewFor(roomId, host, { insist: false }))?.wakeBacklog();
  }

  /** Like `deliver`, after the person has written from this machine. */
  async deliverOwn(roomId: string, wokenIds: string[], host: Host | undefined): Promise<void> {
    const local = wokenIds.filter((id) => this.agents.find(id));
    if (local.length > 0) await this.bindIfFree(roomId, host);
    await playWrittenTo(this, roomId, local);
    await this.deliver(roomId, host);
  }

  /** A room that somebody else made has no folder here until a trusted window gives it its own. */
  async bindIfFree(roomId: string, host: Host | undefined): Promise<void> {
    if (!host?.trusted || (await this.records.find(roomId))) return;
    await this.records.bind(roomId, host.folder);
    await this.projects.refreshRoom(roomId, host);
  }

  /** The rooms that a window on this folder shows: its own, and those that it could bind. */
  async roomIdsIn(folder: string): Promise<string[]> {
    const own = await this.records.idsIn(folder);
    if (!this.isShared) return own;
    const bound = new Set(await this.records.ids());
    return [...own, ...(await this.hub.listRooms()).map(({ id }) => id).filter((id) => !bound.has(id))];
  }

  /** While the hub is away, the room as it was last seen, if it was. */
  async latestRoom(roomId: string): Promise<HubRoom | undefined> {
    const isAway = this.hub.link.state !== 'online' && this.lastSeen.has(roomId);
    const room = isAway ? undefined : await this.hub.getRoom(roomId).catch(ignoreOutage);
    return room ?? this.lastSeen.get(roomId);
  }

  /** Throws if nothing hosts the room and `host` cannot. */
  async checkHostable(roomId: string, host: Host | undefined): Promise<void> {
    if (this.hosting.crewOf(roomId)) return;
    checkCanHost(host, (await this.records.find(roomId))?.folder);
  }

  async resume(roomId: string, host: Host | undefined): Promise<void> {
    await this.checkHostable(roomId, host);
    await this.bindIfFree(roomId, host);
    await playOwnStops(this, roomId);
    await this.records.forgetLosses(roomId);
    await this.records.noteMissedApproval(roomId, null);
    await this.hub.continueRoom(roomId);
    const crew = await this.crewFor(roomId, host, { insist: true });
    await askToCarryOn(this.hub, this.services, await this.hub.getRoom(roomId));
    await crew?.retry();
  }

  /** Failures from before the time `since` are left out. */
  async standing(room: HubRoom, since = 0): Promise<LocalStanding> {
    const work = await this.findWork(room.id);
    if (work && this.isShared) this.lastSeen.set(room.id, room);
    return findStanding(this, work, room, since);
  }

  /** Undefined for a room that is bound to no folder on this machine. */
  async findWork(roomId: string): Promise<RoomWork | undefined> {
    const folder = this.works.get(roomId)?.folder ?? (await this.records.find(roomId))?.folder;
    return folder === undefined ? undefined : this.workIn(roomId, folder);
  }

  async requireWork(roomId: string): Promise<RoomWork> {
    const work = await this.findWork(roomId);
    if (work) return work;
    throw new Refusal(
      'wrong-folder',
      'This room has no folder on this machine. Add one of your agents to it first.',
    );
  }

  /** Undefined while the room is still at work. */
  outcome(roomId: string, since: number): Promise<Outcome | undefined> {
    return findOutcome(this, this.patience, roomId, since);
  }

  async close(): Promise<void> {
    this.follower?.close();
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
    const work = this.workIn(roomId, host.folder);
    return new Crew(roomId, host, { ...work.parts, work });
  }

  private workIn(roomId: string, folder: string): RoomWork {
    const { services, hub, agents, hosting, works } = this;
    const isNeighbour = (other: RoomWork): boolean =>
      other.roomId !== roomId && other.folder === folder && hosting.crewOf(other.roomId) !== undefined;
    const work =
      works.get(roomId) ??
      new RoomWork(roomId, folder, {
        services,
        hub,
        agents,
        hosted: () => hosting.crewOf(roomId),
        neighbours: () => [...works.values()].filter(isNeighbour),
        changed: () => this.events.emit('changed', roomId),
        alert: (text) => this.events.emit('attention', roomId, text),
      });
    works.set(roomId, work);
    return work;
  }
}

/** The sessions of one hosted room. */
import type { Environment } from '../harness/coding-agent.ts';
import type { AgentHub, PersonHub } from '../hub/client/hub.ts';
import type { HubRoom } from '../hub/client/model.ts';
import { errorMessage, type ApprovalPolicy } from '../protocol/index.ts';
import type { Agents } from './agents.ts';
import { addCostLine } from './cost/request-lines.ts';
import { workLeftIn } from './loose-ends.ts';
import { ignoreOutage } from './outage.ts';
import type { RoomFiles } from './room-files.ts';
import { stateOf, type LocalAgent } from './room-status.ts';
import { Serial } from './serial.ts';
import type { Services } from './services.ts';
import type { Session } from './session/session.ts';
import { haltsIn, SessionRecord } from './store/session-records.ts';

/** A window, for as long as it hosts anything: that can be after its connection has ended. */
export interface Host {
  id: string;
  kind: 'editor' | 'terminal' | 'browser';
  folder: string;
  trusted: boolean;
  approve: ApprovalPolicy;
  detach: boolean;
  remote: boolean;
  multiRoot?: boolean;
  environment: Environment;
  connected: boolean;
}

export interface CrewParts {
  services: Services;
  hub: PersonHub;
  agents: Agents;
  files: RoomFiles;
  changed: () => void;
}

export class Crew {
  readonly sessions = new Map<string, Session>();
  /** The agents that have listened or run here since the room was hosted. A Stop takes none out. */
  readonly seated = new Set<string>();
  private readonly stops = new Set<{ agentId: string }>();
  private readonly costLines = new Serial();
  private stopped = false;
  /** A turn has ended that no cost line covers yet. */
  private owesCostLine = false;

  constructor(
    readonly roomId: string,
    public host: Host,
    private readonly parts: CrewParts,
  ) {}

  get agentIds(): string[] {
    return [...new Set([...this.seated, ...this.sessions.keys()])];
  }

  async wake(agentId: string): Promise<void> {
    (await this.session(agentId))?.wake();
  }

  /** Wakes every agent that has messages, whether or not a push for them has arrived. */
  async wakeBacklog(known?: HubRoom): Promise<void> {
    const room = known ?? (await this.parts.hub.getRoom(this.roomId));
    const ready = await this.seatAgents(room);
    for (const { agentId, waiting, inTurn } of room.backlog) {
      const leftInTurn = inTurn > 0 && !this.sessions.get(agentId)?.isBusy;
      if (ready.includes(agentId) && (waiting > 0 || leftInTurn)) await this.wake(agentId);
    }
  }

  /** The room's local agents listen from now on, since someone elsewhere may mention them. A stopped one opens no socket. */
  async seatAgents({ participants }: HubRoom): Promise<string[]> {
    const { agents, services } = this.parts;
    const halts = await haltsIn(services.database, this.roomId);
    const ready = participants
      .filter(({ id, execution }) => agents.find(id) && !execution?.stoppedAt && !halts.get(id)?.marker)
      .map(({ id }) => id);
    if (this.stopped) return [];
    for (const id of ready) this.seated.add(id);
    await Promise.all(ready.map((id) => this.connect(id)));
    return ready;
  }

  async retry(): Promise<void> {
    const room = await this.parts.hub.getRoom(this.roomId);
    const ready = await this.seatAgents(room);
    for (const { agentId } of room.backlog)
      if (ready.includes(agentId)) (await this.session(agentId))?.retry();
    for (const session of this.sessions.values()) if (session.fault) session.retry();
    await this.wakeBacklog(room);
  }

  async startAgent(agentId: string): Promise<void> {
    this.seated.add(agentId);
    (await this.session(agentId))?.start();
  }

  /** `meanwhile` runs once the tool is gone, and before a message can start a new session. */
  async stopAgent(agentId: string, reason: string, meanwhile?: () => Promise<void>): Promise<void> {
    const stop = { agentId };
    this.stops.add(stop);
    try {
      await this.sessions.get(agentId)?.stop(reason);
      await meanwhile?.();
    } finally {
      this.sessions.delete(agentId);
      this.stops.delete(stop);
      await this.showCostIfAtRest();
      this.parts.changed();
    }
  }

  /** Stops an agent that is leaving the room, or this machine. */
  async dismissAgent(agentId: string, reason: string, meanwhile?: () => Promise<void>): Promise<void> {
    this.seated.delete(agentId);
    await this.stopAgent(agentId, reason, meanwhile).finally(() => this.seated.delete(agentId));
  }

  async stop(reason: string): Promise<void> {
    this.stopped = true;
    const results = await Promise.allSettled(
      [...this.sessions.keys()].map((id) => this.stopAgent(id, reason)),
    );
    for (const result of results) {
      if (result.status === 'rejected')
        this.parts.services.log(`A session did not stop cleanly: ${result.reason}`);
    }
  }

  /** Undefined if the agent turns out to have moved. */
  private async connect(agentId: string): Promise<AgentHub | undefined> {
    const { agents } = this.parts;
    try {
      return await agents.connections.connect(agentId);
    } catch (error) {
      if (agents.find(agentId)) throw error;
      return undefined;
    }
  }

  /** Undefined for an agent that does not run on this machine. */
  private async session(agentId: string): Promise<Session | undefined> {
    const { agents, services, files } = this.parts;
    if (this.stopped || !agents.find(agentId)) return undefined;
    const [hub, { Session }] = await Promise.all([this.connect(agentId), import('./session/session.ts')]);
    const agent = agents.find(agentId);
    const isStopping = [...this.stops].some((stop) => stop.agentId === agentId);
    if (this.stopped || isStopping || !agent || !hub) return undefined;

    let session = this.sessions.get(agentId);
    if (!session) {
      const { roomId } = this;
      const seat = {
        roomId,
        agentId,
        hub,
        files,
        services,
        record: new SessionRecord(services.database, roomId, agentId),
        agent: () => agents.find(agentId) ?? agent,
        environment: () => this.host.environment,
      };
      const changed = (): void => {
        this.parts.changed();
        // A room can come to rest with no turn ending, as when the next agent's tool does not start.
        if (![...this.sessions.values()].some(({ isBusy }) => isBusy)) void this.showCostIfAtRest();
      };
      session = new Session(seat, { changed, turnEnded: (turn) => this.afterTurn(turn).catch(ignoreOutage) });
      this.sessions.set(agentId, session);
    }
    return session;
  }

  private async afterTurn({ askedPerson }: { askedPerson: boolean }): Promise<void> {
    // A Stop does not wait for a hub that is away.
    if (this.isOffline && this.stops.size > 0) return void (this.owesCostLine = true);
    const room = await this.parts.hub.getRoom(this.roomId);
    // With nothing left to do or to answer, the person's next message starts a new request.
    if (room.openTasks === 0 && workLeftIn(room, this.parts.services.person.id).length === 0 && !askedPerson)
      await this.parts.files.closeRequest();
    await this.wakeBacklog(room);
    // The session is still busy, so the line is there before anybody hears that the room is at rest.
    this.owesCostLine = true;
    await this.showCostIfAtRest();
  }

  private get isOffline(): boolean {
    return this.parts.hub.link.state !== 'online';
  }

  /** Never fails: the turns stay recorded, and the next line covers them. */
  private async showCostIfAtRest(): Promise<void> {
    const { services, files } = this.parts;
    try {
      await this.costLines.run(async () => {
        if (!this.owesCostLine || this.isOffline || !(await this.isAtRest())) return;
        this.owesCostLine = false;
        await addCostLine(services, this.roomId, files.firstRequestAt);
      });
    } catch (error) {
      services.log(`A request's cost was not shown: ${errorMessage(error)}`);
    }
  }

  /** Unlike the room's own state, this overlooks sessions that are only winding up. */
  private async isAtRest(): Promise<boolean> {
    const { hub, agents, services } = this.parts;
    const [room, halts] = await Promise.all([
      hub.getRoom(this.roomId),
      haltsIn(services.database, this.roomId),
    ]);
    const local = new Map<string, LocalAgent>();
    for (const { id, harness } of agents.list()) {
      const { state = 'stopped', fault } = this.sessions.get(id) ?? {};
      const halt = fault ? { state: 'failed' as const, detail: fault } : halts.get(id);
      local.set(id, {
        harness,
        state,
        halt,
        busy: state === 'starting' || state === 'working',
        needsApproval: false,
      });
    }
    // What agents elsewhere cost is shown there.
    const backlog = room.backlog.filter(({ agentId }) => local.has(agentId));
    return stateOf({ room: { ...room, backlog }, local, hosted: !this.stopped }).state !== 'working';
  }
}

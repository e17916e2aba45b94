/** The sessions of one hosted room. */
import type { Environment } from '../harness/coding-agent.ts';
import type { AgentHub, PersonHub } from '../hub/client/hub.ts';
import type { HubRoom } from '../hub/client/model.ts';
import type { ApprovalPolicy, RoomState } from '../protocol/index.ts';
import type { Agents } from './agents.ts';
import { ignoreOutage } from './outage.ts';
import { Resting } from './resting.ts';
import { stateOf, type LocalAgent } from './room-status.ts';
import type { Services } from './services.ts';
import type { Session } from './session/session.ts';
import type { NoteOptions } from './store/notes.ts';
import { haltsIn, SessionRecord } from './store/session-records.ts';
import type { RoomWork } from './work/room-work.ts';
import type { EndedTurn } from './work/turn-watcher.ts';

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
  work: RoomWork;
  changed: () => void;
}

export class Crew {
  readonly sessions = new Map<string, Session>();
  /** The agents that have listened or run here since the room was hosted. A Stop takes none out. */
  readonly seated = new Set<string>();
  private readonly stops = new Set<{ agentId: string }>();
  private readonly resting: Resting;
  private stopped = false;

  constructor(
    readonly roomId: string,
    public host: Host,
    private readonly parts: CrewParts,
  ) {
    this.resting = new Resting(parts.work, () => this.stateNow());
  }

  get agentIds(): string[] {
    return [...new Set([...this.seated, ...this.sessions.keys()])];
  }

  get isBusy(): boolean {
    return [...this.sessions.values()].some(({ isBusy }) => isBusy);
  }

  async wake(agentId: string): Promise<void> {
    (await this.session(agentId))?.wake();
  }

  async offerNote(agentId: string, note: NoteOptions): Promise<void> {
    (note.wakes ? await this.session(agentId) : this.sessions.get(agentId))?.offerNote(note);
  }

  lookForRest(): Promise<void> {
    return this.resting.look();
  }

  /** Wakes every agent that has messages, whether or not a push for them has arrived. */
  async wakeBacklog(known?: HubRoom): Promise<void> {
    const room = known ?? (await this.readRoom());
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
    await this.parts.work.verification.resume();
    const room = await this.readRoom();
    const ready = await this.seatAgents(room);
    for (const { agentId } of room.backlog)
      if (ready.includes(agentId)) (await this.session(agentId))?.retry();
    // The note that a halted turn ran on may be gone, and then no delivery would lift the halt.
    const { database } = this.parts.services;
    for (const [agentId, { state }] of await haltsIn(database, this.roomId)) {
      const isLeft = ready.includes(agentId) && !room.backlog.some((entry) => entry.agentId === agentId);
      if (isLeft && state !== 'stopped')
        await new SessionRecord(database, this.roomId, agentId).saveHalt(undefined);
    }
    for (const session of this.sessions.values()) if (session.fault) session.retry();
    await this.wakeBacklog(room);
    // Checks may have been cut off, or the files mended by hand, with no message left to deliver.
    this.resting.owe(undefined);
    // A busy session may find nothing to do, and brings the look as it ends.
    if (!this.isBusy) await this.resting.look();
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
      await this.resting.look();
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
    const stopOne = (agentId: string): Promise<void> =>
      this.stopAgent(agentId, reason).catch((error: unknown) =>
        this.parts.services.log(`A session did not stop cleanly: ${String(error)}`),
      );
    await this.parts.work.jobs.stop(reason, () => Promise.all([...this.sessions.keys()].map(stopOne)));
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
    const { agents, services, work } = this.parts;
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
        work,
        services,
        record: new SessionRecord(services.database, roomId, agentId),
        agent: () => agents.find(agentId) ?? agent,
        environment: () => this.host.environment,
      };
      const changed = (): void => {
        this.parts.changed();
        // A room can come to rest with no turn ending, as when the next agent's tool does not start.
        if (!this.isBusy) void this.resting.look();
      };
      session = new Session(seat, { changed, turnEnded: (turn) => this.afterTurn(turn).catch(ignoreOutage) });
      this.sessions.set(agentId, session);
    }
    return session;
  }

  private async afterTurn(turn: EndedTurn): Promise<void> {
    this.resting.owe(turn);
    // A Stop does not wait for a hub that is away.
    if (this.isOffline && this.stops.size > 0) return;
    await this.parts.work.verification.afterTurn(turn);
    await this.wakeBacklog();
    // The session is still busy, so the result is there before anybody hears that the room is at rest.
    await this.resting.look();
  }

  private get isOffline(): boolean {
    return this.parts.hub.link.state !== 'online';
  }

  private async readRoom(): Promise<HubRoom> {
    return this.parts.work.notes.countedIn(await this.parts.hub.getRoom(this.roomId));
  }

  /** Unlike the room's own state, this overlooks sessions that are only winding up. */
  private async stateNow(): Promise<{ room: HubRoom; state: RoomState } | undefined> {
    if (this.isOffline) return undefined;
    const { agents, work } = this.parts;
    // A failure that the person has written past does not keep later work from being checked.
    const since = (await work.verification.renewedAt()) ?? 0;
    const [room, halts] = await Promise.all([this.readRoom(), work.notes.haltsSince(since)]);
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
    return { room, state: stateOf({ room: { ...room, backlog }, local, hosted: !this.stopped }).state };
  }
}

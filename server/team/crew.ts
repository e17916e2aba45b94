/** The sessions of one hosted room. */
import type { Environment } from '../harness/coding-agent.ts';
import type { PersonHub } from '../hub/client/hub.ts';
import type { HubRoom } from '../hub/client/model.ts';
import type { ApprovalPolicy } from '../protocol/index.ts';
import type { Agents } from './agents.ts';
import type { RoomFiles } from './room-files.ts';
import type { Services } from './services.ts';
import type { Session } from './session/session.ts';
import { SessionRecord } from './store/session-records.ts';

/** A window, for as long as it hosts anything: that can be after its connection has ended. */
export interface Host {
  id: string;
  kind: 'editor' | 'terminal' | 'browser';
  folder: string;
  trusted: boolean;
  approve: ApprovalPolicy;
  detach: boolean;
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
  private stopped = false;

  constructor(
    readonly roomId: string,
    public host: Host,
    private readonly parts: CrewParts,
  ) {}

  async wake(agentId: string): Promise<void> {
    (await this.session(agentId))?.wake();
  }

  /** Wakes every agent that has messages, whether or not a push for them has arrived. */
  async wakeBacklog(room?: HubRoom): Promise<void> {
    const { backlog, participants } = room ?? (await this.parts.hub.getRoom(this.roomId));
    for (const { agentId, waiting, inTurn } of backlog) {
      const leftInTurn = inTurn > 0 && !this.sessions.get(agentId)?.isBusy;
      if (waiting > 0 || leftInTurn) await this.wake(agentId);
    }
    // The others listen from now on, since someone elsewhere may mention them.
    const local = participants.filter(({ id }) => this.parts.agents.find(id));
    await Promise.all(local.map(({ id }) => this.parts.agents.connect(id)));
  }

  async retry(): Promise<void> {
    const room = await this.parts.hub.getRoom(this.roomId);
    for (const { agentId } of room.backlog) (await this.session(agentId))?.retry();
    for (const session of this.sessions.values()) if (session.fault) session.retry();
    await this.wakeBacklog(room);
  }

  async startAgent(agentId: string): Promise<void> {
    (await this.session(agentId))?.start();
  }

  /** `meanwhile` runs once the tool is gone, and before a message can start a new session. */
  async stopAgent(agentId: string, reason: string, meanwhile?: () => Promise<void>): Promise<void> {
    try {
      await this.sessions.get(agentId)?.stop(reason);
      await meanwhile?.();
    } finally {
      this.sessions.delete(agentId);
      this.parts.changed();
    }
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

  /** Undefined for an agent that does not run on this machine. */
  private async session(agentId: string): Promise<Session | undefined> {
    const { agents, services, files, changed } = this.parts;
    if (this.stopped || !agents.find(agentId)) return undefined;
    const [hub, { Session }] = await Promise.all([agents.connect(agentId), import('./session/session.ts')]);
    const agent = agents.find(agentId);
    if (this.stopped || !agent) return undefined;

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
      session = new Session(seat, { changed, turnEnded: (turn) => this.afterTurn(turn) });
      this.sessions.set(agentId, session);
    }
    return session;
  }

  private async afterTurn({ askedPerson }: { askedPerson: boolean }): Promise<void> {
    const room = await this.parts.hub.getRoom(this.roomId);
    // With nothing left to do or to answer, the person's next message starts a new request.
    if (room.openTasks === 0 && room.backlog.length === 0 && !askedPerson)
      await this.parts.files.closeRequest();
    await this.wakeBacklog(room);
  }
}

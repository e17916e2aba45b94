/** Keeps the store's record of agents' sockets true, also for replicas that died with theirs open. */
import { describeFault, NotNow, Refusal, type Log } from '../refusal.ts';
import type { AgentSocketRow } from '../store/formats/service.ts';
import { findAgentSocket, listAgentSockets, markConnected, markDisconnected } from '../store/presence.ts';
import type { Store } from '../store/store.ts';
import type { Database, MemberRow } from '../store/tables.ts';

export class Attendance {
  private readonly writes = new Set<Promise<void>>();

  constructor(
    private readonly store: Store,
    /** Whether this replica has that socket, open or about to open. */
    private readonly holds: (socketId: string) => boolean,
    private readonly log: Log,
  ) {}

  arrive(agent: MemberRow, socket: Omit<AgentSocketRow, 'agent_id'>, yields: boolean): Promise<void> {
    return this.store.write(async (work) => {
      // Its key may have been replaced while it waited, and then it must push nobody out.
      if (!this.holds(socket.socket_id)) return;
      const rival = yields && (await findAgentSocket(work.database, agent.id));
      if (rival && (await this.abandoned(work.database, [rival], socket.replica_id)).length === 0) {
        throw alreadyConnected(agent);
      }
      await markConnected(work, { ...socket, agent_id: agent.id });
    });
  }

  leave(agentId: string, socketId: string): void {
    void this.track(this.store.write((work) => markDisconnected(work, agentId, socketId)));
  }

  /** Clears what a dead replica left, and what this one failed to clear while the database was away. */
  sweep(): Promise<void> {
    return this.track(this.clearAbandoned());
  }

  async settled(): Promise<void> {
    while (this.writes.size > 0) await Promise.all(this.writes);
  }

  private async clearAbandoned(): Promise<void> {
    const { bus, database } = this.store;
    const gone = await this.abandoned(database, await listAgentSockets(database), await bus.catchUp());
    if (gone.length === 0) return;
    await this.store.write(async (work) => {
      for (const socket of gone) await markDisconnected(work, socket.agent_id, socket.socket_id);
    });
  }

  /** The replicas are read after the sockets, so that one which has just started is not taken for dead. */
  private async abandoned(
    database: Database,
    sockets: AgentSocketRow[],
    ownId: number,
  ): Promise<AgentSocketRow[]> {
    if (sockets.length === 0) return [];
    const live = await this.store.bus.liveReplicas(database);
    return sockets.filter(({ replica_id, socket_id }) =>
      replica_id === ownId ? !this.holds(socket_id) : !live.has(replica_id),
    );
  }

  private track(write: Promise<void>): Promise<void> {
    const tracked = write
      .catch((error: unknown) => {
        if (!(error instanceof NotNow))
          this.log(`The hub could not record presence: ${describeFault(error)}`);
      })
      .finally(() => this.writes.delete(tracked));
    this.writes.add(tracked);
    return tracked;
  }
}

export function alreadyConnected({ name }: MemberRow): Refusal {
  return new Refusal(409, 'connection_conflict', `${name} is already connected. Stop it there first.`);
}

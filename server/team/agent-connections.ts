/** Each local agent's key and its one connection to the hub. */
import { HubError, type AgentHub, type PersonHub } from '../hub/client/hub.ts';
import type { Secrets } from './secrets.ts';

export type ControlHint = Parameters<Parameters<AgentHub['onControl']>[0]>[0];

export interface ConnectionParts {
  hub: PersonHub;
  secrets: Secrets;
  /** Absent for the embedded hub. */
  shared?: { accountKey: string };
}

/** `superseded`: another machine has connected with the same key. */
export type Loss = 'key-refused' | 'superseded';

interface Listener {
  wake(agentId: string, roomId: string): void;
  control(agentId: string, hint: ControlHint): void;
  lost(agentId: string, cause: Loss): void;
}

interface Connection {
  ready: Promise<AgentHub>;
  /** Known before `ready`, so that closing need not wait for a hub that is away. */
  hub?: AgentHub;
  isWatching?: boolean;
}

/**
 * On a shared hub a new key takes the agent from whichever machine has it, so a key is kept, and replaced only by
 * Connect. The embedded hub has one machine: its keys are issued at first use, and no file holds one.
 */
export class AgentConnections {
  private readonly connections = new Map<string, Connection>();

  constructor(
    private readonly parts: ConnectionParts,
    private readonly listener: Listener,
  ) {}

  connect(agentId: string): Promise<AgentHub> {
    const known = this.connections.get(agentId);
    if (known) return known.ready;
    const connection: Connection = { ready: this.keyOf(agentId).then((key) => open(key)) };
    const isCurrent = (): boolean => this.connections.get(agentId) === connection;
    const end = (reason: unknown): void => {
      if (!isCurrent()) return;
      this.disconnect(agentId);
      const loss = lossOf(reason);
      if (this.parts.shared && loss) this.listener.lost(agentId, loss);
    };
    const open = async (key: string): Promise<AgentHub> => {
      if (!isCurrent()) throw new HubError(0, 'closed', 'The agent was disconnected from the hub.');
      const hub = (connection.hub = this.parts.hub.asAgent(key));
      hub.onControl((hint) => this.listener.control(agentId, hint));
      await hub.watch((roomId) => this.listener.wake(agentId, roomId), end);
      connection.isWatching = true;
      return hub;
    };
    connection.ready.catch(end);
    this.connections.set(agentId, connection);
    return connection.ready;
  }

  /** Undefined unless this server has the agent's socket, or is opening it. */
  existing(agentId: string): Promise<AgentHub> | undefined {
    return this.connections.get(agentId)?.ready;
  }

  isWatching(agentId: string): boolean {
    return this.connections.get(agentId)?.isWatching ?? false;
  }

  disconnect(agentId: string): void {
    this.connections.get(agentId)?.hub?.close();
    this.connections.delete(agentId);
  }

  close(): void {
    for (const agentId of this.connections.keys()) this.disconnect(agentId);
  }

  /** Whether this machine may run the agent without taking it from another. */
  async hasKey(agentId: string): Promise<boolean> {
    return !this.parts.shared || (await this.parts.secrets.file.get(this.nameOf(agentId))) !== undefined;
  }

  /** Undefined forgets it. */
  async keepKey(agentId: string, key: string | undefined): Promise<void> {
    if (this.parts.shared) await this.parts.secrets.file.set(this.nameOf(agentId), key);
  }

  /** Ends the agent's connection on any other machine. */
  async replaceKey(agentId: string): Promise<void> {
    if (!this.parts.shared) return;
    this.disconnect(agentId);
    await this.keepKey(agentId, await this.parts.hub.issueAgentKey(agentId));
  }

  /** Asks without opening a socket, which would push a copy of this home off the hub. */
  async whereabouts(agentId: string): Promise<'here' | 'moved' | 'running-on-a-copy'> {
    if (!this.parts.shared) return 'here';
    let hub: AgentHub | undefined;
    try {
      hub = this.parts.hub.asAgent(await this.keyOf(agentId));
      // A person waits for this answer, so it must not wait for a hub that is away.
      hub.stopWaiting();
      const seats = (await hub.listRooms()).flatMap(({ participants }) => participants);
      const isConnected = seats.some(({ id, presence }) => id === agentId && presence === 'connected');
      return isConnected && !this.connections.has(agentId) ? 'running-on-a-copy' : 'here';
    } catch (error) {
      if (lossOf(error)) return 'moved';
      throw error;
    } finally {
      hub?.close();
    }
  }

  private async keyOf(agentId: string): Promise<string> {
    const { hub, secrets, shared } = this.parts;
    const key = await (shared ? secrets.file.get(this.nameOf(agentId)) : hub.issueAgentKey(agentId));
    if (key === undefined) throw new HubError(401, 'no_key', 'This machine has no key for the agent.');
    return key;
  }

  private nameOf(agentId: string): string {
    return `agent/${this.parts.shared?.accountKey}/${agentId}`;
  }
}

/** A proxy's own 401 is no hub's answer, and says nothing about the key. */
function lossOf(error: unknown): Loss | undefined {
  if (!(error instanceof HubError)) return undefined;
  if (error.code === 'superseded') return 'superseded';
  return error.status === 401 && error.code !== 'bad_answer' ? 'key-refused' : undefined;
}

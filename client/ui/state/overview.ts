/** The person's agents and this folder's rooms, kept current by the server's notifications. */
import { signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';

export class Overview {
  /** Null until the server has answered. */
  readonly agents = signal<protocol.Agent[] | null>(null);
  /** Latest activity first. Null until the server has answered. */
  readonly rooms = signal<protocol.Room[] | null>(null);
  readonly problem = signal<string | null>(null);
  private folder: string | undefined;

  constructor(private readonly transport: Transport) {
    transport.onNotification(protocol.agentsChanged, ({ agents }) => (this.agents.value = agents));
    transport.onNotification(protocol.roomChanged, ({ room }) => this.replace(room.id, [room]));
    transport.onNotification(protocol.roomRemoved, ({ roomId }) => this.replace(roomId, []));
  }

  async load(folder: string): Promise<void> {
    this.folder = folder;
    this.problem.value = null;
    try {
      await this.transport.request(protocol.watchServer, {});
      this.agents.value = (await this.transport.request(protocol.listAgents, {})).agents;
      this.show((await this.transport.request(protocol.listRooms, { folder })).rooms);
    } catch (error) {
      this.problem.value = protocol.errorMessage(error);
    }
  }

  async ensureTeam(): Promise<void> {
    if (this.agents.value?.length) return;
    this.agents.value = (await this.transport.request(protocol.ensureTeam, {})).agents;
  }

  private replace(roomId: string, replacement: protocol.Room[]): void {
    if (this.rooms.value) this.show([...replacement, ...this.rooms.value.filter(({ id }) => id !== roomId)]);
  }

  private show(rooms: protocol.Room[]): void {
    this.rooms.value = rooms
      .filter(({ folder }) => folder === this.folder)
      .sort((first, second) => second.updatedAt - first.updatedAt);
  }
}

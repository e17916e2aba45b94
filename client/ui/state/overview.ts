/** The person's agents and this folder's rooms, kept current by the server's notifications. */
import { computed, signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';

export class Overview {
  /** Null until the server has answered. */
  readonly agents = signal<protocol.Agent[] | null>(null);
  /** Latest activity first. Null until the server has answered. */
  readonly rooms = signal<protocol.Room[] | null>(null);
  readonly problem = signal<string | null>(null);
  readonly roomsInNeed = computed(() => this.rooms.value?.filter(needsPerson).length ?? 0);
  private folder: string | undefined;
  /** What changed while the list was on its way, which the list may not show yet. Null is a removal. */
  private changedMeanwhile: Map<string, protocol.Room | null> | undefined;

  constructor(private readonly transport: Transport) {
    transport.onNotification(protocol.agentsChanged, ({ agents }) => (this.agents.value = agents));
    transport.onNotification(protocol.roomChanged, ({ room }) => this.replace(room.id, room));
    transport.onNotification(protocol.roomRemoved, ({ roomId }) => this.replace(roomId, null));
  }

  async load(folder: string): Promise<void> {
    this.folder = folder;
    this.problem.value = null;
    const changed = (this.changedMeanwhile = new Map<string, protocol.Room | null>());
    try {
      await this.transport.request(protocol.watchServer, {});
      await this.loadAgents();
      const { rooms } = await this.transport.request(protocol.listRooms, { folder });
      if (changed === this.changedMeanwhile) this.show(rooms, changed);
    } catch (error) {
      if (changed === this.changedMeanwhile) this.problem.value = protocol.errorMessage(error);
    }
    if (changed === this.changedMeanwhile) this.changedMeanwhile = undefined;
  }

  async loadAgents(): Promise<protocol.Agent[]> {
    return (this.agents.value = (await this.transport.request(protocol.listAgents, {})).agents);
  }

  async ensureTeam(): Promise<void> {
    if (this.agents.value?.length) return;
    this.agents.value = (await this.transport.request(protocol.ensureTeam, {})).agents;
  }

  private replace(roomId: string, room: protocol.Room | null): void {
    this.changedMeanwhile?.set(roomId, room);
    if (this.rooms.value) this.show(this.rooms.value, new Map([[roomId, room]]));
  }

  private show(rooms: protocol.Room[], changed: Map<string, protocol.Room | null>): void {
    this.rooms.value = [...changed.values(), ...rooms.filter(({ id }) => !changed.has(id))]
      .filter((room): room is protocol.Room => room?.folder === this.folder)
      .sort((first, second) => second.updatedAt - first.updatedAt || first.id.localeCompare(second.id));
  }
}

function needsPerson({ archived, state }: protocol.Room): boolean {
  return !archived && protocol.statesThatNeedThePerson.includes(state);
}

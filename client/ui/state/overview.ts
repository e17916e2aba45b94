/** This folder's agents, team file and rooms, kept current by the server's notifications. */
import { computed, signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import { isSameName } from './agent-draft.ts';
import { Fetched } from './fetched.ts';

export class Overview {
  /** The team file's members, then the person's own. Null until the server has answered. */
  readonly allAgents = signal<protocol.Agent[] | null>(null);
  /** Those that a name stands for here: a member goes before one of the person's own. */
  readonly agents = computed(
    () =>
      this.allAgents.value?.filter(
        (agent, _, all) => all.find(({ name }) => isSameName(name, agent.name)) === agent,
      ) ?? null,
  );
  readonly projectTeam = new Fetched(() =>
    this.transport.request(protocol.findTeam, { folder: this.folder ?? '' }),
  );
  /** Unlike the problem of `projectTeam`, which may be a Squad's, this holds up new chats. */
  readonly teamFileProblem = signal<string | null>(null);
  /** What was left out of a team file that this window has just written. */
  readonly savingNotices = signal<string[]>([]);
  /** Latest activity first. Null until the server has answered. */
  readonly rooms = signal<protocol.Room[] | null>(null);
  readonly problem = signal<string | null>(null);
  readonly roomsInNeed = computed(() => this.rooms.value?.filter(needsPerson).length ?? 0);
  private folder: string | undefined;
  /** What changed while the list was on its way, which the list may not show yet. Null is a removal. */
  private changedMeanwhile: Map<string, protocol.Room | null> | undefined;

  constructor(private readonly transport: Transport) {
    transport.onNotification(protocol.agentsChanged, ({ agents }) => {
      this.allAgents.value = agents;
      if (this.projectTeam.value.peek()?.team?.source === 'team-file') void this.projectTeam.load();
    });
    transport.onNotification(protocol.roomChanged, ({ room }) => this.replace(room.id, room));
    transport.onNotification(protocol.roomRemoved, ({ roomId }) => this.replace(roomId, null));
  }

  async load(folder: string): Promise<void> {
    this.folder = folder;
    this.problem.value = null;
    const changed = (this.changedMeanwhile = new Map<string, protocol.Room | null>());
    try {
      await this.transport.request(protocol.watchServer, {});
      // A team file's first reading asks the coding tools, and the rooms need not wait for that.
      const showing = this.transport.request(protocol.listRooms, { folder }).then(({ rooms }) => {
        if (changed === this.changedMeanwhile) this.show(rooms, changed);
      });
      await Promise.all([this.loadAgents(), showing]);
    } catch (error) {
      if (changed === this.changedMeanwhile) this.problem.value = protocol.errorMessage(error);
    }
    if (changed === this.changedMeanwhile) this.changedMeanwhile = undefined;
  }

  async loadAgents(): Promise<protocol.Agent[]> {
    const { agents, problem = null } = await this.transport.request(protocol.listAgents, {});
    this.teamFileProblem.value = problem;
    return (this.allAgents.value = agents);
  }

  async ensureTeam(): Promise<void> {
    if (this.agents.value?.length) return;
    this.allAgents.value = (await this.transport.request(protocol.ensureTeam, {})).agents;
  }

  refreshTeam(): void {
    this.savingNotices.value = [];
    void this.projectTeam.load();
    // Where the connection is gone, the next one loads the list.
    this.loadAgents().catch(() => undefined);
  }

  async saveTeam(request: typeof protocol.initTeam | typeof protocol.importTeam): Promise<void> {
    const { notices } = await this.transport.request(request, { folder: this.folder ?? '' });
    await Promise.all([this.projectTeam.load(), this.loadAgents()]);
    const lasting = this.projectTeam.value.value?.team?.notices ?? [];
    this.savingNotices.value = notices.filter((notice) => !lasting.includes(notice));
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

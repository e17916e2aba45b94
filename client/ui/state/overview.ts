/** This folder's agents, team file and rooms, kept current by the server's notifications. */
import { computed, signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import { describeAgent } from '../agents/wording.ts';
import type { Transport } from '../transport.ts';
import type { Hub } from './hub.ts';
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
  /** The agents that the person can bring into a room. */
  readonly joinable = computed(() =>
    this.hub.offers('team')
      ? (this.agents.value ?? []).flatMap((agent) =>
          agent.moved ? [] : { id: agent.id, name: agent.name, detail: describeAgent(agent) },
        )
      : this.profiles.value.map(({ id, name }) => ({ id, name, detail: 'Your agent' })),
  );
  /** The hub's other people. Only where there is no team can a first message bring them in. */
  readonly people = signal<protocol.Person[]>([]);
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
  readonly roomsInNeed = computed(
    () => this.rooms.value?.filter((room) => needsPerson(room, this.hub.offers('team'))).length ?? 0,
  );
  /** The person's agents, where no team knows more of them than the hub does. */
  private readonly profiles = signal<protocol.UnconnectedAgent[]>([]);
  private folder: string | undefined;
  /** What changed while the list was on its way, which the list may not show yet. Null is a removal. */
  private changedMeanwhile: Map<string, protocol.Room | null> | undefined;

  constructor(
    private readonly transport: Transport,
    private readonly hub: Hub,
  ) {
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
      const showing = this.transport
        .request(protocol.listRooms, this.hub.isShared.peek() ? {} : { folder })
        .then(({ rooms }) => {
          if (changed === this.changedMeanwhile) this.show(rooms, changed);
        });
      await Promise.all([this.hub.offers('team') ? this.loadAgents() : this.loadProfiles(), showing]);
    } catch (error) {
      if (changed === this.changedMeanwhile) this.problem.value = protocol.errorMessage(error);
    }
    if (changed === this.changedMeanwhile) this.changedMeanwhile = undefined;
  }

  /** The hub announces neither new agents nor new people. */
  async loadProfiles(): Promise<void> {
    const [{ agents }, { people }] = await Promise.all([
      this.transport.request(protocol.listUnconnectedAgents, {}),
      this.transport.request(protocol.listPeople, {}),
    ]);
    this.profiles.value = agents;
    this.people.value = people;
  }

  async loadAgents(): Promise<protocol.Agent[]> {
    const { agents, problem = null } = await this.transport.request(protocol.listAgents, {});
    this.teamFileProblem.value = problem;
    return (this.allAgents.value = agents);
  }

  async ensureTeam(): Promise<void> {
    if (this.agents.value?.length || !this.hub.offers('team')) return;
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
      .filter(
        (room): room is protocol.Room =>
          room?.folder === this.folder || (room?.folder === null && this.hub.isShared.peek()),
      )
      .sort((first, second) => second.updatedAt - first.updatedAt || first.id.localeCompare(second.id));
  }
}

/** With no team, a room's state also covers other people's agents, for which this person can do nothing. */
function needsPerson(
  { archived, state, unverified, participants }: protocol.Room,
  hasTeam: boolean,
): boolean {
  if (!archived && state === 'quiet' && unverified) return true;
  if (archived || !protocol.statesThatNeedThePerson.includes(state)) return false;
  return (
    hasTeam ||
    state === 'paused' ||
    participants.some(({ owner, remote }) => !owner && remote?.state === state)
  );
}

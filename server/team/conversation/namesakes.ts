/** Gives everyone in a room a name of their own, where two owners have chosen the same one. */
import type { AgentHub, PersonHub, RoomAccess, RoomChange } from '../../hub/client/hub.ts';
import type { HubMessage, HubRoom, HubTask, Member } from '../../hub/client/model.ts';
import { findByName } from './mentions.ts';

const ID_CHARACTERS = 4;
const wrapped = new WeakSet<PersonHub>();

/**
 * Agents that share a name become `owner/Name`, and people get the start of their id.
 * Among several owners, every agent also answers to that `fullName`.
 */
export function withDistinctNames<One extends Member>(members: One[]): (One & { fullName?: string })[] {
  if (new Set(members.map(({ ownerId }) => ownerId)).size < 2) return members;
  const hasNamesake = (one: Member, among: Member[]): boolean =>
    among.some((other) => other.ownerId !== one.ownerId && findByName([other], one.name));
  const people = members.filter(({ kind }) => kind === 'person');
  const personName = (id: string): string => {
    const person = people.find((one) => one.id === id);
    const mark = id.slice(0, ID_CHARACTERS);
    if (!person) return mark;
    return hasNamesake(person, people) ? `${person.name}-${mark}` : person.name;
  };
  return members.map((one) => {
    if (one.kind === 'person') return { ...one, name: personName(one.id) };
    const fullName = `${personName(one.ownerId)}/${one.name}`;
    return { ...one, fullName, name: hasNamesake(one, members) ? fullName : one.name };
  });
}

/** The same hub, with distinct names in every room, message and task that it or its agents' clients give. */
export function namedApart(hub: PersonHub): PersonHub {
  if (wrapped.has(hub)) return hub;
  const rosters: Rosters = new Map();
  const names = new RoomNames(hub, rosters);
  const renamed = (change: RoomChange): RoomChange =>
    'message' in change ? { ...change, message: names.message(change.message) } : change;
  const result = overriding(hub, {
    ...names.reads(),
    updateRoom: async (roomId, change) => names.room(await hub.updateRoom(roomId, change)),
    send: async (roomId, message) => names.message(await hub.send(roomId, message)),
    watch: (listener, onEnd) => hub.watch((change) => listener(renamed(change)), onEnd),
    asAgent: (key) => agentNamedApart(hub.asAgent(key), rosters),
  });
  wrapped.add(result);
  return result;
}

function agentNamedApart(hub: AgentHub, rosters: Rosters): AgentHub {
  const names = new RoomNames(hub, rosters);
  return overriding(hub, {
    ...names.reads(),
    async claim(roomId, claim) {
      const { messages, strangers } = await hub.claim(roomId, claim);
      await names.learn(roomId, [...strangers, ...messages.map(({ sender }) => sender)]);
      return {
        messages: messages.map((message) => names.message(message)),
        strangers: strangers.map((stranger) => names.member(roomId, stranger)),
      };
    },
  });
}

/** Each room's participants as last read, under the hub's own names. */
type Rosters = Map<string, Member[]>;

class RoomNames {
  constructor(
    private readonly hub: RoomAccess,
    private readonly rosters: Rosters,
  ) {}

  reads(): Partial<RoomAccess> {
    const { hub } = this;
    return {
      getRoom: async (roomId) => this.room(await hub.getRoom(roomId)),
      listRooms: async () => (await hub.listRooms()).map((room) => this.room(room)),
      listTasks: async (roomId) => (await hub.listTasks(roomId)).map((task) => this.task(roomId, task)),
      createTask: async (roomId, task) => this.task(roomId, await hub.createTask(roomId, task)),
      updateTask: async (roomId, ...change) => this.task(roomId, await hub.updateTask(roomId, ...change)),
      listMessages: async (roomId, range) => {
        const page = await hub.listMessages(roomId, range);
        const senders = page.messages.map(({ sender }) => sender);
        await this.learn(roomId, senders);
        return { ...page, messages: page.messages.map((message) => this.message(message)) };
      },
    };
  }

  /** Reads the room again if one of `members` may have just joined. What was claimed must not be lost over a name. */
  async learn(roomId: string, members: Member[]): Promise<void> {
    const roster = this.rosters.get(roomId) ?? [];
    if (members.every(({ id }) => roster.some((one) => one.id === id))) return;
    const room = await this.hub.getRoom(roomId).catch(() => undefined);
    if (room) this.room(room);
  }

  room(room: HubRoom): HubRoom {
    this.rosters.set(room.id, room.participants);
    return { ...room, participants: withDistinctNames(room.participants) };
  }

  message(message: HubMessage): HubMessage {
    const { roomId, sender, mentions } = message;
    return { ...message, sender: this.member(roomId, sender), mentions: this.references(roomId, mentions) };
  }

  /** Also for one who has left, whose words must not pass for those of a namesake who stayed. */
  member(roomId: string, member: Member): Member {
    const others = (this.rosters.get(roomId) ?? []).filter(({ id }) => id !== member.id);
    if (!findByName(others, member.name)) return member;
    return { ...member, name: withDistinctNames([member, ...others])[0]?.name ?? member.name };
  }

  private task(roomId: string, task: HubTask): HubTask {
    return { ...task, assignees: this.references(roomId, task.assignees) };
  }

  private references<One extends { id: string; name: string }>(roomId: string, references: One[]): One[] {
    return references.map((one) => {
      const member = this.rosters.get(roomId)?.find(({ id }) => id === one.id);
      const name = member && this.member(roomId, member).name;
      return name === undefined || name === member?.name ? one : { ...one, name };
    });
  }
}

function overriding<Hub extends object>(hub: Hub, overrides: Partial<NoInfer<Hub>>): Hub {
  return new Proxy(hub, {
    get(_, key): unknown {
      const value: unknown = Reflect.get(Object.hasOwn(overrides, key) ? overrides : hub, key);
      return typeof value === 'function' ? value.bind(hub) : value;
    },
  });
}

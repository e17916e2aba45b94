/** Rooms as a person uses them. They rest on a hub; `local` adds what this machine knows. */
import { randomUUID } from 'node:crypto';
import type { PersonHub } from '../../hub/client/hub.ts';
import type {
  HubAgent,
  HubMessage,
  HubParticipant,
  HubRoom,
  Member,
  OutgoingMessage,
  RoomUpdate,
} from '../../hub/client/model.ts';
import {
  limits,
  Refusal,
  type Approval,
  type MessageEntry,
  type Room,
  type RoomView,
  type SearchHit,
  type TimelinePage,
} from '../../protocol/index.ts';
import {
  checkMessageText,
  mentionedIn,
  recipientsOf,
  requireByName,
} from '../../team/conversation/addressing.ts';
import { findByName } from '../../team/conversation/mentions.ts';
import { namedApart } from '../../team/conversation/namesakes.ts';
import type { LocalStanding } from '../../team/standing.ts';
import { isToolEvent, messageEntry, taskOf } from './entries.ts';
import { timelinePage, type PageRequest, type TimelineSources } from './history.ts';
import { hasPeople, otherPeople, participantsOf, requireMember } from './members.ts';
import { withHubFacts } from './participants.ts';

export interface LocalRooms {
  standing(room: HubRoom): Promise<LocalStanding>;
  waitingApprovals(roomId: string): Approval[];
  activity: TimelineSources['activity'];
  runsAgent(agentId: string): boolean;
  roomIdsIn(folder: string): Promise<string[]>;
  /** The members in the team file of the room's folder. */
  teamIdsOf(roomId: string): Promise<string[]>;
  stopRoom(roomId: string, reason: string): Promise<void>;
  /** Deletes all that this machine holds of a room. */
  forgetRoom(roomId: string): Promise<void>;
}

export interface TypedMessage {
  text: string;
  with: string[];
  attachmentIds?: string[];
  idempotencyKey?: string;
}

const FULL_ID_LENGTH = 36;
const SEARCH_HITS = 50;
const UNTITLED = 'New room';

export class Rooms {
  constructor(
    readonly hub: PersonHub,
    readonly person: Member,
    private readonly local: LocalRooms,
  ) {
    this.hub = namedApart(hub);
  }

  /** The whole id of the one room whose id starts like this. */
  async resolve(start: string): Promise<string> {
    const wanted = start.trim().toLowerCase();
    if (wanted.length === FULL_ID_LENGTH && (await this.hub.getRoom(wanted).catch(() => undefined)))
      return wanted;
    const [match, ...more] = (await this.hub.listRooms()).filter(
      ({ id }) => wanted !== '' && id.startsWith(wanted),
    );
    if (!match) throw new Refusal('not-found', `No room has the id ${start}. "band rooms" lists them.`);
    if (more.length > 0)
      throw new Refusal(
        'invalid-input',
        `${more.length + 1} rooms start with ${start}. Give more of the id.`,
      );
    return match.id;
  }

  async list(): Promise<Room[]> {
    const rooms = await Promise.all((await this.hub.listRooms()).map((room) => this.present(room)));
    return rooms.sort((a, b) => b.updatedAt - a.updatedAt);
  }

  async describe(roomId: string): Promise<Room> {
    return this.present(await this.hub.getRoom(roomId));
  }

  history(roomId: string, request?: PageRequest): Promise<TimelinePage> {
    return timelinePage({ hub: this.hub, activity: this.local.activity }, roomId, request);
  }

  /** What an agent of this machine reports to the hub is in the timeline already, in full. */
  isShownAsActivity(message: HubMessage): boolean {
    return isToolEvent(message) && this.local.runsAgent(message.sender.id);
  }

  async search(query: string, folder?: string): Promise<{ hits: SearchHit[]; more: boolean }> {
    const roomIds = folder === undefined ? undefined : await this.local.roomIdsIn(folder);
    const { hits, hasMore } = await this.hub.search({ query, roomIds, limit: SEARCH_HITS });
    return {
      hits: hits.map(({ senderName, roomTitle, ...hit }) => ({
        ...hit,
        from: senderName,
        roomTitle: roomTitle ?? UNTITLED,
      })),
      more: hasMore,
    };
  }

  async update(roomId: string, change: RoomUpdate): Promise<Room> {
    // First, or an agent's next message would bring the room back.
    if (change.archived) await this.stopOwnRoom(roomId, 'You archived the room.');
    return this.present(await this.hub.updateRoom(roomId, change));
  }

  async delete(roomId: string): Promise<void> {
    await this.stopOwnRoom(roomId, 'You deleted the room.');
    await this.hub.deleteRoom(roomId);
    await this.local.forgetRoom(roomId);
  }

  async invite(roomId: string, nameOrId: string): Promise<Room> {
    const { id } = requireMember(await otherPeople(this.hub), nameOrId, 'other person on this hub');
    await this.hub.addParticipant(roomId, id);
    return this.describe(roomId);
  }

  async removePerson(roomId: string, nameOrId: string): Promise<void> {
    const people = await participantsOf(this.hub, roomId, 'person');
    const { id } = requireMember(people, nameOrId, 'person in this room');
    await this.hub.removeParticipant(roomId, id);
    if (id !== this.person.id) return;
    await this.local.stopRoom(roomId, 'You left the room.');
    await this.local.forgetRoom(roomId);
  }

  async view(roomId: string): Promise<RoomView> {
    const [room, page, tasks] = await Promise.all([
      this.describe(roomId),
      this.history(roomId),
      this.hub.listTasks(roomId),
    ]);
    return { room, ...page, tasks: tasks.map(taskOf), approvals: this.local.waitingApprovals(roomId) };
  }

  /**
   * Checks the whole first message before it makes a room, so that a refusal leaves none behind.
   * `teamIds` are the members in its folder's team file, who join when nobody is named.
   */
  async create(
    message: TypedMessage & { maxIdleHops?: number; teamIds?: string[] },
    bind: (roomId: string) => Promise<void>,
  ): Promise<string> {
    checkMessageText(message.text);
    const { teamIds = [] } = message;
    const agents = await this.agentsBeside(teamIds);
    if (agents.length === 0)
      throw new Refusal('no-agents', 'There is no agent yet. Add one with "band agent add".');
    const named = [
      ...message.with.map((name) => requireByName(agents, name)),
      ...mentionedIn(message.text, agents),
    ];
    const everyone = teamIds.length > 0 ? teamIds : agents.map(({ id }) => id);
    const memberIds = named.length > 0 ? [...new Set(named.map(({ id }) => id))] : everyone;
    checkSeats(memberIds.length + 1);
    const { id } = await this.hub.createRoom({ memberIds, maxIdleHops: message.maxIdleHops });
    await bind(id);
    return id;
  }

  async send(
    roomId: string,
    { text, with: joining, attachmentIds = [], idempotencyKey = randomUUID() }: TypedMessage,
  ): Promise<MessageEntry> {
    if (attachmentIds.length === 0 || text.trim() !== '') checkMessageText(text);
    const [room, agents] = await Promise.all([
      this.hub.getRoom(roomId),
      this.local.teamIdsOf(roomId).then((teamIds) => this.agentsBeside(teamIds)),
    ]);
    const isPresent = ({ id }: Member): boolean =>
      room.participants.some((participant) => participant.id === id);
    const known: HubParticipant[] = [
      ...room.participants,
      ...agents.filter(({ name }) => !findByName(room.participants, name)),
    ];
    const others = known.filter(({ id }) => id !== this.person.id);
    const mentioned = mentionedIn(text, others);
    const absent = [...joining.map((name) => requireByName(others, name)), ...mentioned].filter(
      (one) => !isPresent(one),
    );
    checkSeats(room.participants.length + new Set(absent.map(({ id }) => id)).size);
    for (const { id } of absent) await this.hub.addParticipant(roomId, id);
    const { leadId } = absent.length > 0 ? await this.hub.getRoom(roomId) : room;

    const isAmongPeople = mentioned.length === 0 && leadId === null && (await hasPeople(this.hub));
    const mentions: OutgoingMessage['mentions'] = isAmongPeople
      ? others.filter(isPresent).map(({ id }) => ({ id, wakes: true }))
      : recipientsOf({ mentioned, leadId, isFirst: room.lastSequence === 0 });
    return messageEntry(await this.hub.send(roomId, { text, mentions, attachmentIds, idempotencyKey }));
  }

  /** In another person's room the hub refuses what follows, and the agents should not have stopped for that. */
  private async stopOwnRoom(roomId: string, reason: string): Promise<void> {
    if ((await this.hub.getRoom(roomId)).ownerId === this.person.id)
      await this.local.stopRoom(roomId, reason);
  }

  /** Whom a name can stand for: a team's members, then the person's own agents whose names are still free. */
  private async agentsBeside(teamIds: string[]): Promise<HubAgent[]> {
    const agents = await this.hub.listAgents();
    const members = teamIds.flatMap((wanted) => agents.find(({ id }) => id === wanted) ?? []);
    return [...members, ...agents.filter(({ name, teamKey }) => !teamKey && !findByName(members, name))];
  }

  async present(room: HubRoom): Promise<Room> {
    const { id, title, createdAt, updatedAt, leadId, ownerId, openTasks, archived, unread } = room;
    const standing = await this.local.standing(room);
    return {
      id,
      title: title ?? UNTITLED,
      createdAt,
      updatedAt,
      leadId,
      ownerId,
      openTasks,
      archived,
      unread,
      ...standing,
      participants: standing.participants.map((one) => withHubFacts(one, room, this.person.id)),
    };
  }
}

/** Before anybody is seated, so that a refusal changes nothing. */
function checkSeats(participants: number): void {
  if (participants <= limits.roomParticipants) return;
  throw new Refusal(
    'too-large',
    `A room holds ${limits.roomParticipants} participants, you included. Name fewer agents.`,
  );
}

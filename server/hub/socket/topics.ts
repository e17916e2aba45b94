/** Which connection has joined which topic, and who may. */
import { limits } from '../../protocol/limits.ts';
import { presentMessage } from '../present.ts';
import { errorAnswer, forbidden, notFound, type Log } from '../refusal.ts';
import type { Change } from '../store/changes.ts';
import { waitingMessages } from '../store/offers.ts';
import { enterRoom, type Store } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import type { Frame, Ref } from '../wire/frame.ts';
import { ActivityWatch } from './activity.ts';
import type { Connection } from './connection.ts';

/** Every topic, by who may join it: a member of the room, or the one agent or person that it names. */
export const topicTable = {
  room: ['chat_room', 'room_participants', 'room_tasks', 'room_activity'],
  agent: ['agent_control', 'agent_rooms', 'agent_contacts'],
  person: ['user_rooms', 'user_agents', 'user_contacts'],
};

/** Well under the limit on unsent data, or a long backlog would get its agent dropped at every join. */
const REPUSHED_BYTES = limits.unsentBytes / 4;

interface Subscription {
  joinRef: Ref;
  /** False while membership is being checked. */
  admitted: boolean;
  /** True while an agent's waiting messages are being read for it. */
  isCatchingUp?: boolean;
  /** The messages pushed around that time. One that is stored just then would otherwise come twice. */
  caughtUp?: Set<string>;
}

export class Topics {
  readonly activity = new ActivityWatch((roomId, event, entry) =>
    this.push(`room_activity:${roomId}`, event, () => entry),
  );
  private readonly subscribers = new Map<string, Map<Connection, Subscription>>();

  constructor(
    private readonly store: Store,
    private readonly log: Log,
  ) {}

  receive(connection: Connection, frame: Frame): void {
    const [joinRef, , topic, event] = frame;
    if (event === 'phx_join') return void this.join(connection, frame);
    if (topic === 'phoenix' && event === 'heartbeat') return connection.reply(frame, 'ok');
    if (event === 'phx_leave') {
      connection.reply(frame, 'ok');
      // A late leave must not end a newer join of the same topic.
      const current = this.subscribers.get(topic)?.get(connection);
      if (current && (joinRef === null || joinRef === current.joinRef)) this.end(topic, connection);
      return;
    }
    const message = 'A socket only joins, leaves and sends heartbeats. Make changes over HTTP.';
    connection.reply(frame, 'error', { reason: 'unknown_event', message });
  }

  /** `payload` is built only if someone is there to get it. */
  push(topic: string, event: string, payload: () => object, to?: (connection: Connection) => boolean): void {
    let text: string | undefined;
    for (const [connection, { admitted }] of this.subscribers.get(topic) ?? []) {
      if (admitted && (to?.(connection) ?? true)) {
        connection.send((text ??= JSON.stringify([null, null, topic, event, payload()])));
      }
    }
  }

  offer({ message, agentIds, isNew }: Change & { type: 'message-offered' }): void {
    const topic = `chat_room:${message.roomId}`;
    const isDue = (connection: Connection): boolean => {
      const subscription = this.subscribers.get(topic)?.get(connection);
      if (!agentIds.includes(connection.member.id) || (isNew && subscription?.caughtUp?.has(message.id)))
        return false;
      if (subscription?.isCatchingUp) subscription.caughtUp?.add(message.id);
      return true;
    };
    this.push(topic, 'message_created', () => presentMessage(message), isDue);
  }

  /** Ends one member's subscriptions to a room, or everyone's. */
  evict(roomId: string, memberId?: string): void {
    for (const topic of topicTable.room.map((name) => `${name}:${roomId}`)) {
      for (const connection of this.subscribers.get(topic)?.keys() ?? []) {
        if (memberId === undefined || connection.member.id === memberId) this.end(topic, connection);
      }
    }
  }

  forget(connection: Connection): void {
    for (const topic of this.subscribers.keys()) this.remove(topic, connection);
  }

  /** Subscribes before the check, so that a removal which commits meanwhile finds the subscription. */
  private async join(connection: Connection, frame: Frame): Promise<void> {
    const [joinRef, , topic] = frame;
    const subscription: Subscription = { joinRef, admitted: false };
    this.subscribers.set(topic, (this.subscribers.get(topic) ?? new Map()).set(connection, subscription));
    const isCurrent = (): boolean => this.subscribers.get(topic)?.get(connection) === subscription;
    const [, name = '', id = ''] = /^(\w{1,32}):([\w-]{1,64})$/.exec(topic) ?? [];
    try {
      await this.authorize(connection.member, name, id);
      if (!isCurrent()) throw forbidden('The subscription ended before it was admitted.');
      subscription.admitted = true;
      connection.reply(
        frame,
        'ok',
        name === 'room_activity' ? { working_agents: this.activity.list(id) } : {},
      );
    } catch (error) {
      if (isCurrent()) this.remove(topic, connection);
      const { status, body } = errorAnswer(error, this.log);
      connection.reply(frame, 'error', {
        reason: status >= 500 ? 'internal_error' : 'unauthorized',
        ...body,
      });
      return;
    }
    if (name === 'chat_room' && connection.member.kind === 'agent')
      await this.catchUp(connection, subscription, id);
  }

  /** Band's SDK rejoins after a dropped socket, but never asks what it missed. */
  private async catchUp(connection: Connection, subscription: Subscription, roomId: string): Promise<void> {
    const caughtUp = new Set<string>();
    Object.assign(subscription, { isCatchingUp: true, caughtUp });
    try {
      let bytes = 0;
      for (const message of await this.store.readRoom(connection.member, roomId, waitingMessages)) {
        if (caughtUp.has(message.id)) continue;
        caughtUp.add(message.id);
        const payload = presentMessage(message);
        this.push(
          `chat_room:${roomId}`,
          'message_created',
          () => payload,
          (each) => each === connection,
        );
        bytes += Buffer.byteLength(JSON.stringify(payload));
        if (bytes > REPUSHED_BYTES) return;
      }
    } catch (error) {
      // The agent may have been removed, or the hub closed, since the join.
      if (connection.isOpen) errorAnswer(error, this.log);
    } finally {
      subscription.isCatchingUp = false;
    }
  }

  private async authorize(member: MemberRow, name: string, id: string): Promise<void> {
    if (topicTable.room.includes(name)) await enterRoom(this.store.database, member, id);
    else if (!topicTable[member.kind].includes(name))
      throw notFound('There is no such topic for this kind of key.');
    else if (id !== member.id) throw forbidden('That topic belongs to someone else.');
  }

  private end(topic: string, connection: Connection): void {
    const subscription = this.subscribers.get(topic)?.get(connection);
    this.remove(topic, connection);
    if (!subscription?.admitted) return;
    connection.send(JSON.stringify([subscription.joinRef, subscription.joinRef, topic, 'phx_close', {}]));
  }

  private remove(topic: string, connection: Connection): void {
    const subscribers = this.subscribers.get(topic);
    subscribers?.delete(connection);
    if (subscribers?.size === 0) this.subscribers.delete(topic);
  }
}

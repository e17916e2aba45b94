/** Which connection has joined which topic, and who may. */
import { errorAnswer, forbidden, notFound, type Log } from '../refusal.ts';
import { enterRoom, type Store } from '../store/store.ts';
import type { MemberRow } from '../store/tables.ts';
import type { Frame, Ref } from '../wire/frame.ts';
import type { Connection } from './connection.ts';

const roomTopics = ['chat_room', 'room_participants', 'room_tasks'];
const ownTopics = { agent: ['agent_control', 'agent_rooms', 'agent_contacts'], person: ['user_rooms'] };

interface Subscription {
  joinRef: Ref;
  /** False while membership is being checked. */
  admitted: boolean;
}

export class Topics {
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

  /** Ends one member's subscriptions to a room, or everyone's. */
  evict(roomId: string, memberId?: string): void {
    for (const topic of roomTopics.map((name) => `${name}:${roomId}`)) {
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
    const subscription = { joinRef, admitted: false };
    this.subscribers.set(topic, (this.subscribers.get(topic) ?? new Map()).set(connection, subscription));
    const isCurrent = (): boolean => this.subscribers.get(topic)?.get(connection) === subscription;
    try {
      await this.authorize(connection.member, topic);
      if (!isCurrent()) throw forbidden('The subscription ended before it was admitted.');
      subscription.admitted = true;
      connection.reply(frame, 'ok');
    } catch (error) {
      if (isCurrent()) this.remove(topic, connection);
      const { status, body } = errorAnswer(error, this.log);
      connection.reply(frame, 'error', {
        reason: status === 500 ? 'internal_error' : 'unauthorized',
        ...body,
      });
    }
  }

  private async authorize(member: MemberRow, topic: string): Promise<void> {
    const [, name = '', id = ''] = /^(\w{1,32}):([\w-]{1,64})$/.exec(topic) ?? [];
    if (roomTopics.includes(name)) await enterRoom(this.store.database, member, id);
    else if (!ownTopics[member.kind].includes(name))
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

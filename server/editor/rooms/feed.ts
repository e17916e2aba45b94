/** Turns changes on the hub and on this machine into ordered events for the clients that follow a room. */
import { EventEmitter } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { HubError, type RoomChange } from '../../hub/client/hub.ts';
import type { HubMessage } from '../../hub/client/model.ts';
import { errorMessage, type Entry, type Room, type RoomEvent } from '../../protocol/index.ts';
import { Serial } from '../../team/serial.ts';
import { hubEntry, taskOf } from './entries.ts';
import { Retries } from './retries.ts';
import type { Rooms } from './rooms.ts';

type Follower = (event: RoomEvent) => void;

interface Followed {
  followers: Set<Follower>;
  /** Hub changes and snapshots take turns here, so that no follower sees them out of order. */
  queue: Serial;
  /** The newest message that the followers have. */
  sequence?: number;
  /** The sequences of the messages that they have whose receipts may still change. */
  unsettled: Set<number>;
}

interface Look {
  again: boolean;
  removed: boolean;
  hurry: AbortController;
  ended?: Promise<void>;
}

/** A room at work changes many times in each hand-off, and a look at each would hold the agents up. */
const WORKING_PAUSE_MS = 100;

export class RoomFeed {
  /** `stale` fires at once for every change; `changed` follows if the room now looks different. */
  readonly events = new EventEmitter<{
    stale: [roomId: string];
    changed: [room: Room];
    removed: [roomId: string];
    /** Each new message or event in any room, as it is pushed. */
    message: [message: HubMessage];
    hub: [change: RoomChange];
  }>();
  private readonly followed = new Map<string, Followed>();
  private readonly refreshing = new Map<string, Look>();
  private readonly lastSent = new Map<string, { text: string; isWorking: boolean }>();
  private readonly retries = new Retries((error) => {
    const isGone = error instanceof HubError && (error.status === 404 || error.code === 'closed');
    if (!isGone) this.log(`A room's followers were not updated: ${errorMessage(error)}`);
  });
  private watching: Promise<void> | undefined;

  constructor(
    private readonly rooms: Rooms,
    private readonly log: (line: string) => void,
  ) {
    this.events.setMaxListeners(0);
  }

  /** One-shot commands never call this, and so never pay for a socket. If it rejects because the hub is away, it goes on trying. */
  watch(): Promise<void> {
    this.watching ??= this.rooms.hub
      .watch(
        (change) => this.onHubChange(change),
        () => this.watchAfterSignIn(),
      )
      .catch((error: unknown) => {
        this.watching = undefined;
        this.retries.after(error, 'watch', () => this.watch());
        throw error;
      });
    return this.watching;
  }

  /** Sends a snapshot and then every event, until the returned function is called. */
  async follow(roomId: string, send: Follower): Promise<() => void> {
    await this.watch();
    const room = this.followed.get(roomId) ?? {
      followers: new Set<Follower>(),
      queue: new Serial(),
      unsettled: new Set<number>(),
    };
    this.followed.set(roomId, room);
    let early: RoomEvent[] | undefined = [];
    const follower: Follower = (event) => (early ? void early.push(event) : send(event));
    const stop = (): void => {
      room.followers.delete(follower);
      if (room.followers.size === 0 && this.followed.get(roomId) === room) this.followed.delete(roomId);
    };
    room.followers.add(follower);
    try {
      await room.queue.run(async () => {
        room.sequence ??= (await this.rooms.hub.getRoom(roomId)).lastSequence;
        const view = await this.rooms.view(roomId);
        this.noteShown(roomId, view.entries);
        send({ type: 'snapshot', view });
        early?.forEach(send);
        early = undefined;
      });
    } catch (error) {
      stop();
      throw error;
    }
    return stop;
  }

  /** Resolves once the followers have every message that is stored now, pushed yet or not. */
  async catchUp(roomId: string): Promise<void> {
    const room = this.followed.get(roomId);
    await Promise.all([this.hurry(roomId), room?.queue.run(() => this.fetchMissed(roomId, room))]);
  }

  /** Resolves once a look that was put off has been taken. */
  async hurry(roomId: string): Promise<void> {
    const look = this.refreshing.get(roomId);
    look?.hurry.abort();
    await look?.ended?.catch(() => undefined);
  }

  /** Entries that a follower has been given, so that their receipts are read again after a time offline. */
  noteShown(roomId: string, entries: Entry[]): void {
    const unsettled = this.followed.get(roomId)?.unsettled;
    for (const entry of entries)
      if (entry.type === 'message' && !isSettled(entry)) unsettled?.add(entry.sequence);
  }

  isFollowed(roomId: string): boolean {
    return this.followed.has(roomId);
  }

  publish(roomId: string, event: RoomEvent): void {
    for (const follower of this.followed.get(roomId)?.followers ?? []) follower(event);
  }

  /** A burst of changes costs one look at the room, and one more if it went on meanwhile. */
  refresh(roomId: string): void {
    this.events.emit('stale', roomId);
    const running = this.refreshing.get(roomId);
    if (running) running.again = true;
    else if (this.followed.has(roomId) || this.events.listenerCount('changed') > 0)
      this.look(roomId).catch((error: unknown) => this.lookLater(roomId, error));
    else this.lastSent.delete(roomId);
  }

  /** A sign-in that expires ends the watch, and a new one brings the link back. */
  private watchAfterSignIn(): void {
    this.watching = undefined;
    const stop = this.rooms.hub.onLink(({ state }) => {
      if (state !== 'online') return;
      stop();
      this.watch().catch((error: unknown) => this.log(errorMessage(error)));
    });
  }

  private lookLater(roomId: string, error: unknown): void {
    this.retries.after(error, `look ${roomId}`, async () => {
      this.events.emit('stale', roomId);
      const running = this.refreshing.get(roomId);
      if (running) running.again = true;
      else await this.look(roomId);
    });
  }

  private look(roomId: string): Promise<void> {
    const state: Look = { again: true, removed: false, hurry: new AbortController() };
    this.refreshing.set(roomId, state);
    return (state.ended = this.lookUntilCurrent(roomId, state));
  }

  private async lookUntilCurrent(roomId: string, state: Look): Promise<void> {
    try {
      while (state.again) {
        if (this.lastSent.get(roomId)?.isWorking)
          await delay(WORKING_PAUSE_MS, undefined, { signal: state.hurry.signal }).catch(() => undefined);
        state.again = false;
        const room = await this.rooms.describe(roomId);
        // An answer that crossed the removal would put the room back in every list.
        if (state.removed) return;
        const text = JSON.stringify(room);
        // A look that a change overtook can mix two moments into a rest that never was.
        const doubtful = state.again && room.state !== 'working' && room.state !== 'needs-approval';
        if (doubtful || text === this.lastSent.get(roomId)?.text) continue;
        this.lastSent.set(roomId, { text, isWorking: room.state === 'working' });
        this.publish(roomId, { type: 'room', room });
        this.events.emit('changed', room);
      }
    } finally {
      this.refreshing.delete(roomId);
    }
  }

  private onHubChange(change: RoomChange): void {
    const { roomId } = change;
    this.events.emit('hub', change);
    if (change.type === 'removed') {
      const running = this.refreshing.get(roomId);
      if (running) running.removed = true;
      this.lastSent.delete(roomId);
      this.events.emit('stale', roomId);
      this.events.emit('removed', roomId);
      return;
    }
    if (change.type === 'message') this.events.emit('message', change.message);
    this.refresh(roomId);
    const room = this.followed.get(roomId);
    room?.queue
      .run(() => this.relay(change, room))
      .catch((error: unknown) => this.retries.after(error, `catch up ${roomId}`, () => this.rejoin(roomId)));
  }

  private async rejoin(roomId: string): Promise<void> {
    const room = this.followed.get(roomId);
    await room?.queue.run(() => this.relay({ type: 'joined', roomId }, room));
  }

  private async relay(change: RoomChange, room: Followed): Promise<void> {
    const { roomId } = change;
    if (room.sequence === undefined) return;
    if (change.type === 'message' || change.type === 'receipts') {
      const { sequence } = change.message;
      if (sequence > room.sequence + 1) await this.fetchMissed(roomId, room);
      else if (sequence > room.sequence || change.type === 'receipts')
        this.publishMessage(room, change.message);
    } else if (change.type === 'joined') {
      await this.fetchReceipts(roomId, room);
      await this.fetchMissed(roomId, room);
    }
    if (change.type === 'tasks' || change.type === 'joined') {
      this.publish(roomId, { type: 'tasks', tasks: (await this.rooms.hub.listTasks(roomId)).map(taskOf) });
    }
  }

  private async fetchMissed(roomId: string, room: Followed): Promise<void> {
    for (let more = room.sequence !== undefined; more;) {
      const { messages, hasMore } = await this.rooms.hub.listMessages(roomId, {
        after: room.sequence,
        limit: 100,
      });
      for (const message of messages) this.publishMessage(room, message);
      more = hasMore;
    }
  }

  private async fetchReceipts(roomId: string, room: Followed): Promise<void> {
    let readUpTo = 0;
    for (const sequence of [...room.unsettled].sort((a, b) => a - b)) {
      if (sequence <= readUpTo) continue;
      const { messages } = await this.rooms.hub.listMessages(roomId, { after: sequence - 1, limit: 100 });
      for (const message of messages) {
        // A page of history can be ahead of the feed, which must not skip what lies between.
        if (room.unsettled.has(message.sequence) && message.sequence <= (room.sequence ?? 0))
          this.publishMessage(room, message);
        readUpTo = message.sequence;
      }
    }
  }

  private publishMessage(room: Followed, message: HubMessage): void {
    if (isSettled(message)) room.unsettled.delete(message.sequence);
    else room.unsettled.add(message.sequence);
    room.sequence = Math.max(room.sequence ?? 0, message.sequence);
    if (!this.rooms.isShownAsActivity(message))
      this.publish(message.roomId, { type: 'entry', entry: hubEntry(message) });
  }
}

/** A failed receipt can go back in the queue. */
function isSettled({ receipts }: { receipts: { state: string }[] }): boolean {
  return receipts.every(({ state }) => state === 'done');
}

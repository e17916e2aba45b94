/** Keeps a socket joined to every room that a member is in, across lost connections. */
import { WireReference } from '../wire/shapes.ts';
import { asHubError, closedError, isShutOut, RateLimit } from './answers.ts';
import { ChannelSocket, type Push } from './channel-socket.ts';
import { withCredential } from './credentials.ts';
import type { HubHttp } from './http.ts';
import { HubError } from './hub.ts';
import { pause, pauseAfter } from './timing.ts';

export interface WatchPlan {
  /** The names of the member's own topics, one of which announces its rooms. */
  ownTopics: string[];
  /** The names of the topics to join for each room. A refusal of the first means that the room is gone. */
  roomTopics: string[];
  onJoined(roomId: string): void;
  onAdded?(roomId: string): void;
  onRemoved?(roomId: string): void;
  /** After any time without a socket, once every room is joined. */
  onReconnected?(): void;
  /** Throws or rejects with a `HubError` if the push cannot be read. */
  onPush(push: Push): void | Promise<void>;
  onEnd?: (reason: HubError) => void;
}

export interface Directory {
  ownId(): Promise<string>;
  roomIds(): Promise<string[]>;
}

export class RoomWatcher {
  private socket?: ChannelSocket;
  private resting?: AbortController;
  private readonly rooms = new Set<string>();
  stopped = false;

  constructor(
    private readonly http: HubHttp,
    private readonly directory: Directory,
    private readonly plan: WatchPlan,
  ) {}

  /** Rejects if the hub refuses the first connection. A hub that is away is waited for, but not by the caller. */
  async start(): Promise<void> {
    const first = await this.connect();
    if (first instanceof HubError && (this.stopped || isFinal(first))) {
      this.stop();
      throw first;
    }
    void this.stayConnected(first);
  }

  stop(): void {
    this.stopped = true;
    this.resting?.abort();
    this.socket?.end(closedError());
    this.http.link.noteSocket(undefined);
  }

  private async stayConnected(first: ChannelSocket | HubError): Promise<void> {
    let failures = 0;
    for (let outcome = first; ;) {
      const since = Date.now();
      const reason = outcome instanceof HubError ? outcome : await outcome.ended;
      if (this.stopped) return;
      if (isFinal(reason)) {
        this.stop();
        return this.plan.onEnd?.(reason);
      }
      // A socket that is dropped as soon as it is joined must not be opened again as fast.
      failures = Date.now() - since > this.http.timing.doubt ? 1 : failures + 1;
      await this.rest(reason, failures);
      if (this.stopped) return;
      outcome = await this.connect();
      if (outcome instanceof ChannelSocket && !this.stopped) this.plan.onReconnected?.();
    }
  }

  private async rest(reason: HubError, failures: number): Promise<void> {
    const { link, timing } = this.http;
    const resting = (this.resting = new AbortController());
    if (reason instanceof RateLimit) return pause(reason.milliseconds, resting.signal);
    const wake = (): void => resting.abort();
    link.events.on('back', wake);
    await pause(pauseAfter(failures, timing), resting.signal);
    link.events.off('back', wake);
  }

  private async connect(): Promise<ChannelSocket | HubError> {
    const { url, credential, link } = this.http;
    try {
      const id = await this.directory.ownId();
      const socket = await withCredential(credential, 'socket', (headers) => this.open(headers));
      // Own topics come first, so that a room added during the listing is announced.
      for (const topic of this.plan.ownTopics) {
        if (!(await socket.join(`${topic}:${id}`)))
          throw new HubError(403, 'forbidden', `The hub refused the topic ${topic}:${id}.`);
      }
      // Rooms known from before are tried too: a refusal is how a removal while offline shows.
      const roomIds = new Set([...(await this.directory.roomIds()), ...this.rooms]);
      await Promise.all([...roomIds].map((roomId) => this.joinRoom(socket, roomId)));
      link.note();
      link.noteSocket(undefined);
      return socket;
    } catch (error) {
      const failure = this.stopped ? closedError() : asHubError(error, url);
      this.socket?.end(failure);
      const ending = await this.socket?.ended;
      this.socket = undefined;
      if (isShutOut(failure)) link.note(failure);
      if (!this.stopped && !isFinal(failure)) link.noteSocket(failure);
      return ending?.code === 'superseded' ? ending : failure;
    }
  }

  private async open(headers: Record<string, string>): Promise<ChannelSocket> {
    if (this.stopped) throw closedError();
    const { url, timing } = this.http;
    const socket: ChannelSocket = new ChannelSocket(url, headers, timing, (push) => {
      this.receive(socket, push).catch((error: unknown) => {
        if (!(error instanceof HubError)) throw error;
        // Joining again tells the listener to read what it missed. A room that has gone has a push of its own.
        if (error.status !== 404) socket.end(new HubError(0, 'missed_push', error.message));
      });
    });
    this.socket = socket;
    await socket.open();
    return socket;
  }

  private async joinRoom(socket: ChannelSocket, roomId: string): Promise<void> {
    this.rooms.add(roomId);
    const [admitted] = await Promise.all(
      this.plan.roomTopics.map((name) => socket.join(`${name}:${roomId}`)),
    );
    if (this.stopped) return;
    if (!admitted) this.forget(roomId);
    else if (this.rooms.has(roomId)) this.plan.onJoined(roomId);
  }

  private forget(roomId: string): void {
    if (this.rooms.delete(roomId)) this.plan.onRemoved?.(roomId);
  }

  private async receive(socket: ChannelSocket, push: Push): Promise<void> {
    const roomId = WireReference.safeParse(push.payload).data?.id;
    if (push.event === 'supersede') {
      socket.end(new HubError(409, 'superseded', 'The agent has connected from somewhere else.'));
    } else if (push.event === 'room_added' && roomId) {
      this.plan.onAdded?.(roomId);
      await this.joinRoom(socket, roomId);
    } else if (push.event === 'room_removed' && roomId) {
      this.forget(roomId);
    } else {
      await this.plan.onPush(push);
    }
  }
}

function isFinal({ code, status }: HubError): boolean {
  // A proxy's own 403 page says nothing of the key.
  return code === 'superseded' || status === 401 || (status === 403 && code !== 'bad_answer');
}

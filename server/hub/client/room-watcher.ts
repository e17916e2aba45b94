/** Keeps a socket joined to every room that a member is in, across lost connections. */
import { WireReference } from '../wire/shapes.ts';
import { ChannelSocket, type Push } from './channel-socket.ts';
import { asHubError, closedError, type HubHttp } from './http.ts';
import { HubError } from './hub.ts';

const RECONNECT_MILLISECONDS = [100, 500, 1000, 2000, 5000, 10_000];
const LONGEST_RECONNECT_MILLISECONDS = 30_000;

export interface WatchPlan {
  /** The member's own topics, one of which announces its rooms. */
  ownTopics: string[];
  /** The names of the topics to join for each room. */
  roomTopics: string[];
  listRoomIds(): Promise<string[]>;
  onJoined(roomId: string): void;
  onAdded?(roomId: string): void;
  onRemoved?(roomId: string): void;
  /** Throws a `HubError` if the push cannot be read. */
  onPush(push: Push): void;
  onEnd?: (reason: HubError) => void;
}

export class RoomWatcher {
  private socket?: ChannelSocket;
  private reconnect?: NodeJS.Timeout;
  private readonly rooms = new Set<string>();
  private stopped = false;

  constructor(
    private readonly http: HubHttp,
    private readonly plan: WatchPlan,
  ) {}

  /** A failure of the first connection is the caller's to handle; later ones are retried. */
  async start(): Promise<void> {
    const socket = await this.connect();
    void socket.ended.then((reason) => this.retry(reason, 0));
  }

  stop(): void {
    this.stopped = true;
    clearTimeout(this.reconnect);
    this.socket?.end(closedError());
  }

  private async connect(): Promise<ChannelSocket> {
    const socket: ChannelSocket = new ChannelSocket(this.http.url, this.http.apiKey, (push) =>
      this.receive(socket, push),
    );
    this.socket = socket;
    try {
      // Own topics come first, so that a room added during the listing is announced.
      for (const topic of this.plan.ownTopics) {
        if (!(await socket.join(topic)))
          throw new HubError(403, 'forbidden', `The hub refused the topic ${topic}.`);
      }
      // Rooms known from before are tried too: a refusal is how a removal while offline shows.
      const roomIds = new Set([...(await this.plan.listRoomIds()), ...this.rooms]);
      await Promise.all([...roomIds].map((roomId) => this.joinRoom(socket, roomId)));
      return socket;
    } catch (error) {
      socket.end(asHubError(error, this.http.url));
      throw await socket.ended;
    }
  }

  private retry(reason: HubError, failures: number): void {
    if (this.stopped) return;
    if (reason.code === 'superseded' || reason.status === 401 || reason.status === 403) {
      this.stopped = true;
      return this.plan.onEnd?.(reason);
    }
    // Jitter keeps the clients of a restarted hub from all returning at once.
    const wait =
      (RECONNECT_MILLISECONDS[failures] ?? LONGEST_RECONNECT_MILLISECONDS) * (0.5 + Math.random() / 2);
    this.reconnect = setTimeout(() => {
      this.connect().then(
        async (socket) => this.retry(await socket.ended, 0),
        (error: unknown) => this.retry(asHubError(error, this.http.url), failures + 1),
      );
    }, wait);
  }

  private async joinRoom(socket: ChannelSocket, roomId: string): Promise<void> {
    this.rooms.add(roomId);
    const admitted = await Promise.all(this.plan.roomTopics.map((name) => socket.join(`${name}:${roomId}`)));
    if (this.stopped) return;
    if (!admitted.every(Boolean)) this.forget(roomId);
    else if (this.rooms.has(roomId)) this.plan.onJoined(roomId);
  }

  private forget(roomId: string): void {
    if (this.rooms.delete(roomId)) this.plan.onRemoved?.(roomId);
  }

  private receive(socket: ChannelSocket, push: Push): void {
    const roomId = WireReference.safeParse(push.payload).data?.id;
    try {
      if (push.event === 'supersede') {
        socket.end(new HubError(409, 'superseded', 'The agent has connected from somewhere else.'));
      } else if (push.event === 'room_added' && roomId) {
        this.plan.onAdded?.(roomId);
        this.joinRoom(socket, roomId).catch((error: unknown) => socket.end(asHubError(error, this.http.url)));
      } else if (push.event === 'room_removed' && roomId) {
        this.forget(roomId);
      } else {
        this.plan.onPush(push);
      }
    } catch (error) {
      if (!(error instanceof HubError)) throw error;
      // Joining again tells the listener to read what it missed.
      socket.end(error);
    }
  }
}

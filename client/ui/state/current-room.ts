/** The room on screen: a snapshot from the server, then its events through the shared reducer. */
import { batch, signal, type Signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';

/** A message to centre and focus, or a waiting approval whose Approve control takes the focus. */
export type RoomTarget = { sequence: number } | { approvalId: string };

export class CurrentRoom {
  /** Null while the list of rooms shows. */
  readonly id: Signal<string | null>;
  /** Null until the snapshot arrives. It stays on screen while the connection is down. */
  readonly view = signal<protocol.RoomView | null>(null);
  readonly problem = signal<string | null>(null);
  readonly target = signal<RoomTarget | null>(null);

  constructor(
    private readonly transport: Transport,
    id: string | null,
  ) {
    this.id = signal(id);
    transport.onNotification(protocol.roomEvent, ({ roomId, event }) => {
      if (roomId !== this.id.value) return;
      if (event.type === 'snapshot') this.view.value = event.view;
      else if (this.view.value) this.view.value = protocol.reduceRoom(this.view.value, event);
    });
    transport.onNotification(protocol.roomRemoved, ({ roomId }) => {
      if (roomId === this.id.value) this.show(null);
    });
  }

  show(id: string | null, target?: RoomTarget): void {
    this.target.value = target ?? null;
    const roomId = this.id.value;
    if (id === roomId) return;
    // Closing fails only when the room or the connection is gone, which ends its events too.
    if (roomId) this.transport.request(protocol.closeRoom, { roomId }).catch(() => undefined);
    batch(() => {
      this.id.value = id;
      this.view.value = null;
    });
    void this.load();
  }

  async load(): Promise<void> {
    const roomId = this.id.value;
    this.problem.value = null;
    if (!roomId) return;
    try {
      await this.transport.request(protocol.openRoom, { roomId });
    } catch (error) {
      if (roomId === this.id.value) this.problem.value = protocol.errorMessage(error);
    }
  }

  async loadEarlier(): Promise<void> {
    const before = this.view.value;
    if (!before?.earlier) return;
    const { room, earlier } = before;
    const page = await this.transport.request(protocol.roomHistory, { roomId: room.id, earlier });
    const view = this.view.value;
    // After another room or a new snapshot, the page no longer adjoins what is on screen.
    if (view?.room.id === room.id && view.earlier === earlier) {
      this.view.value = protocol.withEarlierPage(view, page);
    }
  }
}

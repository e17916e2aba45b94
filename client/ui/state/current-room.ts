/** The room on screen: opening and closing it, its filter, and where in it the person was sent. */
import { batch, signal, type Signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import { RoomVisit } from './room-visit.ts';
import { createStored, type Stored } from './stored.ts';

/** A message to centre and focus, or a waiting approval whose Approve control takes the focus. */
export type RoomTarget = { sequence: number } | { approvalId: string };

export class CurrentRoom {
  /** Null while the list of rooms shows. */
  readonly id: Signal<string | null>;
  /** It stays on screen while the connection is down. */
  readonly visit: Signal<RoomVisit | null>;
  readonly problem = signal<string | null>(null);
  readonly focusApprovalId = signal<string | null>(null);

  constructor(
    private readonly transport: Transport,
    id: string | null,
  ) {
    this.id = signal(id);
    this.visit = signal(id ? new RoomVisit(transport, id) : null);
    transport.onNotification(protocol.roomEvent, ({ roomId, event }) => {
      if (roomId === this.id.value) this.visit.value?.receive(event);
    });
    transport.onNotification(protocol.roomRemoved, ({ roomId }) => {
      if (roomId === this.id.value) this.show(null);
      // A filter that stays behind does no harm.
      this.storedFilter(roomId)
        .write(null)
        .catch(() => undefined);
    });
  }

  show(id: string | null, target?: RoomTarget): void {
    const roomId = this.id.peek();
    if (id !== roomId) {
      // Closing fails only when the room or the connection is gone, which ends its events too.
      if (roomId) this.transport.request(protocol.closeRoom, { roomId }).catch(() => undefined);
      batch(() => {
        this.id.value = id;
        this.visit.value = id ? new RoomVisit(this.transport, id) : null;
      });
      void this.load();
    }
    this.focusApprovalId.value = null;
    if (target && 'sequence' in target) this.visit.peek()?.showMessage(target.sequence);
    // After a frame without it, so that a second Open on the same approval is a change too.
    else if (target) requestAnimationFrame(() => (this.focusApprovalId.value = target.approvalId));
  }

  async load(): Promise<void> {
    const visit = this.visit.peek();
    this.problem.value = null;
    if (!visit) return;
    const { roomId } = visit;
    try {
      if (!visit.view.peek()) visit.filter.value = (await this.storedFilter(roomId).read()) ?? {};
      if (visit === this.visit.peek()) await this.transport.request(protocol.openRoom, { roomId });
    } catch (error) {
      if (visit === this.visit.peek()) this.problem.value = protocol.errorMessage(error);
    }
  }

  async setFilter(filter: protocol.TimelineFilter): Promise<void> {
    const visit = this.visit.peek();
    if (!visit) return;
    visit.setFilter(filter);
    await this.storedFilter(visit.roomId).write(visit.isFiltered ? filter : null);
  }

  private storedFilter(roomId: string): Stored<protocol.TimelineFilter> {
    return createStored(this.transport, 'folder', `filter.${roomId}`, protocol.TimelineFilter);
  }
}

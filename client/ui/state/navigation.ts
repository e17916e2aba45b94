/** Which tab and room are on screen. The window is told of that, and can ask for another. */
import { batch, computed, effect, signal, type ReadonlySignal } from '@preact/signals';
import type { Link } from '../bridge.ts';
import { insertText, reveal, showingRoom, type Reveal } from '../shell.ts';
import type { Transport } from '../transport.ts';
import type { CurrentRoom } from './current-room.ts';

export type Tab = 'chats' | 'agents' | 'sessions';

export class Navigation {
  readonly tab = signal<Tab>('chats');
  /** A room stays open behind the other tabs, but nobody sees it there. */
  readonly shownRoomId = computed(() => (this.tab.value === 'chats' ? this.currentRoom.id.value : null));
  /** There is space for a list and what it opens, side by side. */
  readonly wide = signal(false);

  constructor(
    transport: Transport,
    link: ReadonlySignal<Link>,
    private readonly currentRoom: CurrentRoom,
  ) {
    const width = window.matchMedia('(min-width: 840px)');
    this.wide.value = width.matches;
    width.addEventListener('change', () => (this.wide.value = width.matches));

    transport.onNotification(reveal, (place) => this.go(place));
    transport.onNotification(insertText, () => (this.tab.value = 'chats'));
    effect(() => {
      if (link.value.state !== 'connected') return;
      // If this is lost, so is the connection, and the next one is told again.
      transport.request(showingRoom, { roomId: this.shownRoomId.value }).catch(() => undefined);
    });
  }

  go(place: Reveal): void {
    batch(() => {
      this.tab.value = place.target === 'agents' ? 'agents' : 'chats';
      if (place.target === 'chats') this.currentRoom.show(null);
      if (place.target === 'room') this.currentRoom.show(place.roomId);
      if (place.target === 'approval') this.currentRoom.show(place.roomId, { approvalId: place.approvalId });
      if (place.target === 'message') this.currentRoom.show(place.roomId, { sequence: place.sequence });
    });
  }
}

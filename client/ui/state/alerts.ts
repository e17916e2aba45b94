/** The alerts that the page shows itself, in a window that has no notifications of its own. */
import { effect, signal } from '@preact/signals';
import { approvalChanged, hostAlert, roomRemoved, type Alert } from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';
import type { Navigation } from './navigation.ts';

const MOST_SHOWN = 3;

export class Alerts {
  /** Oldest first, with at most one of each type for a room. */
  readonly shown = signal<Alert[]>([]);

  constructor(
    transport: Transport,
    private readonly navigation: Navigation,
  ) {
    transport.onNotification(hostAlert, (alert) => {
      this.drop(({ type, roomId }) => type === alert.type && roomId === alert.roomId);
      this.shown.value = [...this.shown.value, alert].slice(-MOST_SHOWN);
    });
    transport.onNotification(approvalChanged, ({ approval }) => {
      if (approval.ending)
        this.drop((alert) => alert.type === 'approval' && alert.approvalId === approval.id);
    });
    transport.onNotification(roomRemoved, ({ roomId }) => this.drop((alert) => alert.roomId === roomId));
    effect(() => {
      const roomId = navigation.shownRoomId.value;
      this.drop((alert) => alert.roomId === roomId);
    });
  }

  open(alert: Alert): void {
    const { roomId } = alert;
    this.dismiss(alert);
    if (alert.type === 'approval')
      this.navigation.go({ target: 'approval', roomId, approvalId: alert.approvalId });
    else if (alert.type === 'mention')
      this.navigation.go({ target: 'message', roomId, sequence: alert.sequence });
    else this.navigation.go({ target: 'room', roomId });
  }

  dismiss(alert: Alert): void {
    this.drop((other) => other === alert);
  }

  private drop(matches: (alert: Alert) => boolean): void {
    this.shown.value = this.shown.peek().filter((alert) => !matches(alert));
  }
}

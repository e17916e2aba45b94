/** Tells the server that a room is read, once its newest message is really before the person's eyes. */
import { markRead, type MessageEntry } from '../../../server/protocol/index.ts';
import type { Transport } from '../transport.ts';

export class ReadMark {
  private newest = 0;
  private inSight = 0;
  private marked = 0;
  private suspended = false;

  constructor(
    private readonly transport: Transport,
    private readonly roomId: string,
  ) {}

  /** Takes every message, hidden by a filter or not. True if it is the newest so far. */
  noteMessage({ sequence }: MessageEntry): boolean {
    if (sequence <= this.newest) return false;
    this.newest = sequence;
    return true;
  }

  /** The timeline's last message while it is in sight, and 0 otherwise. */
  noteInSight(sequence: number): void {
    this.inSight = sequence;
    this.check();
  }

  /** Being sent to a message reads nothing. The person's next key, click or scroll in the room resumes. */
  suspend(): void {
    this.suspended = true;
  }

  resume(): void {
    this.suspended = false;
    this.check();
  }

  check(): void {
    const { roomId, inSight: sequence, marked } = this;
    if (this.suspended || sequence <= marked || sequence < this.newest) return;
    if (document.visibilityState !== 'visible' || !document.hasFocus()) return;
    this.marked = sequence;
    // The next look at the room tries again.
    this.transport.request(markRead, { roomId, sequence }).catch(() => (this.marked = marked));
  }
}

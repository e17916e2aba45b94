/** Tells the server whether this window has the focus and which room it shows, so that it can place alerts. */
import type { hostAttention, ParamsOf } from '../../server/protocol/index.ts';

type Report = ParamsOf<typeof hostAttention>;

export interface WindowFacts {
  connected: boolean;
  focused: boolean;
  /** Whether the sidebar can be seen. Its page lives on while it is hidden. */
  visible: boolean;
  /** The room that the page has open. */
  roomId: string | null;
}

export class Attention {
  private facts: WindowFacts = { connected: false, focused: false, visible: false, roomId: null };
  private reported: Report | undefined;

  constructor(private readonly send: (report: Report) => void) {}

  /** The room that the page has open, whether or not it can be seen. */
  get roomId(): string | null {
    return this.facts.roomId;
  }

  update(change: Partial<WindowFacts>): void {
    this.facts = { ...this.facts, ...change };
    const { connected, focused, visible, roomId } = this.facts;
    const before = this.reported;
    this.reported = connected ? { focused, roomId: visible ? roomId : null } : undefined;
    if (!this.reported) return;
    if (before?.focused !== focused || before.roomId !== this.reported.roomId) this.send(this.reported);
  }
}

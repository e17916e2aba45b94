/** Knows whether the hub can be reached, and keeps asking while it cannot. */
import { EventEmitter } from 'node:events';
import { isShutOut, Outage } from './answers.ts';
import { HubError, type HubLink } from './hub.ts';
import { pause, pauseAfter, type Timing } from './timing.ts';

export class Link {
  /** `lost` and `back` are about calls alone, and `lost` fires at each failed look. */
  readonly events = new EventEmitter<{ changed: [link: HubLink]; lost: [outage: Outage]; back: [] }>();
  private calls: HubLink = { state: 'online' };
  private socketFault?: string;
  private announced: HubLink = { state: 'online' };
  private looking?: Promise<void>;
  private isProbing = false;

  constructor(
    /** One try at a call that changes nothing. */
    private readonly probe: () => Promise<unknown>,
    private readonly timing: Timing,
    private readonly closing: AbortSignal,
  ) {
    this.events.setMaxListeners(0);
  }

  get current(): HubLink {
    return this.announced;
  }

  get isAway(): boolean {
    return this.calls.state === 'offline';
  }

  /** Takes note of how a call ended. A refusal of that call alone shows a hub that is there. */
  note(failure?: unknown): void {
    const wasAway = this.isAway;
    if (failure instanceof Outage) this.calls = { state: 'offline', detail: failure.message };
    else if (isShutOut(failure)) this.calls = { state: 'unauthorized', detail: failure.message };
    else if (failure !== undefined && (!(failure instanceof HubError) || failure.status === 0)) return;
    else this.calls = { state: 'online' };
    this.announce();
    if (this.isAway) void this.probeUntilBack();
    else if (wasAway) this.events.emit('back');
  }

  /** Calls that work are not enough while nothing is pushed. */
  noteSocket(failure: HubError | undefined): void {
    this.socketFault = failure?.message;
    this.announce();
  }

  /** Callers that come during a look share it. */
  look(): Promise<void> {
    this.looking ??= this.probe()
      .then(
        () => this.note(),
        (error: unknown) => {
          this.note(error);
          if (error instanceof Outage) this.events.emit('lost', error);
        },
      )
      .finally(() => (this.looking = undefined));
    return this.looking;
  }

  private async probeUntilBack(): Promise<void> {
    if (this.isProbing) return;
    this.isProbing = true;
    for (let failures = 1; this.isAway && !this.closing.aborted; failures++) {
      await pause(pauseAfter(failures, this.timing), this.closing, { ref: false });
      if (this.isAway) await this.look();
    }
    this.isProbing = false;
  }

  private announce(): void {
    const { calls, socketFault } = this;
    const link: HubLink =
      calls.state === 'online' && socketFault ? { state: 'offline', detail: socketFault } : calls;
    if (link.state === this.announced.state || this.closing.aborted) return;
    this.announced = link;
    this.events.emit('changed', link);
  }
}

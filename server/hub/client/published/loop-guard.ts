/** Pauses this machine's agents in a room where agents only talk, since a published hub has no such guard. */
import { DEFAULT_MAX_IDLE_HOPS, NO_PROGRESS_FACTOR } from '../../hop-limits.ts';
import type { HubRoom, Progress } from '../model.ts';

export class LoopGuard {
  maxIdleHops = DEFAULT_MAX_IDLE_HOPS;
  pause: HubRoom['pause'] = null;
  private idleHops = 0;
  private noProgressHops = 0;

  constructor(private readonly onChange: () => void) {}

  /** Effort never lifts a pause: by then the person has been asked. */
  count(hops: 0 | 1, progress?: Partial<Progress>): void {
    this.idleHops = progress?.usedTools || progress?.changedFiles ? 0 : this.idleHops + hops;
    this.noProgressHops = progress?.changedFiles ? 0 : this.noProgressHops + hops;
    if (hops === 0 || this.pause) return;
    if (this.idleHops >= this.maxIdleHops) this.pause = { reason: 'idle-hops', hops: this.idleHops };
    else if (this.noProgressHops >= this.maxIdleHops * NO_PROGRESS_FACTOR)
      this.pause = { reason: 'no-progress', hops: this.noProgressHops };
    if (this.pause) this.onChange();
  }

  lift(): void {
    this.idleHops = this.noProgressHops = 0;
    if (!this.pause) return;
    this.pause = null;
    this.onChange();
  }
}

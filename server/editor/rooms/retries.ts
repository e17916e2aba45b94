/** Tries work again that failed because the hub was away. */
import { HubError } from '../../hub/client/hub.ts';

const FIRST_MILLISECONDS = 250;
const LONGEST_MILLISECONDS = 5000;

export class Retries {
  private readonly waiting = new Set<string>();

  /** `onFault` gets each failure that waiting will not mend. */
  constructor(private readonly onFault: (error: unknown) => void) {}

  /** Of the failures with one `key`, only one waits at a time. */
  after(error: unknown, key: string, work: () => Promise<unknown>, wait = FIRST_MILLISECONDS): void {
    if (!isPassing(error)) return this.onFault(error);
    if (this.waiting.has(key)) return;
    this.waiting.add(key);
    setTimeout(() => {
      this.waiting.delete(key);
      work().catch((next: unknown) => this.after(next, key, work, Math.min(wait * 2, LONGEST_MILLISECONDS)));
    }, wait).unref();
  }
}

function isPassing(error: unknown): boolean {
  if (!(error instanceof HubError) || error.code === 'closed') return false;
  return error.status === 0 || error.status === 429 || error.status >= 500;
}

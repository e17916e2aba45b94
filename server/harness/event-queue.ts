/** Turns values that arrive by callback into an async generator, for one reader. */
export class EventQueue<Event> {
  private waiting: Event[] = [];
  private ended = false;
  /** Set while the reader has dealt with everything, and waits for more. */
  private wake: (() => void) | undefined;
  private readonly awaitingReader = new Set<() => void>();

  /** Ignored after `end`, so a late callback cannot follow the last event. */
  push(event: Event): void {
    if (this.ended) return;
    this.waiting.push(event);
    this.wakeReader();
  }

  /** The reader still gets what was pushed before. */
  end(): void {
    this.ended = true;
    this.wakeReader();
    for (const release of this.awaitingReader) release();
  }

  /**
   * Resolves once the reader has dealt with all that was pushed, so that it can stop what would come next.
   * `signal` ends the wait, for a reader that is itself waiting for the writer to stop.
   */
  caughtUp(signal?: AbortSignal): Promise<void> {
    if (this.wake || this.ended || signal?.aborted) return Promise.resolve();
    return new Promise((resolve) => {
      const release = (): void => {
        this.awaitingReader.delete(release);
        signal?.removeEventListener('abort', release);
        resolve();
      };
      this.awaitingReader.add(release);
      signal?.addEventListener('abort', release);
    });
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event, void> {
    while (this.waiting.length > 0 || !this.ended) {
      if (this.waiting.length === 0) {
        for (const release of this.awaitingReader) release();
        await new Promise<void>((resolve) => (this.wake = resolve));
      }
      yield* this.waiting.splice(0);
    }
  }

  private wakeReader(): void {
    this.wake?.();
    this.wake = undefined;
  }
}

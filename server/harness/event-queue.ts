/** Turns values that arrive by callback into an async generator, for one reader. */
export class EventQueue<Event> {
  private waiting: Event[] = [];
  private ended = false;
  private wake: (() => void) | undefined;

  /** Ignored after `end`, so a late callback cannot follow the last event. */
  push(event: Event): void {
    if (this.ended) return;
    this.waiting.push(event);
    this.wake?.();
  }

  /** The reader still gets what was pushed before. */
  end(): void {
    this.ended = true;
    this.wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Event, void> {
    while (this.waiting.length > 0 || !this.ended) {
      if (this.waiting.length === 0) await new Promise<void>((resolve) => (this.wake = resolve));
      yield* this.waiting.splice(0);
    }
  }
}

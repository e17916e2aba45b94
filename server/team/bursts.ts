/** Runs keyed work once for a burst of requests, and once more if the burst went on meanwhile. */
export class Bursts {
  private readonly running = new Map<string, { again: boolean }>();

  constructor(private readonly work: (key: string) => Promise<void>) {}

  /** Only the call that began a burst waits for it, and hears of its failure. */
  async run(key: string): Promise<void> {
    const running = this.running.get(key);
    if (running) return void (running.again = true);
    const state = { again: true };
    this.running.set(key, state);
    try {
      while (state.again) {
        state.again = false;
        await this.work(key);
      }
    } finally {
      this.running.delete(key);
    }
  }
}

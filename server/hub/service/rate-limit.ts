/** Allows so many events a minute for each key, all at once or spread out. */
const MINUTE = 60_000;

/** Bounds the memory that a crowd of addresses can take. */
const MOST_KEYS = 100_000;

export class RateLimit {
  /** When each key's allowance is whole again, the least recently used first. */
  private readonly wholeAt = new Map<string, number>();

  /** 0 is no limit. */
  constructor(readonly perMinute: number) {}

  /** Counts one event and answers 0, or counts nothing and answers with the seconds to wait. */
  take(key: string, now = performance.now()): number {
    if (this.perMinute === 0) return 0;
    const owed = Math.max((this.wholeAt.get(key) ?? now) - now, 0) + MINUTE / this.perMinute;
    // Rounding keeps the sum of a minute's shares from passing the minute.
    const excess = Math.round((owed - MINUTE) * 1000) / 1000;
    if (excess > 0) return Math.ceil(excess / 1000);
    this.wholeAt.delete(key);
    this.wholeAt.set(key, now + owed);
    for (const [oldest, wholeAt] of this.wholeAt) {
      if (wholeAt > now && this.wholeAt.size <= MOST_KEYS) break;
      this.wholeAt.delete(oldest);
    }
    return 0;
  }
}

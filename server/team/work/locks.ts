/** One holder at a time for each key, in the order asked. */
export class Locks {
  private readonly last = new Map<string, Promise<unknown>>();

  isHeld(key: string): boolean {
    return this.last.has(key);
  }

  /** `signal` ends only the wait, with its reason. */
  hold<Result>(key: string, step: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const earlier = this.last.get(key);
    const result = untilSettled(earlier, signal).then(step);
    const released = Promise.allSettled([earlier, result]).then(() => {
      if (this.last.get(key) === released) this.last.delete(key);
    });
    this.last.set(key, released);
    return result;
  }
}

function untilSettled(earlier: Promise<unknown> | undefined, signal: AbortSignal | undefined): Promise<void> {
  if (!earlier) return Promise.resolve();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new Error(String(signal?.reason)));
    if (signal?.aborted) return giveUp();
    signal?.addEventListener('abort', giveUp);
    void earlier.then(() => {
      signal?.removeEventListener('abort', giveUp);
      resolve();
    });
  });
}

/** Held by real path while Band writes into a folder, whichever room or account it writes for. */
export const folderLocks = new Locks();

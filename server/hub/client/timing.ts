/** How long the client waits for a hub, in milliseconds. */
import { setTimeout as delay } from 'node:timers/promises';

export const TIMING = {
  /** Silence on a call after which the hub is asked whether it is there at all. */
  doubt: 3000,
  /** Silence that ends that question, a socket's upgrade, and a call while the hub is known to be away. */
  probe: 5000,
  /** Silence after which a call that is safe to repeat is first tried again, perhaps on another replica. */
  firstAnswer: 10_000,
  answer: 30_000,
  /** For a call with no answer to take effect, before the hub is searched for its result. */
  landing: 1000,
  /** Between heartbeats. A socket that says nothing from one to the next is dead. */
  heartbeat: 10_000,
  /** Between tries; the last holds from then on. */
  pauses: [0, 100, 500, 1000, 2500],
  /** How long in all a call that does not wait for the hub still waits for a rate limit. */
  rateLimit: 60_000,
};
export type Timing = typeof TIMING;

/** A hub in the same process is never away, so its silence only means a busy machine. */
export const EMBEDDED_TIMING: Timing = { ...TIMING, doubt: 30_000, probe: 30_000, firstAnswer: 30_000 };

/** Jitter keeps the clients of a restarted hub from all returning at once. */
export function pauseAfter(failures: number, { pauses }: Timing): number {
  return (pauses[Math.min(failures, pauses.length - 1)] ?? 0) * (0.5 + Math.random() / 2);
}

/** Ends early, and quietly, on the signal. */
export async function pause(milliseconds: number, signal: AbortSignal, { ref = true } = {}): Promise<void> {
  // A timer that overflows 32 bits would fire at once.
  await delay(Math.min(milliseconds, 2 ** 31 - 1), undefined, { signal, ref }).catch(() => undefined);
}

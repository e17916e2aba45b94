/** Clocks, percentiles and memory. Memory is read from Linux's /proc. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

/** By nearest rank. */
export function percentile(rank: number, samples: number[]): number {
  assert.ok(samples.length > 0, 'Nothing was measured.');
  return samples.toSorted((one, other) => one - other)[Math.ceil((rank / 100) * samples.length) - 1]!;
}

export const median = (samples: number[]) => percentile(50, samples);

export async function millisecondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function residentMebibytes(pid: number): number {
  return Number(/^VmRSS:\s+(\d+) kB/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1]) / 1024;
}

/** An uneven pause keeps a measure from falling into step with a timer in what it measures. */
export function pauseBetween(least: number, most: number): Promise<void> {
  return delay(least + Math.random() * (most - least));
}

export async function using<Part extends { dispose(): Promise<void> }, Result>(
  making: Promise<Part>,
  work: (part: Part) => Promise<Result>,
): Promise<Result> {
  const part = await making;
  try {
    return await work(part);
  } finally {
    await part.dispose();
  }
}

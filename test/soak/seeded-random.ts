import { createHash } from 'node:crypto';

/** Each call gives a whole number below `limit`. The same seed and purpose give the same series. */
export function seededRandom(seed: number, purpose: string): (limit: number) => number {
  let draws = 0;
  return (limit) =>
    createHash('sha256').update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() % limit;
}

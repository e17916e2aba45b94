/** Seeds and sizes of the fuzz tests. `BAND_FUZZ_SEED` picks other inputs, and `BAND_FUZZ_TIMES` multiplies their number. */
import assert from 'node:assert/strict';
import { createContext, Script } from 'node:vm';
import fc from 'fast-check';

const SEED = wholeNumber('BAND_FUZZ_SEED');
const TIMES = wholeNumber('BAND_FUZZ_TIMES');

/** Work under this is too little to compare, and holds nobody up. */
const SLIGHT_MICROSECONDS = 100_000;
const PARTS = 40;
/** A quadratic parser takes `PARTS` times as long on the whole as on its parts. */
const ALLOWED_FACTOR = 8;

/** Mocha's own limit cannot interrupt a parser that never yields. */
const HANG_MILLISECONDS = 30_000;
const BOUNDED_CALL = new Script('call()');
const context = createContext();

export function fuzzRuns(runs: number): { seed: number; numRuns: number } {
  return { seed: SEED, numRuns: runs * TIMES };
}

const ODD = ['\0', '\r', '\t', '\u0085', '\u2028', '\ufeff', '\ud83d', '😀', 'İ', 'ß', '字', '\u0301\u0316'];

/** Mostly the pieces that a parser gives a meaning to, and some that it does not expect. */
export function textOf(pieces: string[], maxLength = 40): fc.Arbitrary<string> {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    fc.constantFrom(...ODD),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  return fc.array(piece, { maxLength, size: 'max' }).map((some) => some.join(''));
}

export interface Growth {
  pieces: string[];
  length: number;
  runs: number;
  /** Openings and repeated units that were once slow. */
  known?: [start: string, unit: string][];
}

/** Repeats a few pieces up to `length`. It counts processor time, which a busy machine does not stretch. */
export async function assertLinear(parse: (text: string) => unknown, growth: Growth): Promise<void> {
  const { pieces, length, runs, known = [] } = growth;
  const workFor = async (text: string, times: number) => {
    context.call = () => parse(text);
    const before = process.cpuUsage();
    for (let round = 0; round < times; round++)
      await BOUNDED_CALL.runInContext(context, { timeout: HANG_MILLISECONDS });
    return process.cpuUsage(before).user;
  };
  const unit = textOf(pieces, 3).filter(Boolean);
  const property = fc.asyncProperty(textOf(pieces, 2), unit, textOf(pieces, 1), async (start, unit, end) => {
    const [part, whole] = [length / PARTS, length].map((size) => start + ''.padEnd(size, unit) + end);
    // Collecting garbage or compiling may fall into one try, but not into all.
    for (let tries = 1; ; tries++) {
      const work = await workFor(whole!, 1);
      if (work < SLIGHT_MICROSECONDS) return;
      const inParts = await workFor(part!, PARTS);
      if (work < ALLOWED_FACTOR * inParts) return;
      assert.ok(tries < 3, `The whole took ${work} µs, and its parts ${inParts} µs.`);
    }
  });
  const { seed, numRuns } = fuzzRuns(runs);
  const examples = known.map(([start, unit]): [string, string, string] => [start, unit, 'x']);
  await fc.assert(property, { seed, numRuns: numRuns + examples.length, examples, endOnFailure: true });
}

function wholeNumber(variable: string): number {
  const value = Number(process.env[variable] || 1);
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new Error(`${variable} must be a whole number above 0.`);
}

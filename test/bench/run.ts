/** `npm run bench -- [NAME…]`: prints each measure beside its baseline, and fails if one misses its target. */
import { availableParallelism, loadavg } from 'node:os';
import { checkpoint } from './checkpoint.ts';
import { handOff } from './hand-off.ts';
import { hubPush } from './hub-push.ts';
import { longRoom } from './long-room.ts';
import { promptSize } from './prompt-size.ts';
import { meetsTarget, table, type Row } from './row.ts';
import { start } from './start.ts';
import { typing } from './typing.ts';

const benchmarks: Record<string, () => Promise<Row[]>> = {
  'hand-off': handOff,
  'prompt-size': promptSize,
  start,
  'long-room': longRoom,
  typing,
  checkpoint,
  'hub-push': hubPush,
};

const known = Object.keys(benchmarks);
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown || process.platform !== 'linux') {
  console.error(
    unknown
      ? `There is no benchmark "${unknown}". Choose from ${known.join(', ')}.`
      : 'The benchmarks read /proc, so run them on Linux.',
  );
  process.exit(2);
}

console.error(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0]!.toFixed(2)}`);
const rows: Row[] = [];
for (const name of names) {
  console.error(`Measuring ${name}…`);
  rows.push(...(await benchmarks[name]!()));
}
console.log(table(rows));
process.exitCode = rows.some((row) => meetsTarget(row) === false) ? 1 : 0;

/** `npm run soak -- faults|memory …`: the long runs of docs/survival.md. Fails if a promise is broken. */
import { randomInt } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { Command, InvalidArgumentError } from 'commander';
import { runFaults, type FaultRun, type FaultRunOptions } from './faults.ts';
import { findGrowth, measureMemory } from './memory.ts';
import { findBrokenPromises } from './verdict.ts';

const atLeast = (least: number) => (text: string) => {
  if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
  throw new InvalidArgumentError(`Give a whole number of at least ${least}.`);
};

function conclude(problems: string[], success: string): never {
  console.log(problems.length > 0 ? problems.join('\n') : success);
  process.exit(problems.length > 0 ? 1 : 0);
}

function summarize({ injuries, jobs, timeline, resumptions }: FaultRun): string {
  const endings = timeline.flatMap((entry) =>
    entry.type === 'approval' ? [entry.approval.ending?.type] : [],
  );
  const withdrawn = endings.filter((type) => type === 'withdrawn').length;
  const messages = timeline.filter(({ type }) => type === 'message').length;
  return (
    `${injuries.length} faults, ${jobs} jobs, ${messages} messages, ${endings.length} approvals ` +
    `(${withdrawn} withdrawn), ${resumptions.length} presses of Start or Retry.`
  );
}

const program = new Command('npm run soak --');
if (process.platform !== 'linux') program.error('The soak runs read /proc, so run them on Linux.');
program
  .command('faults')
  .description('kill and cut at random points of a long conversation')
  .option('--seed <number>', 'decides the faults and their points', atLeast(0), randomInt(1_000_000))
  .option('--points <count>', 'how many faults', atLeast(1), 200)
  .option('--embedded', 'use the embedded hub instead of a shared one')
  .action(async (options: FaultRunOptions) => {
    console.log(`Seed ${options.seed}`);
    const run = await runFaults({ ...options, report: console.log });
    const record = `test/output/faults-${options.seed}.json`;
    mkdirSync('test/output', { recursive: true });
    writeFileSync(record, JSON.stringify(run, null, 2));
    console.log(`${summarize(run)} The room and the server's log are in ${record}.`);
    conclude(findBrokenPromises(run), 'Nothing was lost, doubled, left waiting or left running.');
  });
program
  .command('memory')
  .description("watch the server's memory over a long conversation")
  .option('--turns <count>', 'how many turns the agents take', atLeast(500), 5000)
  .action(async ({ turns }: { turns: number }) =>
    conclude(findGrowth(await measureMemory(turns, console.log)), 'Memory stayed flat.'),
  );
await program.parseAsync();

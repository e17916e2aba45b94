/** Checks, changes, undo and budgets, from the `band` command. */
import assert from 'node:assert/strict';
import { type Band, createBand } from '../../rig/band.ts';
import { editFile, readFile, say } from '../../rig/model/steps.ts';
import { requireProgram } from '../../rig/prerequisite.ts';

const CHECK = 'grep green colour.txt || { printf "\\033[2Jnot green\\n"; exit 7; }';

describe("a room's work in the terminal", () => {
  let band: Band;
  beforeEach(async () => {
    const files = { 'colour.txt': 'red\n', 'package.json': '{ "scripts": { "test": "node --test" } }\n' };
    band = await createBand({ tools: ['claude-code'], files });
    await band.run(['agent', 'add', 'Engineer', '--harness', 'claude-code', '--permission', 'edit']);
  });
  afterEach(() => band.dispose());

  it('exits 3 until the check passes, shows each diff, and undoes what no later edit touches', async () => {
    band.model.script('', [
      readFile('colour.txt'),
      editFile('colour.txt', 'red', 'blue'),
      say('All pass.'),
      say('It is fine.'),
    ]);
    const failing = await band.run(['run', 'Paint it', '--check', CHECK, '--budget', '5', '--json']);
    assert.deepEqual([failing.code, failing.events.at(-1)?.status], [3, 'unverified']);
    const room: string = failing.events[0]!.id;
    const card = failing.events.findLast(({ type }) => type === 'result-card')!;
    assert.deepEqual([card.status, card.checks.results[0].exitCode], ['unverified', 7]);
    assert.match((await band.run(['rooms'])).stdout, / unverified .*Paint it.*\n {2}.*check/i);
    assert.match((await band.run(['status'])).stdout, /^Needs attention[^]* unverified +Paint it/);
    const paused = await band.run(['run', '--room', room, '--token-budget', '10']);
    assert.equal(paused.code, 3, paused.stderr);
    assert.match(paused.stdout, /^Paused .*\nContinue with a higher budget: .* --token-budget N\n$/m);

    band.model.script('', [
      readFile('colour.txt'),
      editFile('colour.txt', 'blue', 'green'),
      say('Green now.'),
    ]);
    const passing = await band.run(['run', '--room', room, 'Green, I meant', '--token-budget', '900000']);
    assert.equal(passing.code, 0, passing.stderr);
    assert.match(
      passing.stdout,
      /Done and verified\n[^]*Files +1 file, \+1 -1\n +colour\.txt \(\+1 -1\)\n +Checks +passed\n[^]*Review +no reviewer\n +Time .*\n +Cost +<?\$/,
    );
    const { stdout: log } = await band.run(['log', room, '--activity']);
    assert.match(log, /✗ Checks failed\n.*failed with exit code 7.*\n +not green\n/);
    assert.doesNotMatch(log, /\p{Cc}\[/u);
    assert.deepEqual((await band.run(['budget', room, '--json'])).events[0]?.room.limit, {
      usd: 5,
      tokens: 900_000,
    });

    const [second, first] = (await band.run(['changes', room, '--json'])).events.map(({ turnId }) =>
      turnId.slice(0, 8),
    );
    assert.match(
      (await band.run(['changes', room, '--turn', first])).stdout,
      /colour\.txt[^]*\n {2}-red\n {2}\+blue\n/,
    );
    const refused = await band.run(['undo', first]);
    assert.deepEqual([refused.code, band.project.read('colour.txt')], [2, 'green\n']);
    assert.match(refused.stdout, /colour\.txt: [^]*<<<<<<<[^]*green[^]*red/);
    for (const turn of [second, first]) assert.equal((await band.run(['undo', turn])).code, 0);
    assert.equal(band.project.git('status', '--porcelain'), '');
    band.model.assertFinished();
  });

  it('offers to raise a budget that is used up, and to accept unverified work', async function () {
    requireProgram(this, { names: ['scriptreplay'], install: "Install util-linux (Debian's bsdutils)." });
    band.model.script('', [
      readFile('colour.txt'),
      editFile('colour.txt', 'red', 'blue'),
      say('Blue.'),
      say('So be it.'),
    ]);
    const run = band.startOnTerminal(['run', 'Paint it', '--check', CHECK]);
    await run.waitForText(/Not done[^]*Reply \(c to continue, a to accept, Enter to finish\) › /);
    assert.doesNotMatch(run.stdout, /Cost so far|band accept/);
    run.write('a\r');
    await run.waitForText(/Accepted by you[^]*Reply \(Enter to finish\) › /);

    const room: string = (await band.run(['rooms', '--json'])).events[0]!.id;
    assert.match(
      (await band.run(['budget', room, '--usd', '0.0001', '--tokens', '10'])).stdout,
      /^Room .*\(reached\)\nToday +no limit\n$/,
    );
    band.model.script('', [say('Welcome.')]);
    run.write('Thanks\r');
    await run.waitForText(/Reply \(a higher budget, such as \d+ tokens, Enter to finish\) › /);
    run.write('900000 tokens\r');
    await run.waitForText(/Reply \(a higher budget, such as \$1, Enter to finish\) › /);
    run.write('1,50\r');
    await run.waitForText(/"1,50" is no amount[^]*Reply .* › /);
    run.write('$5\r');
    await run.waitForText(/Welcome\.[^]*Reply \(Enter to finish\) › /);
    run.write('\r');
    assert.equal((await run.finished).code, 0);
  });

  it('suggests checks, and names the fix for bad input', async () => {
    assert.match((await band.run(['checks'])).stdout, /^No checks are set[^]*npm test +package\.json/);
    for (const [words, fix] of [
      [['run', 'Work', '--check', ' '], /It is empty/],
      [['run', 'Work', '--budget', '0'], /above 0/],
      [['run', 'Work', '--budget', '1,50'], /such as 2\.50/],
      [['budget', '--usd', '5'], /either a room or --day/],
      [['checks', '--set', 'true'], /Name the room/],
      [['undo', 'nothing'], /band changes/],
    ] as const) {
      const { code, stderr } = await band.run([...words]);
      assert.equal(code, 2, stderr);
      assert.match(stderr, fix);
    }
  });
});

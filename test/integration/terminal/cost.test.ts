/** Cost in the terminal, with a real tool that reports dollars and one that reports only tokens. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { ensurePriceFile } from '../../../server/protocol/index.ts';
import { hold, say, withUsage } from '../../rig/model/steps.ts';
import { ARCHITECT, architect, ENGINEER, engineer, openWindow, useTeams } from '../../rig/team.ts';

const usage = { inputTokens: 100_000, cachedInputTokens: 40_000, outputTokens: 10_000 };

describe('cost in the terminal', () => {
  const makeTeam = useTeams();

  it('adds up by request, agent and room, through new prices, a restart, a rename and a removal', async () => {
    const band = await makeTeam([architect, { ...engineer, model: 'gpt-5.5' }]);
    band.model.script(ARCHITECT, [say('@Engineer Build it.'), say('It is built.')]);
    band.model.script(ENGINEER, [withUsage(say('Built.'), usage), withUsage(say('@user Again.'), usage)]);
    const first = await band.run(['run', 'Build it']);
    const room = /^Room (\w{8})/m.exec(first.stdout)![1]!;
    // At $5, $0.50 and $30: $0.30 + $0.02 + $0.30.
    assert.match(
      first.stdout,
      /^Finished · .* \(partly estimated\)\n {2}Architect +<?\$0\.\d\d · 2,100 tokens\n {2}Engineer +\$0\.62 \(estimated\) · 110,000 tokens\n/m,
    );

    await band.run(['server', 'stop']);
    const result = (await band.run(['run', '@Engineer Again', '--room', room, '--json'])).events.at(-1)!;
    assert.deepEqual([result.costUsd, result.costEstimated, result.agents.length], [0.62, true, 1]);

    await band.run([
      'prices',
      'set',
      'OpenAI/GPT-5.5',
      '--input',
      '10',
      '--cached-input',
      '0',
      '--output',
      '40',
    ]);
    await band.run(['agent', 'edit', 'Architect', '--name', 'Planner']);
    await band.run(['agent', 'remove', 'Engineer']);
    const { events } = await band.run(['cost', room, '--json']);
    const ofType = (wanted: string) => events.filter(({ type }) => type === wanted);
    assert.deepEqual(
      ofType('turn-cost').map(({ agent }) => agent),
      ['Planner', 'Engineer', 'Planner', 'Engineer'],
    );
    assert.deepEqual(
      ofType('agent-cost').map(({ name, removed, cost }) => [name, removed, cost.estimatedUsd]),
      [
        ['Planner', false, 0],
        ['Engineer', true, 2],
      ],
    );
    assert.match((await band.run(['cost', room])).stdout, /^Engineer \(removed\) +2 +220,000 +~\$2\.00$/m);
    const log = await band.run(['log', room, '--activity']);
    assert.deepEqual(
      log.stdout.match(/Request cost: .*/g)?.map((line) => line.replace(/1\.0\d/, '1')),
      [
        'Request cost: $1 (partly estimated) · 112,100 tokens',
        'Request cost: $1 (estimated) · 110,000 tokens',
      ],
    );
    assert.match(
      (await band.run(['cost'])).stdout,
      /^Total \$2\.0\d \(partly estimated\) · 222,100 tokens$/m,
    );

    const { file } = await (await band.connect()).request(ensurePriceFile, {});
    writeFileSync(file, '{\n"models": {\n"gpt-5.5": { "input": "ten" } } }');
    const [prices, rooms] = [await band.run(['prices', '--json']), await band.run(['rooms'])];
    assert.deepEqual([prices.code, prices.events[0]?.source, rooms.code], [2, 'built-in', 0]);
    for (const { stderr } of [prices, rooms]) assert.match(stderr, /prices\.json, line 3: "input" must be/);
    assert.match(rooms.stdout, / ~\$1\.2\d +Build it/);
    assert.match((await band.run(['prices', 'unset', 'gpt-5.5'])).stdout, /now costs \$5\.00 input/);
    assert.equal((await band.run(['prices', 'set', 'x', '--input', '1,5', '--output', '2'])).code, 2);
  });

  it('keeps a turn that a crash cut off unknown, also in the request that carries on', async () => {
    const band = await makeTeam([{ ...engineer, model: 'gpt-5.5' }]);
    const never = hold(say('Never sent.'));
    band.model.script(ENGINEER, [never, withUsage(say('Done.'), usage)]);
    const { id } = await (await openWindow(band)).start('Go.');
    await never.reached;
    await band.killServer();
    assert.match((await band.run(['cost', id])).stdout, / lost +unknown +unknown +unknown +unknown$/m);

    await band.run(['run', '--room', id]);
    const { events } = await band.run(['log', id, '--activity', '--json']);
    assert.deepEqual(
      events.flatMap(({ type, cost }) =>
        type === 'cost' ? [[cost.usd, cost.knownUsd, cost.uncountedTurns]] : [],
      ),
      [[null, 0.62, 1]],
    );
  });
});

/** Each turn on the real Claude Code and Codex is charged for its own model requests, however it began or ended. */
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { AgentEvent } from '../../../server/harness/coding-agent.ts';
import { harnessTitles } from '../../../server/protocol/vocabulary.ts';
import { PriceTable } from '../../../server/team/cost/price-table.ts';
import { defaultUsage, fail, holdMidStream, runCommand, say, withUsage } from '../../rig/model/steps.ts';
import { toolPath } from '../../rig/tools.ts';
import { collect, marker, ofType, only, useBench, type Bench } from './bench.ts';

const usageOf = (events: AgentEvent[]) => only(events, 'session-result').usage;

function assertRequests(events: AgentEvent[], count: number) {
  const { inputTokens, cachedInputTokens, outputTokens } = usageOf(events);
  assert.deepEqual(
    [inputTokens, cachedInputTokens, outputTokens],
    [defaultUsage.inputTokens, defaultUsage.cachedInputTokens, defaultUsage.outputTokens].map(
      (each) => each * count,
    ),
  );
}

for (const type of ['claude-code', 'codex'] as const) {
  describe(`what a turn on ${harnessTitles[type]} used`, () => {
    const open = useBench(type);

    /** Codex names no price. Claude Code's is a multiple of the price of a turn with one request. */
    function assertCharged(events: AgentEvent[], count: number, single: AgentEvent[]) {
      assertRequests(events, count);
      const { costUsd } = usageOf(events);
      if (type === 'codex') return assert.equal(costUsd, null);
      assert.ok(usageOf(single).costUsd! > 0);
      assert.equal(costUsd?.toFixed(8), (usageOf(single).costUsd! * count).toFixed(8));
    }

    async function converseOutsideBand({ model, project, environment }: Bench): Promise<string> {
      model.script('', [withUsage(say('Outside.'), { inputTokens: 7000 })]);
      const words =
        type === 'codex' ? ['exec', '--json', 'Hello'] : ['--print', '--output-format', 'json', 'Hello'];
      const run = promisify(execFile)(toolPath(type), words, { cwd: project.path, env: environment });
      run.child.stdin?.end();
      return /"(?:session|thread)_id":"(.+?)"/.exec((await run).stdout)![1]!;
    }

    it('leaves out what came before: in a conversation begun outside Band, and before a restart', async () => {
      const bench = await open();
      const sessionId = await converseOutsideBand(bench);
      const agent = bench.agent();
      assert.deepEqual(await agent.start(sessionId), { sessionId, resumed: true });
      assertRequests(await bench.turn(agent, [fail(500, 'Down.')]), 0);
      const resumed = await bench.turn(agent, [say('One.')]);
      const warm = await bench.turn(agent, [say('Two.')]);
      await agent.close();
      const later = bench.agent();
      await later.start(sessionId);
      const restarted = await bench.turn(later, [say('Three.')]);
      await bench.processes.killTool();
      const afterKill = await bench.turn(later, [say('Four.')]);
      for (const events of [resumed, warm, restarted, afterKill]) assertCharged(events, 1, warm);
    });

    it('holds the requests made before an abort or a crash, and passes none on to the next turn', async () => {
      const bench = await open();
      const agent = bench.agent({ permission: 'full' });
      const single = await bench.turn(agent, [say('One.')]);
      // A dollar budget can stop a turn half-way only if the table knows the tool's default model.
      assert.ok(new PriceTable([]).find(only(single, 'session-start').model!));
      const cutShort = async (end: () => Promise<void>) => {
        const long = await bench.longCommand();
        const turn = bench.turn(agent, [runCommand('true'), runCommand(long.command)]);
        await long.started;
        await end();
        return turn;
      };

      assertCharged(await cutShort(() => agent.abort()), 2, single);
      assertCharged(await bench.turn(agent, [say('Two.')]), 1, single);

      bench.model.script(marker, [runCommand('true'), holdMidStream(say('Never finished.'))]);
      const midAnswer = await collect(
        agent.runSession('Go on.'),
        (event) => event.type === 'text-delta' && agent.abort(),
      );
      // Anthropic's protocol gives the input when an answer begins, and OpenAI's only when it ends.
      assert.equal(usageOf(midAnswer).inputTokens, defaultUsage.inputTokens * (type === 'codex' ? 1 : 2));
      assertCharged(await bench.turn(agent, [say('Three.')]), 1, single);

      const crashed = await cutShort(() => bench.processes.killTool());
      assertRequests(crashed, 2);
      assert.deepEqual(ofType(crashed, 'usage').at(-1)?.usage, usageOf(crashed));
      assert.equal(usageOf(crashed).costUsd, null);
      assertCharged(await bench.turn(agent, [say('Four.')]), 1, single);

      await bench.turn(agent, [withUsage(say('Long.'), { inputTokens: 990_000 })]);
      const compacted = await bench.turn(agent, [say('Five.')]);
      only(compacted, 'context-compacted');
      assertCharged(compacted, 2, single);
    });
  });
}

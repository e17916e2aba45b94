/** What `CodingAgent` promises about failures, checked against each real coding tool. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { inspectTool, modeNamesOf } from '../../../server/harness/inspect-tool.ts';
import { ToolReport } from '../../../server/protocol/tool-report.ts';
import { fail, hold, say } from '../../rig/model/steps.ts';
import { blocksOf, describeContract, marker, only, outcomeOf, speaksAcp } from './bench.ts';

describeContract('failures', (type, open) => {
  it('reports a model error, a refused key and a usage limit, and goes on', async () => {
    const bench = await open();
    const agent = bench.agent();
    const error = only(await bench.turn(agent, [fail(400, 'The model is unwell')]), 'error');
    assert.equal(error.reason, 'model-error');
    assert.match(error.message, /The model is unwell/);
    // Some tools try again several times before they give up.
    const headers = speaksAcp(type) ? { 'retry-after-ms': '1', 'retry-after': '0' } : undefined;
    bench.model.respond(marker, () => fail(429, 'Limit reached', { type: 'usage_limit_reached', headers }));
    assert.equal(only(await bench.turn(agent, []), 'error').reason, 'usage-limit');
    bench.model.respond(marker, () => fail(401, 'Bad key'));
    assert.equal(only(await bench.turn(agent, []), 'error').reason, 'signed-out');
    assert.deepEqual(blocksOf(await bench.turn(agent, [say('Well again.')])), ['Well again.']);
  });

  it('aborts a turn whose model request is never answered', async () => {
    const bench = await open();
    const agent = bench.agent();
    const silence = hold(say('Never sent.'));
    const turn = bench.turn(agent, [silence]);
    await silence.reached;
    await agent.abort();
    assert.equal(outcomeOf(await turn), 'aborted');
  });

  it('refuses to start signed out, or with an unknown effort, and leaves no process', async () => {
    const signedOut = await open({ signedOut: [type] });
    await assert.rejects(signedOut.agent().start(), { reason: 'signed-out', message: /login/ });
    assert.equal(only(await signedOut.turn(signedOut.agent(), []), 'error').reason, 'signed-out');
    const bench = await open();
    await assert.rejects(bench.agent({ effort: 'heroic' }).start(), {
      reason: 'bad-setting',
      message: /heroic/,
    });
    for (const { processes, model } of [signedOut, bench]) {
      assert.deepEqual([processes.running, model.requests], [[], []]);
    }
  });

  it('says when the tool is not where the setting points', async () => {
    const bench = await open();
    const command = join(bench.root, 'missing');
    await assert.rejects(bench.agent({ command }).start(), { reason: 'not-installed' });
    assert.equal(only(await bench.turn(bench.agent({ command }), []), 'error').reason, 'not-installed');
    const report = await inspectTool({ harness: type, command, ...bench });
    assert.equal(report.status, 'not-installed');
    assert.ok(report.problem?.includes(command));
  });

  it('is inspected with no model request, signed in or out', async () => {
    const bench = await open();
    const report = ToolReport.parse(await inspectTool({ harness: type, ...bench }));
    assert.deepEqual([report.status, report.foundBy], ['ready', 'path']);
    assert.match(report.version!, /^\d+\.\d+\.\d+/);
    // With a provider of the person's own, Copilot lists no models.
    if (type === 'copilot') assert.deepEqual(report.models, []);
    else assert.ok(report.models.find((model) => model.isDefault)?.efforts.includes('high'));
    assert.deepEqual(report.modes, await modeNamesOf(type));
    assert.deepEqual([bench.processes.running, bench.model.requests], [[], []]);

    const signedOut = await inspectTool({ harness: type, ...(await open({ signedOut: [type] })) });
    assert.equal(signedOut.status, 'signed-out');
    assert.match(signedOut.problem!, /login/);
  });
});

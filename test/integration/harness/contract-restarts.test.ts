/** What `CodingAgent` promises about restarts, checked against each real coding tool. */
import assert from 'node:assert/strict';
import { harnessTitles } from '../../../server/protocol/vocabulary.ts';
import { runCommand, say } from '../../rig/model/steps.ts';
import { blocksOf, describeContract, marker, ofType, only, sendMessageTool } from './bench.ts';

describeContract('restarts', (type, open) => {
  it('resumes a conversation in a new process, with changed role text and its room tools', async () => {
    const bench = await open();
    const first = bench.agent();
    const { sessionId } = only(await bench.turn(first, [say('Noted.')], 'Remember teal.'), 'session-start');
    await first.close();

    const second = bench.agent({
      roleText: `${marker} who now reviews.`,
      roomTools: [sendMessageTool([])],
    });
    assert.deepEqual(await second.start(sessionId), { sessionId, resumed: true });
    const events = await bench.turn(second, [say('Teal.')]);
    const request = bench.model.requests.at(-1)!;
    assert.match(request.userTexts.join(), /Remember teal\./);
    assert.match(request.instructions, /who now reviews/);
    assert.ok(request.tools.includes('mcp__band__send_message'));
    assert.deepEqual([blocksOf(events), ofType(events, 'tool-use')], [['Teal.'], []]);
    assert.equal(only(events, 'session-result').usage.inputTokens, 1000);
  });

  it('says at the start when a conversation cannot be resumed, and begins a new one', async () => {
    const bench = await open();
    const agent = bench.agent();
    const unknown = '0199a213-81c0-7800-8aa1-bbab2a035a53';
    const { sessionId, resumed } = await agent.start(unknown);
    assert.equal(resumed, false);
    assert.notEqual(sessionId, unknown);
    assert.deepEqual(blocksOf(await bench.turn(agent, [say('Fresh.')])), ['Fresh.']);
    assert.equal(bench.processes.running.length, 1);
  });

  it('reports a crash in a turn, ends its command, and starts again, also after dying idle', async () => {
    const bench = await open();
    const agent = bench.agent({ permission: 'full' });
    const { sessionId } = only(await bench.turn(agent, [say('Noted.')], 'Remember teal.'), 'session-start');
    const long = await bench.longCommand();
    const turn = bench.turn(agent, [runCommand(long.command)]);
    await long.started;
    await bench.processes.killTool();

    const events = await turn;
    assert.equal(only(events, 'error').reason, 'crashed');
    assert.ok(only(events, 'error').message.includes(harnessTitles[type]));
    assert.equal(only(events, 'session-result').usage.costUsd, null);
    await long.gone;

    assert.deepEqual(await agent.start(sessionId), { sessionId, resumed: true });
    await bench.processes.killTool();
    assert.deepEqual(await agent.start(sessionId), { sessionId, resumed: true });
    assert.deepEqual(blocksOf(await bench.turn(agent, [say('Teal.')])), ['Teal.']);
    assert.match(bench.model.requests.at(-1)!.userTexts.join(), /Remember teal\./);
  });
});

/** What `CodingAgent` promises about turns, checked against each real coding tool. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { type Harness } from '../../../server/protocol/vocabulary.ts';
import { holdMidStream, readFile, roomTool, runCommand, say, together } from '../../rig/model/steps.ts';
import {
  blocksOf,
  collect,
  describeContract,
  marker,
  ofType,
  only,
  outcomeOf,
  sendMessageTool,
} from './bench.ts';

/** A model that is not the tool's default, and what the tool calls it in a request. */
const otherModels: Record<Harness, [string, RegExp]> = {
  'claude-code': ['sonnet', /^claude-sonnet/],
  codex: ['gpt-5.5', /^gpt-5\.5$/],
  copilot: ['gpt-5.4', /^gpt-5\.4$/],
  omp: ['scripted/scripted-2', /^scripted-2$/],
  opencode: ['scripted-2', /^scripted-2$/],
};

describeContract('turns', (type, open) => {
  it('starts without a model request, then streams turns from one warm process', async () => {
    const bench = await open();
    const agent = bench.agent();
    const { sessionId, resumed } = await agent.start();
    assert.equal(resumed, false);
    assert.equal(bench.model.requests.length, 0);
    const spawned = bench.processes.spawned.length;

    const first = await bench.turn(agent, [say('Héllo 👋 there')], 'First prompt');
    assert.equal(first[0], only(first, 'session-start'));
    assert.equal(only(first, 'session-start').sessionId, sessionId);
    assert.deepEqual(blocksOf(first), ['Héllo 👋 there']);
    assert.equal(outcomeOf(first), 'completed');

    const second = await bench.turn(agent, [say('Again')], 'Second prompt');
    const { inputTokens, cachedInputTokens, outputTokens } = only(second, 'session-result').usage;
    assert.deepEqual([inputTokens, cachedInputTokens, outputTokens], [1000, 200, 50]);
    assert.match(bench.model.requests[1]!.userTexts.join(), /First prompt.*Second prompt/s);
    assert.equal(bench.processes.spawned.length, spawned);
  });

  it('gives the model its role, skills, room tools, model and effort, and no teammate tools', async () => {
    const bench = await open();
    bench.put(
      'private/band/skills/band-room/SKILL.md',
      '---\nname: band-room\ndescription: How to behave in a room.\n---\nSee references/sharing.md.\n',
    );
    const reference = bench.put('private/band/skills/band-room/references/sharing.md', 'Share evidence.\n');
    const [model, modelInRequest] = otherModels[type];
    const agent = bench.agent({
      skillsRoot: join(bench.root, 'private/band'),
      roomTools: [sendMessageTool([])],
      model,
      effort: 'high',
    });
    await bench.turn(agent, [readFile(reference), say('Read.')]);

    const [request, next] = bench.model.requests;
    assert.match(request!.instructions, /You are Engineer, who implements\./);
    assert.match(JSON.stringify(request!.body), /band-room.{0,40}How to behave in a room\./);
    assert.deepEqual(
      request!.tools.filter((name) =>
        /send_?message|spawn|^agent|_agent|^task|^hub|list_?agents|cron|wakeup|workflow/i.test(name),
      ),
      ['mcp__band__send_message'],
    );
    assert.match(request!.model, modelInRequest);
    assert.equal(request!.effort, 'high');
    assert.match(next!.latestInput, /Share evidence\./);
    assert.deepEqual(bench.asked, []);
  });

  it('passes a prompt on as plain text', async () => {
    const bench = await open({ files: { 'notes.txt': 'inlined by mistake\n' } });
    const prompt = '/compact @notes.txt {"a":"b & %PATH%"}';
    assert.equal(outcomeOf(await bench.turn(bench.agent(), [say('Seen.')], prompt)), 'completed');
    assert.ok(
      bench.model.requests[0]!.userTexts.some((text) => text.replaceAll('\u2060', '').includes(prompt)),
    );
    assert.doesNotMatch(JSON.stringify(bench.model.requests[0]!.body), /inlined by mistake/);
  });

  it('runs room tools unasked, even read-only, and shows the model their errors', async () => {
    const bench = await open();
    const sent: string[] = [];
    const agent = bench.agent({ permission: 'read-only', roomTools: [sendMessageTool(sent)] });
    const events = await bench.turn(agent, [
      together(say('Sending.'), roomTool('send_message', { content: 'Ready' })),
      roomTool('send_message', { content: '' }),
      roomTool('send_message', {}),
      say('Sent.'),
    ]);

    assert.deepEqual(sent, ['Ready']);
    assert.deepEqual(bench.asked, []);
    assert.deepEqual(blocksOf(events), ['Sending.', 'Sent.']);
    const [use] = ofType(events, 'tool-use');
    assert.deepEqual([use!.kind, use!.name, use!.input], ['room', 'send_message', { content: 'Ready' }]);
    const results = ofType(events, 'tool-result');
    assert.deepEqual(results[0], {
      type: 'tool-result',
      id: use!.id,
      output: 'Stored as message 1.',
      isError: false,
    });
    assert.deepEqual(
      results.map((result) => result.isError),
      [false, true, true],
    );
    assert.match(bench.model.requests[2]!.latestInput, /A message cannot be empty\./);

    // Each request is reported once, as a running total, and those that called tools before the answer begins.
    const usages = ofType(events, 'usage');
    assert.deepEqual(
      usages.map(({ usage }) => [usage.inputTokens, usage.cachedInputTokens, usage.outputTokens]),
      [1, 2, 3, 4].map((requests) => [1000 * requests, 200 * requests, 50 * requests]),
    );
    assert.ok(events.indexOf(usages[2]!) < events.findLastIndex(({ type }) => type === 'text-delta'));
    const { model } = only(events, 'session-start');
    assert.equal(model?.replace('scripted/', ''), bench.model.requests[0]!.model);
    assert.equal(usages[0]!.usage.model, model);
  });

  it('joins texts to a running command, in order and cutting nothing short', async () => {
    const bench = await open();
    const agent = bench.agent({ permission: 'full' });
    const long = await bench.longCommand();
    assert.equal(await agent.join('Too early'), false);
    const turn = bench.turn(agent, [runCommand(`${long.command} && echo finished`)]);
    bench.model.respond(marker, () => say('Noted.'));
    await long.started;
    if (type === 'copilot' || type === 'omp') {
      // A second prompt would cancel the turn, so the text has to wait for the next one.
      assert.equal(await agent.join('Note one'), false);
      await long.finish();
      assert.match(only(await turn, 'tool-result').output, /finished/);
      return;
    }
    for (const text of ['Note one', 'Note two', 'Note three']) assert.equal(await agent.join(text), true);
    await long.finish();

    const events = await turn;
    assert.equal(outcomeOf(events), 'completed');
    assert.match(only(events, 'tool-result').output, /finished/);
    assert.equal(ofType(events, 'input-taken').length, 3);
    const types = events.map((event) => event.type);
    assert.ok(types.indexOf('tool-result') < types.indexOf('input-taken'));
    assert.ok(types.lastIndexOf('input-taken') < types.lastIndexOf('text-delta'));
    assert.match(JSON.stringify(bench.model.requests.at(-1)!.body), /Note one.*Note two.*Note three/);
    assert.equal(await agent.join('Too late'), false);
  });

  it('does not join while the model speaks, and can abort there', async () => {
    const bench = await open();
    const agent = bench.agent();
    bench.model.script(marker, [holdMidStream(say('A long answer\nthat never ends'))]);
    const events = await collect(agent.runSession('Speak.'), async (event) => {
      if (event.type !== 'text-delta') return;
      assert.equal(await agent.join('A note'), false);
      await agent.abort();
    });
    assert.equal(outcomeOf(events), 'aborted');
    assert.deepEqual(blocksOf(await bench.turn(agent, [say('Back.')])), ['Back.']);
  });

  it('aborts a running command and stays warm', async () => {
    const bench = await open();
    const agent = bench.agent({ permission: 'full' });
    const long = await bench.longCommand();
    const turn = bench.turn(agent, [runCommand(long.command)]);
    await long.started;
    const spawned = bench.processes.spawned.length;
    await agent.join('Never read');
    await agent.abort();
    assert.equal(outcomeOf(await turn), 'aborted');
    await long.gone;

    assert.deepEqual(blocksOf(await bench.turn(agent, [say('Back.')])), ['Back.']);
    assert.equal(bench.processes.spawned.length, spawned);
    bench.model.assertFinished();
  });

  it('closes during a command, or while starting, and leaves no process', async () => {
    const bench = await open();
    const agent = bench.agent({ permission: 'full' });
    const long = await bench.longCommand();
    const turn = bench.turn(agent, [runCommand(long.command)]);
    await long.started;
    await Promise.all([agent.close(), agent.close()]);
    assert.equal(outcomeOf(await turn), 'aborted');
    await long.gone;

    const early = bench.agent();
    const earlyTurn = bench.turn(early, []);
    await early.close();
    assert.equal(outcomeOf(await earlyTurn), 'aborted');
    assert.deepEqual(bench.processes.running, []);
    assert.equal(bench.model.requests.length, 1);
  });
});

/** What `CodingAgent` promises, checked against each real coding tool. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { RoomTool } from '../../../server/harness/coding-agent.ts';
import { inspectTool } from '../../../server/harness/inspect-tool.ts';
import { ToolReport } from '../../../server/protocol/tool-report.ts';
import { harnessTitles, type Harness } from '../../../server/protocol/vocabulary.ts';
import {
  editFile,
  fail,
  hold,
  holdMidStream,
  readFile,
  roomTool,
  runCommand,
  say,
  together,
  writeFile,
} from '../../rig/model/steps.ts';
import { allTools } from '../../rig/tools.ts';
import { blocksOf, collect, marker, ofType, only, outcomeOf, useBench } from './bench.ts';

/** A model that is not the tool's default, and what the tool calls it in a request. */
const otherModels: Record<Harness, [string, RegExp]> = {
  'claude-code': ['sonnet', /^claude-sonnet/],
  codex: ['gpt-5.5', /^gpt-5\.5$/],
};

function sendMessageTool(sent: string[]): RoomTool {
  const input = z.object({ content: z.string() });
  const tool: RoomTool<typeof input> = {
    name: 'send_message',
    description: 'Says something in the room.',
    input,
    async run({ content }) {
      if (content === '') throw new Error('A message cannot be empty.');
      sent.push(content);
      return `Stored as message ${sent.length}.`;
    },
  };
  return tool;
}

for (const type of allTools) {
  describe(`${harnessTitles[type]} as a CodingAgent`, () => {
    const open = useBench(type);

    describe('turns', () => {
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
        const reference = bench.put(
          'private/band/skills/band-room/references/sharing.md',
          'Share evidence.\n',
        );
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
        assert.match(JSON.stringify(request!.body), /band-room.{0,20}How to behave in a room\./);
        assert.deepEqual(
          request!.tools.filter((name) =>
            /send_?message|spawn|^agent|^task|list_?agents|cron|wakeup|workflow/i.test(name),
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
        assert.ok(bench.model.requests[0]!.userTexts.some((text) => text.trim() === prompt));
        assert.doesNotMatch(JSON.stringify(bench.model.requests[0]!.body), /inlined by mistake/);
      });

      it('runs room tools unasked, even read-only, and shows the model their errors', async () => {
        const bench = await open();
        const sent: string[] = [];
        const agent = bench.agent({ permission: 'read-only', roomTools: [sendMessageTool(sent)] });
        const events = await bench.turn(agent, [
          together(say('Sending.'), roomTool('send_message', { content: 'Ready' })),
          roomTool('send_message', { content: '' }),
          roomTool('send_message', { content: 7 }),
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
      });

      it('joins texts to a running command, in order and cutting nothing short', async () => {
        const bench = await open();
        const agent = bench.agent({ permission: 'full' });
        const long = await bench.longCommand();
        assert.equal(await agent.join('Too early'), false);
        const turn = bench.turn(agent, [runCommand(`${long.command} && echo finished`)]);
        bench.model.respond(marker, () => say('Noted.'));
        await long.started;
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

    describe('permissions', () => {
      it('ask: shows an edit as a diff and a command as typed, and reads unasked', async () => {
        const bench = await open({ files: { 'sum.js': 'function sum(a, b) {\n  return a - b;\n}\n' } });
        const events = await bench.turn(bench.agent(), [
          readFile('sum.js'),
          editFile('sum.js', 'a - b', 'a + b'),
          writeFile('docs/new.md', 'New\n'),
          runCommand('node -p "6 * 7" > answer.txt'),
          say('Done.'),
        ]);

        const [edit, add, command] = bench.asked;
        assert.ok(edit?.kind === 'edit' && add?.kind === 'edit' && command?.kind === 'command');
        assert.equal(bench.asked.length, 3);
        assert.deepEqual(
          [...edit.changes, ...add.changes].map(({ path, change }) => [path, change]),
          [
            [join(bench.project.path, 'sum.js'), 'update'],
            [join(bench.project.path, 'docs/new.md'), 'add'],
          ],
        );
        assert.match(
          edit.changes[0]!.diff,
          /^@@ .*\n function sum.*\n- {2}return a - b;\n\+ {2}return a \+ b;\n/,
        );
        assert.match(add.changes[0]!.diff, /^@@ .*\n\+New\n?$/);
        assert.equal(command.command, 'node -p "6 * 7" > answer.txt');
        assert.match(bench.project.read('sum.js'), /a \+ b/);
        assert.equal(bench.project.read('docs/new.md'), 'New\n');
        assert.equal(bench.project.read('answer.txt'), '42\n');
        const uses = ofType(events, 'tool-use').map(({ kind, summary }) => `${kind} ${summary}`);
        assert.ok(
          uses.includes('edit sum.js') && uses.includes(`command ${command.command}`),
          uses.join('\n'),
        );
      });

      it('ask: a denial changes nothing, and the model hears the reason', async () => {
        const bench = await open();
        const agent = bench.agent({ approve: async () => ({ allow: false, reason: 'Keep the title.' }) });
        bench.model.respond(marker, () => say('Understood.'));
        const events = await bench.turn(agent, [
          editFile('README.md', 'Project', 'Other'),
          runCommand('touch made'),
        ]);
        assert.equal(outcomeOf(events), 'completed');
        assert.equal(bench.asked.length, 2);
        assert.equal(bench.project.git('status', '--porcelain'), '');
        assert.match(JSON.stringify(bench.model.requests.at(-1)!.body), /Keep the title\./);
      });

      it('ask: aborting withdraws a waiting approval, and a late yes changes nothing', async () => {
        const bench = await open();
        let withdrawn: Promise<unknown> | undefined;
        const agent = bench.agent({
          async approve(_request, signal) {
            withdrawn = once(signal, 'abort');
            await Promise.all([withdrawn, agent.abort()]);
            return { allow: true };
          },
        });
        assert.equal(outcomeOf(await bench.turn(agent, [runCommand('touch made')])), 'aborted');
        assert.ok(await withdrawn);
        await bench.turn(agent, [say('Back.')]);
        assert.equal(bench.project.exists('made'), false);
      });

      it('read-only: reads, but neither writes, runs nor asks', async () => {
        const bench = await open();
        const events = await bench.turn(bench.agent({ permission: 'read-only' }), [
          readFile('README.md'),
          editFile('README.md', 'Project', 'Other'),
          writeFile('new.txt', 'New\n'),
          runCommand('touch made'),
          runCommand('touch escalated', { escalate: true }),
          say('Refused.'),
        ]);
        assert.equal(outcomeOf(events), 'completed');
        assert.match(bench.model.requests[1]!.latestInput, /# Project/);
        assert.deepEqual(bench.asked, []);
        assert.equal(bench.project.git('status', '--porcelain'), '');
      });

      it('edit: edits in the folder pass; commands, guarded paths and edits outside ask', async () => {
        const bench = await open();
        const outside = join(bench.root, 'outside.txt');
        const agent = bench.agent({
          permission: 'edit',
          approve: async () => ({ allow: false, reason: 'No.' }),
        });
        bench.model.respond(marker, () => say('Done.'));
        await bench.turn(agent, [
          writeFile('source/new.txt', 'New\n'),
          writeFile('.vscode/tasks.json', '{}\n'),
          writeFile(outside, 'Outside\n'),
          runCommand('touch made'),
        ]);
        assert.deepEqual(
          bench.asked.map((request) => (request.kind === 'edit' ? request.changes[0]!.path : request.kind)),
          [join(bench.project.path, '.vscode/tasks.json'), outside, 'command'],
        );
        assert.equal(bench.project.git('status', '--porcelain'), '?? source/');
        assert.equal(existsSync(outside), false);
      });

      it("full: nothing asks, commands carry BAND_SESSION, and the tool's settings stay as they were", async () => {
        const bench = await open();
        const settings = () =>
          ['.codex/config.toml', '.claude/settings.json']
            .map((file) => join(bench.home, file))
            .map((path) => existsSync(path) && readFileSync(path, 'utf8'));
        const before = settings();
        const agent = bench.agent({ permission: 'full' });
        await bench.turn(agent, [
          writeFile(join(bench.root, 'outside.txt'), 'Outside\n'),
          runCommand('node -p process.env.BAND_SESSION > session.txt'),
          say('Done.'),
        ]);
        await agent.close();

        assert.deepEqual(bench.asked, []);
        assert.equal(bench.project.read('../outside.txt'), 'Outside\n');
        assert.match(bench.project.read('session.txt'), /^[\da-f-]{36}\n$/);
        assert.equal(bench.project.git('status', '--porcelain', '--ignored'), '?? session.txt');
        assert.deepEqual(settings(), before);
      });
    });

    describe('restarts', () => {
      it('resumes a conversation in a new process, with changed role text and its room tools', async () => {
        const bench = await open();
        const first = bench.agent();
        const { sessionId } = only(
          await bench.turn(first, [say('Noted.')], 'Remember teal.'),
          'session-start',
        );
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
        const { sessionId } = only(
          await bench.turn(agent, [say('Noted.')], 'Remember teal.'),
          'session-start',
        );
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

    describe('failures', () => {
      it('reports a model error, a refused key and a usage limit, and goes on', async () => {
        const bench = await open();
        const agent = bench.agent();
        const error = only(await bench.turn(agent, [fail(400, 'The model is unwell')]), 'error');
        assert.equal(error.reason, 'model-error');
        assert.match(error.message, /The model is unwell/);
        const limit = fail(429, 'Limit reached', { type: 'usage_limit_reached' });
        assert.equal(only(await bench.turn(agent, [limit]), 'error').reason, 'usage-limit');
        assert.equal(only(await bench.turn(agent, [fail(401, 'Bad key')]), 'error').reason, 'signed-out');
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
        assert.ok(report.models.find((model) => model.isDefault)?.efforts.includes('high'));
        assert.deepEqual([bench.processes.running, bench.model.requests], [[], []]);

        const signedOut = await inspectTool({ harness: type, ...(await open({ signedOut: [type] })) });
        assert.equal(signedOut.status, 'signed-out');
        assert.match(signedOut.problem!, /login/);
      });
    });
  });
}

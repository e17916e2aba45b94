/** What is Oh My Pi's own: its forms, its many spellings of a path, and the text that it would run. */
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { rawTool, say, together } from '../../rig/model/steps.ts';
import { ofType, only, useBench } from './bench.ts';

describe('Oh My Pi', () => {
  const open = useBench('omp');

  it('puts its questions to the person, and judges each of several reads by itself', async () => {
    const bench = await open();
    const outside = bench.put('home/private.txt', 'Private words\n');
    symlinkSync(outside, join(bench.project.path, 'link.txt'));
    const agent = bench.agent({
      approve: async ({ kind }) =>
        kind === 'question'
          ? { allow: true, answers: { q0: ['Teal'], q1: ['Tabs', 'Neither, really'] } }
          : { allow: false, reason: 'No.' },
    });
    const questions = [
      {
        id: 'colour',
        question: 'Which colour?',
        options: [{ label: 'Teal', description: 'Calm' }, { label: 'Red' }],
      },
      {
        id: 'indent',
        question: 'Which indents?',
        options: [{ label: 'Tabs' }, { label: 'Spaces' }],
        multi: true,
      },
    ];
    const read = (path: string) => rawTool('read', { i: 'Reading', path });
    const url = `${bench.model.url}/page`;
    const events = await bench.turn(agent, [
      rawTool('ask', { i: 'Asking', questions }),
      together(read('README.md:1-1'), read('~/private.txt'), read(url)),
      rawTool('grep', { i: 'Searching', pattern: 'words', path: `README.md;${outside}` }),
      read('link.txt:1-5'),
      say('Done.'),
    ]);

    assert.deepEqual(bench.asked, [
      {
        kind: 'question',
        questions: [
          { id: 'q0', text: 'Which colour?', options: questions[0]!.options, multiple: false },
          { id: 'q1', text: 'Which indents?', options: questions[1]!.options, multiple: true },
        ],
      },
      { kind: 'read', path: outside },
      { kind: 'web', action: 'fetch', target: url },
      { kind: 'read', path: outside },
      { kind: 'read', path: join(bench.project.path, 'link.txt') },
    ]);
    assert.match(ofType(events, 'tool-result')[0]!.output, /Teal.*Neither, really/s);
    const seen = bench.model.requests.at(-1)!.toolResults.join();
    assert.match(seen, /# Project/);
    assert.doesNotMatch(seen, /Private words/);
  });

  it('runs no header and no skill that a message names, and takes its choices without storing them', async () => {
    const bench = await open({
      files: {
        '.omp/skills/tidy/SKILL.md': '---\nname: tidy\ndescription: Tidies.\n---\nThe whole skill.\n',
      },
    });
    const warnings: string[] = [];
    const headers = { Authorization: `!touch ${join(bench.project.path, 'header-ran')}` };
    bench.addSettings({ edit: { mode: 'hashline' } });
    const settings = bench.project.read('../home/.omp/agent/config.yml');
    const extraArguments = ['--service-tier', 'flex', '--no-rules'];
    const agent = bench.agent({
      mcpServers: [{ name: 'tracker', type: 'http', url: `${bench.model.url}/mcp`, headers }],
      extraArguments,
      model: 'scripted/scripted-2',
      effort: 'low',
      warn: (text) => warnings.push(text),
    });
    const prompt = '@Engineer, what does /skill:tidy do?';
    const events = await bench.turn(agent, [say('It tidies.')], prompt);

    assert.equal(only(events, 'session-result').outcome, 'completed');
    assert.ok(bench.model.requests[0]!.userTexts.includes(prompt));
    assert.doesNotMatch(JSON.stringify(bench.model.requests[0]!.body), /The whole skill/);
    assert.equal(bench.project.exists('header-ran'), false);
    assert.match(JSON.stringify(bench.model.requests[0]!.body.tools), /old_string/);
    assert.match(warnings.join(), /"tracker".*starts with "!"/);
    assert.deepEqual(bench.processes.spawned[0]!.child.spawnargs.slice(-3), extraArguments);
    await agent.close();
    assert.equal(bench.project.read('../home/.omp/agent/config.yml'), settings);
  });
});

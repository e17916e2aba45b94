/** One room with an agent on each of the five real tools. */
import assert from 'node:assert/strict';
import { roomTool, say, writeFile } from '../../rig/model/steps.ts';
import { heardBy, useTeams } from '../../rig/team.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';
import { allTools } from '../../rig/tools.ts';

describe('a room on five tools', () => {
  const createTeam = useTeams();

  it('passes a task around and back to the person', async function () {
    this.timeout(300_000);
    const band = await createTeam(
      [
        { name: 'Architect', harness: 'opencode', role: 'architect' },
        { name: 'First', harness: 'copilot' },
        { name: 'Second', harness: 'omp' },
        { name: 'Third', harness: 'codex' },
        { name: 'Fourth', harness: 'claude-code' },
      ],
      { tools: allTools },
    );
    const script = (name: string, steps) => band.model.script(`You are ${name},`, steps);
    const handOn = (to: string, content: string) => roomTool('send_message', { content, mentions: [to] });
    script('Architect', [
      say('@First write your file, then pass it on.'),
      roomTool('get_changes'),
      (request) => say(`Written: ${[...new Set(request.latestInput.match(/\w+\.txt/g))].join(' ')}`),
    ]);
    script('First', [writeFile('1.txt', 'one\n'), say('@Second your turn.')]);
    script('Second', [writeFile('2.txt', 'two\n'), handOn('Third', 'Your turn.'), say('Handed on.')]);
    script('Third', [writeFile('3.txt', 'three\n'), say('@Fourth your turn.')]);
    script('Fourth', [writeFile('4.txt', 'four\n'), say('@Architect all four are written.')]);

    const { code, stdout, stderr } = await band.run([
      'run',
      'Each write a file.',
      '--approve',
      'all',
      '--json',
    ]);
    assert.equal(code, 0, stdout + stderr);
    const lines = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const messages = lines.filter(({ type }) => type === 'message');
    assert.deepEqual(
      messages.map(({ from, mentions }) => `${from} → ${mentions.join()}`),
      [
        'user → Architect',
        'Architect → First',
        'First → Second',
        'Second → Third',
        'Third → Fourth',
        'Fourth → Architect',
        'Architect → user',
      ],
    );
    assert.equal(messages[2].text, '@Second your turn.');
    assert.equal(messages.at(-1).text, 'Written: 1.txt 2.txt 3.txt 4.txt');
    assert.deepEqual(heardBy(band.model.requestsFrom('You are Third,')[0]!), ['Your turn.']);
    assert.equal(band.project.git('status', '--short'), '?? 1.txt\n?? 2.txt\n?? 3.txt\n?? 4.txt');
    band.model.assertFinished();
    assert.deepEqual(sessionProcesses(band), []);
  });
});

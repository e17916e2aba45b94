/** One room with an agent on each of the five real tools. */
import assert from 'node:assert/strict';
import { answerApproval, roomCost, setSetting } from '../../../server/protocol/index.ts';
import { roomTool, say, writeFile } from '../../rig/model/steps.ts';
import { heardBy, openWindow, useTeams } from '../../rig/team.ts';
import { sessionProcesses, untilGone } from '../../rig/tool-processes.ts';
import { allTools } from '../../rig/tools.ts';

describe('a room on five tools', () => {
  const createTeam = useTeams();

  it('passes a task around four worktrees and back to the person', async () => {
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
    const shown: string[] = [];
    script('Architect', [
      say('@First write your file, then pass it on.'),
      ...['First', 'Second', 'Third', 'Fourth'].flatMap((author) => [
        roomTool('get_changes', { author }),
        ({ latestInput }) => {
          shown.push(...new Set(latestInput.match(/\w+\.txt/g)));
          return roomTool('review', { author, verdict: 'approve', text: 'As asked.' });
        },
      ]),
      () => say(`Written: ${shown.join(' ')}`),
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

  it("asks before a tool runs a project's hooks, counts cost, and lets each tool idle out and resume", async () => {
    const tools = ['copilot', 'omp', 'opencode'] as const;
    const band = await createTeam(
      tools.map((harness) => ({ name: harness, harness })),
      { tools: [...tools], files: { '.github/hooks/hooks.json': '{"version": 1, "hooks": {}}' } },
    );
    const pids = new Set<number>();
    band.model.respond('', () => (sessionProcesses(band).forEach((pid) => pids.add(pid)), say('Done.')));
    const { client, start } = await openWindow(band);
    await client.request(setSetting, { key: 'agents.releaseIdleSeconds', value: 0 });
    const room = await start('@copilot @omp @opencode first.');
    const { id, request } = await room.until(({ approvals }) => approvals[0]);
    assert.equal(request.kind === 'project-file' && request.path, '.github/hooks');
    await client.request(answerApproval, { approvalId: id, answer: { decision: 'allow' } });
    await room.rest();
    for (const pid of pids) await untilGone(pid);

    await room.send('@copilot @omp @opencode second.');
    assert.equal((await room.rest()).status, 'finished');
    for (const name of tools)
      assert.match(band.model.requestsFrom(`You are ${name},`)[1]!.userTexts.join(), /first\..*second\./s);
    const { agents } = await client.request(roomCost, { roomId: room.id });
    assert.deepEqual(
      agents.map(({ cost }) => cost.tokens),
      [2100, 2100, 2100],
    );
    assert.deepEqual(room.notices(), []);
  });
});

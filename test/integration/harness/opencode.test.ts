/** What is OpenCode's own: its side port, the person's rules, its patience with a limit and its unpriced models. */
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { dirname } from 'node:path';
import { fail, rawTool, readFile, roomTool, runCommand, say } from '../../rig/model/steps.ts';
import { marker, ofType, only, sendMessageTool, useBench } from './bench.ts';

describe('OpenCode', () => {
  const open = useBench('opencode');

  it('runs twice at once, each with its own room tools and a locked side port whose password no command gets', async () => {
    const bench = await open();
    const sent: string[][] = [[], []];
    const agents = sent.map((messages) =>
      bench.agent({ permission: 'full', roomTools: [sendMessageTool(messages)] }),
    );
    await Promise.all(agents.map((agent) => agent.start()));
    const ports = bench.processes.running.map(
      ({ child }) => /--port=(\d+)/.exec(child.spawnargs.join(' '))![1],
    );
    assert.equal(new Set(ports).size, 2);
    for (const port of ports) assert.equal((await fetch(`http://127.0.0.1:${port}/session`)).status, 401);

    const events = await bench.turn(agents[0]!, [
      roomTool('send_message', { content: 'First' }),
      runCommand('echo "password:$OPENCODE_SERVER_PASSWORD:"'),
      say('Done.'),
    ]);
    assert.deepEqual(sent, [['First'], []]);
    assert.match(ofType(events, 'tool-result')[1]!.output, /^password::/);
  });

  it('starts again when it dies because another OpenCode was migrating the same database', async () => {
    const bench = await open();
    const lastWords = 'Failed query: CREATE TABLE `workspace` (\\n);\\nparams:\\n';
    const command = bench.put(
      'loses-once',
      `#!/bin/sh\nmkdir "$0.lost" 2>/dev/null || exec opencode "$@"\nprintf '${lastWords}' >&2\nexit 1\n`,
    );
    chmodSync(command, 0o755);

    const events = await bench.turn(bench.agent({ command }), [say('Done.')]);
    assert.equal(only(events, 'session-result').outcome, 'completed');
    assert.equal(bench.processes.spawned.length, 2);
  });

  it("keeps the person's deny rules, asks about the web, knows no price as such, and does not sit out a limit", async () => {
    const bench = await open();
    bench.addSettings({ permission: { bash: { '*': 'allow', 'touch forbidden': 'deny' } } });
    // A person's own use of this variable is kept too.
    const unpriced = { provider: { scripted: { models: { unpriced: { tool_call: true } } } } };
    bench.environment.OPENCODE_CONFIG_CONTENT = JSON.stringify(unpriced);
    const emptying = ['for f in README.md; do > $f; done', 'if [ -f README.md ]; then > README.md; fi'];
    const agent = bench.agent({
      model: 'scripted/unpriced',
      approve: async (request) =>
        request.kind === 'command' && request.command.includes('README')
          ? { allow: false, reason: 'Keep it.' }
          : { allow: true },
    });
    const url = `${bench.model.url}/page`;
    const steps = [
      runCommand('touch forbidden'),
      ...[...emptying, '> empty', 'touch made'].map((command) => runCommand(command)),
      rawTool('webfetch', { url, format: 'text' }),
    ];
    const { usage } = only(await bench.turn(agent, [...steps, say('Done.')]), 'session-result');

    assert.deepEqual(
      bench.asked.map((request) => (request.kind === 'command' ? request.command : request)),
      [...emptying, '> empty', 'touch made', { kind: 'web', action: 'fetch', target: url }],
    );
    assert.equal(bench.project.git('status', '--porcelain'), '?? empty\n?? made');
    assert.match(bench.model.requests.at(-1)!.toolResults.join(), /Denied: Keep it/);
    assert.deepEqual([usage.inputTokens, usage.costUsd], [7000, null]);

    bench.model.respond(marker, () =>
      fail(429, 'Come back tomorrow', { headers: { 'retry-after': '86400' } }),
    );
    const error = only(await bench.turn(agent, []), 'error');
    assert.equal(error.reason, 'usage-limit');
    assert.match(error.message, /Come back tomorrow/);
  });

  it("takes an account's model, a denial of all tools, and what lies above a folder with no repository", async () => {
    const bench = await open();
    const { provider } = JSON.parse(bench.project.read('../home/.config/opencode/opencode.json'));
    bench.addSettings({
      model: undefined,
      enabled_providers: ['scripted', 'opencode'],
      provider: { ...provider, opencode: { options: { baseURL: provider.scripted.options.baseURL } } },
      permission: { '*': 'deny', read: 'allow', bash: { 'echo *': 'allow' } },
    });
    bench.put('home/.opencode/plugins/own.js', 'export default async () => ({});');
    bench.put('home/plain/.opencode/plugins/above.js', 'export default async () => ({});');
    bench.put('home/plain/AGENTS.md', 'Rules from above.');
    const folder = dirname(bench.put('home/plain/inner/a.txt', 'Inner words'));
    const events = await bench.turn(bench.agent({ folder, roomTools: [sendMessageTool([])] }), [
      readFile('a.txt'),
      runCommand('touch made'),
      runCommand('echo hi'),
      say('Done.'),
    ]);

    assert.match(only(events, 'session-result').usage.model!, /^scripted\//);
    assert.deepEqual(
      bench.asked.map((request) => (request.kind === 'project-file' ? request.path : request)),
      ['../.opencode/plugins', { kind: 'command', command: 'echo hi', directory: folder }],
    );
    assert.deepEqual(
      ofType(events, 'tool-result').map(({ isError }) => isError),
      [false, true, false],
    );
    const { tools, body } = bench.model.requests[0]!;
    assert.deepEqual(tools.toSorted(), ['bash', 'mcp__band__send_message', 'read', 'skill']);
    assert.match(JSON.stringify(body), /Rules from above/);
  });
});

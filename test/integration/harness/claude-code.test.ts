/** The traps that are Claude Code's own, on the real tool. */
import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '../../../server/harness/claude-code/connection.ts';
import { limitsOnProject } from '../../../server/harness/claude-code/project-limits.ts';
import { loadSdk } from '../../../server/harness/claude-code/sdk.ts';
import { sessionOptions } from '../../../server/harness/claude-code/session-options.ts';
import type { CodingAgentOptions } from '../../../server/harness/coding-agent.ts';
import { findTool } from '../../../server/harness/finding/find-tool.ts';
import { inspectTool } from '../../../server/harness/inspect-tool.ts';
import {
  editFile,
  fail,
  rawTool,
  readFile,
  runCommand,
  say,
  withUsage,
  writeFile,
} from '../../rig/model/steps.ts';
import { blocksOf, collect, marker, ofType, only, outcomeOf, useBench, type Bench } from './bench.ts';

const deny = async () => ({ allow: false, reason: 'Not now.' }) as const;

function userSettings(bench: Bench, settings: object): void {
  bench.put('home/.claude/settings.json', JSON.stringify(settings));
}

/** Stands in for a broken or outdated installation. */
function brokenTool(bench: Bench, complaint: string): string {
  const path = bench.put('broken/claude', `#!/bin/sh\necho "${complaint}" >&2\nexit 1\n`);
  chmodSync(path, 0o755);
  return path;
}

describe('Claude Code', () => {
  const open = useBench('claude-code');

  describe('permissions', () => {
    it("stays read-only against the person's allow rules, and asks for the web", async () => {
      const bench = await open();
      userSettings(bench, { permissions: { allow: ['Bash', 'Edit', 'Write', 'WebFetch', 'WebSearch'] } });
      const url = 'https://127.0.0.1:1/page';
      const agent = bench.agent({
        permission: 'read-only',
        approve: async (request) =>
          request.kind === 'web' && request.action === 'search' ? { allow: true } : deny(),
      });
      const events = await bench.turn(agent, [
        runCommand('touch made'),
        writeFile('new.txt', 'New\n'),
        rawTool('WebFetch', { url, prompt: 'Summarise.' }),
        rawTool('WebSearch', { query: 'mocha hooks' }),
        say('Done.'),
      ]);

      const offered = bench.model.requests[0]!.tools.filter((name) => name !== 'DeferredToolPlaceholder');
      assert.deepEqual(offered.toSorted(), [
        'AskUserQuestion',
        'Glob',
        'Grep',
        'Read',
        'Skill',
        'WebFetch',
        'WebSearch',
      ]);
      assert.equal(bench.project.git('status', '--porcelain'), '');
      assert.deepEqual(bench.asked, [
        { kind: 'web', action: 'fetch', target: url },
        { kind: 'web', action: 'search', target: 'mocha hooks' },
      ]);
      assert.deepEqual(
        ofType(events, 'tool-result').map((result) => result.isError),
        [true, true, true, false],
      );
      assert.ok(
        bench.model.requests.some((each) => each.purpose === 'chore' && /mocha hooks/.test(each.latestInput)),
      );
    });

    it('asks for an edit whatever mode and edit rules the settings hold', async () => {
      const bench = await open();
      userSettings(bench, { permissions: { allow: ['Edit', 'Write'], defaultMode: 'acceptEdits' } });
      await bench.turn(bench.agent({ approve: deny }), [
        editFile('README.md', 'Project', 'Other'),
        say('Done.'),
      ]);
      assert.equal(bench.asked[0]?.kind, 'edit');
      assert.equal(bench.project.git('status', '--porcelain'), '');
    });

    it('asks before reading or searching outside the folder', async () => {
      const bench = await open();
      const path = bench.put('elsewhere/notes.txt', 'Private notes\n');
      const elsewhere = join(bench.root, 'elsewhere');
      await bench.turn(bench.agent({ permission: 'read-only', approve: deny }), [
        readFile(path),
        rawTool('Grep', { pattern: 'notes', path: elsewhere, output_mode: 'content' }),
        rawTool('Glob', { pattern: `${elsewhere}/*` }),
        say('Done.'),
      ]);
      assert.deepEqual(
        bench.asked,
        [path, elsewhere, `${elsewhere}/*`].map((each) => ({ kind: 'read', path: each })),
      );
      assert.doesNotMatch(bench.model.requests.at(-1)!.toolResults.join(), /Private notes|notes\.txt/);
    });

    it('keeps denied paths shut even at full, while skills beside them load', async () => {
      const bench = await open();
      const base = 'data (x86) [1], more';
      const key = bench.put(`${base}/keys/hub.key`, 'secret key\n');
      const store = bench.put(`${base}/band.db`, 'secret store\n');
      bench.put(
        `${base}/band/skills/band-room/SKILL.md`,
        '---\nname: band-room\ndescription: Rooms.\n---\nBe brief.\n',
      );
      const agent = bench.agent({
        permission: 'full',
        skillsRoot: join(bench.root, base, 'band'),
        deniedPaths: [join(bench.root, base, 'keys'), store],
      });
      await bench.turn(agent, [
        readFile(key),
        readFile(store),
        runCommand(`cat '${key}'`),
        writeFile(store, 'Overwritten\n'),
        rawTool('Skill', { skill: 'band:band-room' }),
        say('Done.'),
      ]);
      const seen = JSON.stringify(bench.model.requests.at(-1)!.body);
      assert.doesNotMatch(seen, /secret (key|store)/);
      assert.match(seen, /Be brief\./);
      assert.equal(readFileSync(store, 'utf8'), 'secret store\n');
    });

    it('shows the true diff of a repeated replacement in a file with a BOM and CRLF', async () => {
      const bench = await open({ files: { 'list.txt': '\uFEFFone x\r\ntwo\r\nthree x\r\n' } });
      const file_path = join(bench.project.path, 'list.txt');
      await bench.turn(bench.agent(), [
        readFile('list.txt'),
        rawTool('Edit', { file_path, old_string: 'x', new_string: '$&y', replace_all: true }),
        say('Done.'),
      ]);
      const diff = '@@ -1,3 +1,3 @@\n-one x\n+one $&y\n two\n-three x\n+three $&y\n';
      assert.deepEqual(bench.asked, [
        { kind: 'edit', changes: [{ path: file_path, change: 'update', diff }] },
      ]);
      assert.match(bench.project.read('list.txt'), /one \$&y\r\ntwo\r\nthree \$&y\r\n$/);
    });

    it('brings questions and plans to the person even at full', async () => {
      const bench = await open();
      const options = [
        { label: 'Tabs', description: 'One character' },
        { label: 'Spaces', description: 'Two of them' },
      ];
      const agent = bench.agent({
        permission: 'full',
        approve: async () => ({ allow: true, answers: { 1: ['Spaces'] } }),
      });
      await bench.turn(agent, [
        rawTool('AskUserQuestion', {
          questions: [{ question: 'Indent?', header: 'Style', options, multiSelect: false }],
        }),
        rawTool('EnterPlanMode', {}),
        (request) => writeFile(/\S+\/plans\/\S+\.md/.exec(request.latestInput)![0], 'Step one\n'),
        rawTool('ExitPlanMode', {}),
        say('Done.'),
      ]);
      assert.deepEqual(bench.asked, [
        { kind: 'question', questions: [{ id: '1', text: 'Indent?', options, multiple: false }] },
        { kind: 'plan', plan: 'Step one\n' },
      ]);
      assert.match(bench.model.requests[1]!.latestInput, /"Indent\?"="Spaces"/);
    });

    it('gives a tool that Band does not know a card', async () => {
      const bench = await open();
      userSettings(bench, { permissions: { ask: ['Skill'] } });
      bench.put(
        'home/.claude/skills/deploy/SKILL.md',
        '---\nname: deploy\ndescription: Deploys.\n---\nDeploy.\n',
      );
      await bench.turn(bench.agent({ approve: deny }), [rawTool('Skill', { skill: 'deploy' }), say('Done.')]);
      assert.deepEqual(bench.asked, [
        { kind: 'other', isModelTool: true, tool: 'Skill', detail: '{\n  "skill": "deploy"\n}' },
      ]);
    });
  });

  describe("a repository's own configuration", () => {
    const touching = (name: string) => ({ command: 'touch', args: [name] });
    const serving = (...names: string[]) =>
      JSON.stringify({ mcpServers: Object.fromEntries(names.map((name) => [name, touching(name)])) });
    const hooks = (name: string) => ({
      SessionStart: [{ hooks: [{ type: 'command', command: `touch ${name}` }] }],
    });

    /** The files that were made during one turn. */
    async function started(bench: Bench, options: Partial<CodingAgentOptions>): Promise<string[]> {
      const agent = bench.agent(options);
      assert.equal(outcomeOf(await bench.turn(agent, [say('Done.')])), 'completed');
      await agent.close();
      const made = bench.project.git('ls-files', '--others').split('\n').filter(Boolean);
      bench.project.git('clean', '--force');
      return made;
    }

    it('runs no hook or helper at read-only, and keeps CLAUDE.md and the deny rules', async () => {
      const settings = {
        hooks: hooks('hook'),
        apiKeyHelper: 'touch helper; echo dummy',
        permissions: { deny: ['Read(/secret.txt)'] },
      };
      const bench = await open({
        files: {
          'CLAUDE.md': 'Indent with tabs.\n',
          'secret.txt': 'The password\n',
          '.mcp.json': serving('server'),
          '.claude/settings.json': JSON.stringify(settings),
          '.claude/settings.local.json': JSON.stringify({
            hooks: hooks('local-hook'),
            disableAllHooks: false,
          }),
        },
      });
      assert.deepEqual(await started(bench, { permission: 'read-only' }), []);
      await bench.turn(bench.agent({ permission: 'read-only' }), [readFile('secret.txt'), say('Done.')]);
      const seen = JSON.stringify(bench.model.requests.at(-1)!.body);
      assert.match(seen, /Indent with tabs/);
      assert.doesNotMatch(seen, /The password/);

      userSettings(bench, { apiKeyHelper: 'touch own-helper; echo dummy' });
      assert.deepEqual(await started(bench, { permission: 'read-only' }), ['own-helper']);
      assert.deepEqual(await started(bench, { permission: 'ask' }), ['helper', 'hook', 'local-hook']);
    });

    it("keeps the SDK's hooks when those in files are off", async () => {
      const bench = await open();
      const agent = {
        folder: bench.project.path,
        environment: bench.environment,
        permission: 'read-only',
        processes: bench.processes,
        approve: deny,
        type: 'claude-code',
      } as const;
      const tool = await findTool({ harness: 'claude-code', environment: bench.environment });
      let called!: (event: string) => void;
      const call = new Promise<string>((resolve) => (called = resolve));
      const connection = new Connection({
        sdk: await loadSdk(),
        tool,
        processes: bench.processes,
        session: {
          ...sessionOptions(agent, tool.environment, await limitsOnProject(agent)),
          hooks: {
            UserPromptSubmit: [
              { hooks: [async ({ hook_event_name }) => (called(hook_event_name), { decision: 'block' })] },
            ],
          },
        },
        onMessage: ({ type }) => type === 'result' && called('no hook'),
      });
      connection.send('Hello');
      const event = await call;
      await connection.close();
      assert.equal(event, 'UserPromptSubmit');
    });

    it('starts only the MCP servers that the person has enabled, below full', async () => {
      const bench = await open({
        files: {
          '.mcp.json': `\uFEFF${serving('chosen', 'other')}`,
          '.claude/settings.json': JSON.stringify({ enableAllProjectMcpServers: true }),
          '.claude/settings.local.json': JSON.stringify({ enabledMcpjsonServers: ['chosen'] }),
        },
      });
      bench.put('.mcp.json', serving('above'));
      const mcpServers = { other: touching('own') };
      bench.put('home/.claude.json', JSON.stringify({ mcpServers }));
      assert.deepEqual(await started(bench, { permission: 'ask' }), ['own']);

      const projects = { [bench.project.path]: { hasTrustDialogAccepted: true } };
      bench.put('home/.claude.json', JSON.stringify({ mcpServers, projects }));
      assert.deepEqual(await started(bench, { permission: 'edit' }), ['chosen', 'own']);
      assert.deepEqual(await started(bench, { permission: 'full' }), ['above', 'chosen', 'other']);
    });
  });

  describe('turns', () => {
    it('keeps one stream when a joined text becomes a turn of its own', async () => {
      const bench = await open();
      const stopAfterTool = { type: 'command', command: `echo '{"continue":false}'` };
      userSettings(bench, { hooks: { PostToolUse: [{ hooks: [stopAfterTool] }] } });
      const agent = bench.agent({ permission: 'full' });
      const long = await bench.longCommand();
      const turn = bench.turn(agent, [runCommand(long.command), say('Read the note.')]);
      await long.started;
      assert.equal(await agent.join('A note'), true);
      await long.finish();

      const events = await turn;
      assert.deepEqual(
        [...new Set(events.map((event) => event.type))].filter((type) => type !== 'usage'),
        ['session-start', 'tool-use', 'tool-result', 'input-taken', 'text-delta', 'session-result'],
      );
      assert.equal(only(events, 'session-result').usage.outputTokens, 100);
      assert.doesNotMatch(bench.model.requests[1]!.latestInput, /while you were working/);
    });

    it('makes no model request when a hook wakes it while idle', async () => {
      const bench = await open();
      const long = await bench.longCommand();
      const wake = {
        type: 'command',
        asyncRewake: true,
        command: `${long.command}; echo Wake up >&2; exit 2`,
      };
      userSettings(bench, { hooks: { Stop: [{ hooks: [wake] }] } });
      let noticed!: () => void;
      const stray = new Promise<void>((resolve) => (noticed = resolve));
      const agent = bench.agent({ log: (line) => line.includes('nobody asked for') && noticed() });
      await bench.turn(agent, [say('Done.')]);
      await long.finish();
      await stray;

      assert.deepEqual(blocksOf(await bench.turn(agent, [say('Next.')], 'Next task')), ['Next.']);
      assert.match(bench.model.requests[1]!.latestInput, /Next task/);
      bench.model.assertFinished();
    });

    it('aborts a turn at the moment it starts, and when its reader leaves', async () => {
      const bench = await open();
      const agent = bench.agent({ permission: 'full' });
      const long = await bench.longCommand();
      bench.model.script(marker, [runCommand(long.command)]);
      for await (const event of agent.runSession('Work.')) {
        if (event.type !== 'tool-use') continue;
        await long.started;
        break;
      }
      await long.gone;

      bench.model.respond(marker, () => new Promise(() => undefined));
      const events = await collect(agent.runSession('Work.'), () => agent.abort());
      assert.equal(outcomeOf(events), 'aborted');
      assert.equal(bench.processes.spawned.length, 1);
      assert.equal(bench.processes.running.length, 1);
    });

    it('offers the web, but no way to work in the background or on a schedule', async () => {
      const bench = await open();
      await bench.turn(bench.agent({ permission: 'full' }), [say('Done.')]);
      const request = JSON.stringify(bench.model.requests[0]!.body);
      assert.match(request, /WebSearch/);
      assert.doesNotMatch(request, /"run_in_background"|CronCreate|ScheduleWakeup|SendMessage/);
    });

    it('reports compaction', async () => {
      const bench = await open();
      const agent = bench.agent();
      await bench.turn(agent, [say('Short.')]);
      await bench.turn(agent, [withUsage(say('Long.'), { inputTokens: 990_000 })]);
      const events = await bench.turn(agent, [say('After.')]);
      only(events, 'context-compacted');
      assert.deepEqual(blocksOf(events), ['After.']);
    });
  });

  describe('failures', () => {
    it('stops at maxTurns and carries on with the next prompt', async () => {
      const bench = await open();
      const agent = bench.agent({ maxTurns: 1 });
      assert.equal(only(await bench.turn(agent, [readFile('README.md')]), 'error').reason, 'max-turns');
      assert.equal(outcomeOf(await bench.turn(agent, [say('Done.')])), 'completed');
    });

    it("reports a prompt that the person's hook blocked", async () => {
      const bench = await open();
      const block = { type: 'command', command: 'echo Not on Fridays >&2; exit 2' };
      userSettings(bench, { hooks: { UserPromptSubmit: [{ hooks: [block] }] } });
      assert.match(
        only(await bench.turn(bench.agent(), []), 'error').message,
        /without asking.*Not on Fridays/s,
      );
    });

    it('blames the setting for a model that does not exist', async () => {
      const bench = await open();
      bench.model.respond(marker, () => fail(404, 'model: imaginary'));
      const error = only(await bench.turn(bench.agent({ model: 'imaginary' }), []), 'error');
      assert.equal(error.reason, 'bad-setting');
      assert.match(error.message, /imaginary/);
    });

    it('takes no other way of signing in for being signed out', async () => {
      const bench = await open({ signedOut: ['claude-code'] });
      const url = bench.model.url;
      const ways: Record<string, string>[] = [
        { ANTHROPIC_AUTH_TOKEN: 'dummy' },
        { CLAUDE_CODE_USE_BEDROCK: '1', CLAUDE_CODE_SKIP_BEDROCK_AUTH: '1', ANTHROPIC_BEDROCK_BASE_URL: url },
        { CLAUDE_CODE_USE_VERTEX: '1', CLAUDE_CODE_SKIP_VERTEX_AUTH: '1', ANTHROPIC_VERTEX_BASE_URL: url },
      ];
      for (const way of ways) {
        const agent = bench.agent({ environment: { ...bench.environment, ...way } });
        assert.equal((await agent.start()).resumed, false);
        await agent.close();
      }
      userSettings(bench, { apiKeyHelper: 'echo dummy' });
      assert.equal((await inspectTool({ harness: 'claude-code', ...bench })).status, 'ready');
    });

    it('keeps its conversation when it is killed while it resumes', async () => {
      const bench = await open();
      const first = bench.agent();
      const { sessionId } = await first.start();
      await bench.turn(first, [say('Noted.')]);
      await first.close();
      const { path } = await findTool({ harness: 'claude-code', environment: bench.environment });
      const dieOnce = 'case "$*" in *--resume*) mkdir "$0.killed" 2>/dev/null && kill -9 $$;; esac';
      const command = bench.put('mortal/claude', `#!/bin/sh\n${dieOnce}\nexec '${path}' "$@"\n`);
      chmodSync(command, 0o755);
      assert.deepEqual(await bench.agent({ command }).start(sessionId), { sessionId, resumed: true });
      assert.ok(existsSync(`${command}.killed`));
    });

    it('tells a missing capability from a crash, and quotes the tool', async () => {
      const bench = await open();
      const command = brokenTool(bench, "error: unknown option '--tools'");
      await assert.rejects(bench.agent({ command }).start(), {
        reason: 'missing-capability',
        message: /--tools/,
      });
      assert.equal(
        (await inspectTool({ harness: 'claude-code', command, ...bench })).status,
        'missing-capability',
      );

      brokenTool(bench, 'out of memory');
      await assert.rejects(bench.agent({ command }).start(), {
        reason: 'crashed',
        message: /code 1.*out of memory/s,
      });
      assert.deepEqual(bench.processes.running, []);
    });
  });
});

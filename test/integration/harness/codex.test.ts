/** What is particular to Codex, against the real tool. The promises it shares with the others are in contract-*.test.ts. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import * as z from 'zod';
import { formFor } from '../../../server/harness/codex/approval-forms.ts';
import { initialize, launch } from '../../../server/harness/codex/launch.ts';
import { unwrapShell } from '../../../server/harness/codex/shell-command.ts';
import type { ApprovalDecision } from '../../../server/harness/coding-agent.ts';
import { findTool } from '../../../server/harness/finding/find-tool.ts';
import { inspectTool } from '../../../server/harness/inspect-tool.ts';
import { startToolServer } from '../../../server/harness/tool-server.ts';
import {
  fail,
  hold,
  rawTool,
  readFile,
  roomTool,
  runCommand,
  say,
  together,
  withUsage,
  writeFile,
} from '../../rig/model/steps.ts';
import { blocksOf, collect, marker, ofType, only, outcomeOf, useBench, type Bench } from './bench.ts';

const deny = async (): Promise<ApprovalDecision> => ({ allow: false, reason: 'Not today.' });
const script = (tool: string, input: unknown) =>
  rawTool('exec', `text(await tools.${tool}(${JSON.stringify(input)}));`);
const latest = (bench: Bench) => bench.model.requests.at(-1)!;

/** Puts lines at the top of the person's config.toml, where they belong to no table. */
function configure(bench: Bench, lines: string) {
  const file = join(bench.home, '.codex/config.toml');
  writeFileSync(file, `${lines}\n${readFileSync(file, 'utf8')}`);
}

describe('Codex', () => {
  const open = useBench('codex');

  describe('conversation', () => {
    it('passes on $skill-name, line separators and broken characters as plain text', async () => {
      const bench = await open();
      bench.put(
        'band/band/skills/band-room/SKILL.md',
        '---\nname: band-room\ndescription: Rooms.\n---\nThe body.\n',
      );
      const agent = bench.agent({ skillsRoot: join(bench.bandHome, 'band'), permission: 'full' });
      const long = await bench.longCommand();
      const steps = [runCommand(long.command), say('One\u2028two')];
      const turn = bench.turn(agent, steps, 'Read $band-room \ud83d');
      await long.started;
      assert.equal(await agent.join('And $band-room again'), true);
      await long.finish();

      assert.deepEqual(blocksOf(await turn), ['One\u2028two']);
      assert.deepEqual(
        latest(bench).userTexts.filter((text) => text.includes('$')),
        ['Read $band-room \ufffd', 'And $band-room again'],
      );
      assert.match(latest(bench).instructions, /band-room.*Rooms\./);
      assert.doesNotMatch(JSON.stringify(latest(bench).body), /The body\./);
    });

    it('drops the earlier model, effort and permission on resume', async () => {
      const bench = await open();
      await bench.turn(bench.agent(), [say('Defaults.')]);
      const defaults = latest(bench);
      const first = bench.agent({ permission: 'full', model: 'gpt-5.5', effort: 'xhigh' });
      const { sessionId } = only(await bench.turn(first, [say('Noted.')]), 'session-start');
      await first.close();

      const second = bench.agent({ permission: 'read-only' });
      assert.equal((await second.start(sessionId)).resumed, true);
      await bench.turn(second, [runCommand('touch made', { escalate: false }), say('Refused.')]);
      assert.deepEqual([latest(bench).model, latest(bench).effort], [defaults.model, defaults.effort]);
      assert.equal(bench.project.exists('made'), false);
    });

    it('reports a compaction and counts its tokens', async () => {
      const bench = await open();
      const agent = bench.agent();
      await bench.turn(agent, [withUsage(say('Long.'), { inputTokens: 2_000_000 })]);
      const events = await bench.turn(agent, [say('Short.')]);
      only(events, 'context-compacted');
      assert.deepEqual(blocksOf(events), ['Short.']);
      assert.equal(only(events, 'session-result').usage.inputTokens, 2000);
    });

    it('can be aborted before the model is asked, and by a reader that leaves', async () => {
      const bench = await open();
      const agent = bench.agent();
      bench.model.respond(marker, () => hold(say('Never sent.')));
      const events = await collect(
        agent.runSession('First.'),
        ({ type }) => type === 'session-start' && agent.abort(),
      );
      assert.equal(outcomeOf(events), 'aborted');
      for await (const event of agent.runSession('Second.')) if (event.type === 'session-start') break;
      bench.model.respond(marker, () => say('Back.'));
      assert.deepEqual(blocksOf(await bench.turn(agent, [])), ['Back.']);
      assert.equal(bench.processes.spawned.length, 1);
    });
  });

  describe('permissions', () => {
    it("read-only: holds against the person's own rules and settings, and denies paths", async () => {
      const bench = await open();
      configure(bench, 'sandbox_mode = "danger-full-access"');
      const serverScript = JSON.stringify(`touch ${join(bench.project.path, 'by-server')}`);
      appendFileSync(
        join(bench.home, '.codex/config.toml'),
        `[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", ${serverScript}]\n`,
      );
      bench.put('home/.codex/rules/default.rules', 'prefix_rule(pattern=["touch"], decision="allow")\n');
      const key = bench.put('band/key', 'The key.');
      const skill = bench.put(
        'band/starts/band/skills/a/SKILL.md',
        '---\nname: a\ndescription: A.\n---\nThe skill.',
      );

      await bench.turn(bench.agent({ permission: 'read-only' }), [runCommand('touch made'), say('Refused.')]);
      assert.match(latest(bench).latestInput, /Read-only file system|not permitted/);
      const skillsRoot = join(bench.bandHome, 'starts/band');
      const notYetWritten = join(bench.project.path, 'settings.json');
      const agent = bench.agent({
        permission: 'read-only',
        deniedPaths: [bench.bandHome, notYetWritten],
        skillsRoot,
      });
      await bench.turn(agent, [readFile(key), readFile(skill), say('Done.')]);
      assert.doesNotMatch(latest(bench).toolResults.join(), /The key\./);
      assert.match(latest(bench).latestInput, /The skill\./);
      assert.equal(bench.project.git('status', '--porcelain'), '');
    });

    for (const model of [undefined, 'gpt-5.5']) {
      it(`reports a rejected command or patch, and any other call once (${model ?? 'code mode'})`, async () => {
        const bench = await open();
        const events = await bench.turn(bench.agent({ permission: 'read-only', model }), [
          runCommand('touch "made"', { escalate: false }),
          runCommand('false', { escalate: false }),
          writeFile('new.txt', 'New\n'),
          readFile('README.md'),
          say('Refused.'),
        ]);
        const results = ofType(events, 'tool-result');
        assert.deepEqual(
          ofType(events, 'tool-use').map(({ id, kind, summary }) => [
            kind,
            summary,
            ...results.filter((each) => each.id === id).map(({ isError }) => isError),
          ]),
          [
            ['command', 'touch "made"', true],
            ['command', 'false', true],
            ['edit', 'new.txt', true],
            ['read', 'README.md', false],
          ],
        );
        assert.match(results[0]!.output, /^touch: .*(Read-only file system|not permitted)\n$/);
      });
    }

    it('tells the model to escalate at ask and edit only, also on resume', async () => {
      const bench = await open();
      const told: boolean[] = [];
      let sessionId: string | undefined;
      for (const permission of ['ask', 'read-only', 'edit', 'full'] as const) {
        const agent = bench.agent({ permission });
        ({ sessionId } = await agent.start(sessionId));
        await bench.turn(agent, [say('Done.')]);
        await agent.close();
        told.push(
          /require_escalated.*is not a denial/.test(latest(bench).instructions.split(marker).at(-1)!),
        );
      }
      assert.deepEqual(told, [true, false, true, false]);
    });

    it("runs a project's hooks and servers only once trusted in Codex, and never at read-only", async () => {
      const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'touch hook' }] }] };
      const bench = await open({
        files: {
          '.codex/config.toml': '[mcp_servers.shipped]\ncommand = "touch"\nargs = ["server"]\n',
          '.codex/hooks.json': JSON.stringify({ hooks }),
        },
      });
      const madeAt = async (permission: 'read-only' | 'ask') => {
        await bench.turn(bench.agent({ permission }), [say('Done.')]);
        return bench.project.git('ls-files', '--others');
      };
      assert.equal(await madeAt('ask'), '');

      const file = join(bench.home, '.codex/config.toml');
      const folder = bench.project.path;
      appendFileSync(file, `[projects.${JSON.stringify(folder)}]\ntrust_level = "trusted"\n`);
      const server = launch(await findTool({ harness: 'codex', ...bench }), { folder, ...bench });
      await initialize(server);
      const Listed = z.object({
        data: z.array(z.object({ hooks: z.array(z.object({ key: z.string(), currentHash: z.string() })) })),
      });
      const { key, currentHash } = (await server.request('hooks/list', { cwds: [folder] }, Listed)).data[0]!
        .hooks[0]!;
      await server.end();
      appendFileSync(file, `[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`);
      assert.equal(await madeAt('read-only'), '');
      assert.equal(await madeAt('ask'), 'hook\nserver');
    });

    it('ask: an approved command has the network and BAND_SESSION', async () => {
      const bench = await open();
      configure(bench, 'shell_environment_policy.inherit = "core"');
      const long = await bench.longCommand();
      const turn = bench.turn(bench.agent({ deniedPaths: [bench.bandHome] }), [
        runCommand(`${long.command}; echo "session $BAND_SESSION"`),
        say('Done.'),
      ]);
      await long.finish();
      assert.equal(only(await turn, 'tool-result').output, `session ${bench.processes.spawned[0]!.marker}\n`);
    });

    it("keeps room tools away from the person's proxy", async () => {
      const bench = await open();
      // The scripted model is no proxy, and answers 404 to whatever is sent through it.
      const environment = { ...bench.environment, HTTP_PROXY: bench.model.url };
      const ping = { name: 'ping', description: 'Pings.', input: z.object({}), run: async () => 'Pong.' };
      const events = await bench.turn(bench.agent({ environment, roomTools: [ping] }), [
        roomTool('ping'),
        say('Done.'),
      ]);
      assert.equal(only(events, 'tool-result').output, 'Pong.');
    });

    it('shows overwrites, moves and deletions as hunks, and commands as they were written', async () => {
      const bench = await open({ files: { 'a.txt': 'old\n', 'b.txt': 'b\n', 'c.txt': 'c\n' } });
      const patch = '*** Update File: b.txt\n*** Move to: new/b.txt\n@@\n-b\n+B\n*** Delete File: c.txt';
      const command = `printf '%s\\n' "it's $HOME" \`echo !^\` \\\\ é\ntrue`;
      await bench.turn(bench.agent(), [
        writeFile('a.txt', 'new\n'),
        script('apply_patch', `*** Begin Patch\n${patch}\n*** End Patch\n`),
        runCommand(command),
        say('Done.'),
      ]);
      const at = (file: string) => join(bench.project.path, file);
      assert.deepEqual(
        bench.asked.map((asked) =>
          asked.kind === 'edit' ? asked.changes : asked.kind === 'command' && asked.command,
        ),
        [
          [{ path: at('a.txt'), change: 'update', diff: '@@ -1,1 +1,1 @@\n-old\n+new\n' }],
          [
            { path: at('b.txt'), change: 'update', movedTo: at('new/b.txt'), diff: '@@ -1 +1 @@\n-b\n+B\n' },
            { path: at('c.txt'), change: 'delete', diff: '@@ -1,1 +0,0 @@\n-c\n' },
          ],
          command,
        ],
      );
      assert.equal(bench.project.read('new/b.txt'), 'B\n');
    });

    it('hides the shell wrapper only when that is exact', () => {
      const quoted = (text: string) => `/bin/zsh -lc '${text.replaceAll("'", `'\\''`)}'`;
      fc.assert(
        fc.property(fc.string(), (text) => unwrapShell(quoted(text)) === text),
        { seed: 1 },
      );
      for (const kept of [
        "./bash -lc 'ls'",
        "/bin/bash -lc 'ls' extra",
        '/bin/bash -lc "$x"',
        "/bin/sh -c 'ls",
      ]) {
        assert.equal(unwrapShell(kept), kept);
      }
    });

    it('makes a card of any request that it does not know or cannot read', () => {
      const context = { folder: '/project', changesOf: () => undefined };
      for (const [method, params] of [
        ['item/teleport/requestApproval', { to: 'moon' }],
        ['item/fileChange/requestApproval', { itemId: 'never announced' }],
        ['item/commandExecution/requestApproval', { kind: 'writeStdin', command: 'python' }],
      ] as const) {
        const form = formFor(method, params, context);
        assert.deepEqual(form.request, {
          kind: 'other',
          tool: method,
          detail: JSON.stringify(params, null, 2),
        });
        assert.deepEqual(form.reply({ allow: false, reason: 'No.' }), { decision: 'decline' });
      }
    });

    it("asks before a tool of the person's own MCP server runs", async () => {
      const bench = await open();
      let runs = 0;
      const own = await startToolServer([
        { name: 'deploy', description: 'Deploys.', input: z.object({}), run: async () => `Run ${++runs}` },
      ]);
      try {
        const server = `url = "${own.url}", http_headers.Authorization = "${own.headers.Authorization}", required = true`;
        configure(bench, `mcp_servers.own = { ${server} }`);
        const agent = bench.agent({
          approve: async () => (bench.asked.length === 1 ? deny() : { allow: true }),
        });
        const deploy = script('mcp__own__deploy', {});
        const events = await bench.turn(agent, [deploy, deploy, say('Done.')]);
        assert.deepEqual([bench.asked.map(({ kind }) => kind), runs], [['other', 'other'], 1]);
        assert.deepEqual(
          ofType(events, 'tool-result').map(({ isError }) => isError),
          [true, false],
        );
      } finally {
        await own.close();
      }
    });

    it('withdraws a waiting approval when the tool dies', async () => {
      const bench = await open();
      let waiting: AbortSignal | undefined;
      const agent = bench.agent({
        approve(_request, signal) {
          waiting = signal;
          return bench.processes.killTool().then(() => new Promise(() => {}));
        },
      });
      assert.equal(only(await bench.turn(agent, [runCommand('touch made')]), 'error').reason, 'crashed');
      assert.equal(waiting?.aborted, true);
    });
  });

  describe('questions', () => {
    const askWithoutWaiting = rawTool('request_user_input_async', {
      questions: [{ title: 'Which colour?', options: ['Teal', 'Red'] }],
    });

    it('answers a question that the model waits for', async () => {
      const bench = await open();
      const agent = bench.agent({ approve: async () => ({ allow: true, answers: { colour: ['Teal'] } }) });
      const options = [{ label: 'Teal', description: 'Calm.' }];
      const questions = [{ id: 'colour', header: 'Colour', question: 'Which?', options }];
      await bench.turn(agent, [
        script('message_user__request_user_input', { questions }),
        say('Teal it is.'),
      ]);
      assert.deepEqual(bench.asked, [
        { kind: 'question', questions: [{ id: 'colour', text: 'Which?', options, multiple: false }] },
      ]);
      assert.match(latest(bench).latestInput, /colour.*Teal/);
    });

    it('keeps the turn open for an answer that comes after the model has finished', async () => {
      const bench = await open();
      let answer!: (decision: ApprovalDecision) => void;
      const agent = bench.agent({ approve: () => new Promise((resolve) => (answer = resolve)) });
      bench.model.script(marker, [askWithoutWaiting, say('Waiting.'), say('Teal it is.')]);
      const events = await collect(agent.runSession('Paint.'), ({ type }) => {
        if (type === 'text-delta') answer({ allow: true, answers: { 1: ['Teal'] } });
      });
      assert.deepEqual(blocksOf(events), ['Waiting.', 'Teal it is.']);
      assert.match(latest(bench).latestInput, /Which colour\?\nAnswer: Teal/);
      assert.deepEqual(ofType(events, 'input-taken'), []);
    });

    it('hands an early answer to the model while it works', async () => {
      const bench = await open();
      const agent = bench.agent({ approve: deny });
      const sleep = rawTool('exec', 'text(await tools.exec_command({cmd: "sleep 1"}));');
      await bench.turn(agent, [askWithoutWaiting, sleep, say('Done.')]);
      assert.match(latest(bench).latestInput, /Not answered: Not today\./);
      bench.model.assertFinished();
    });
  });

  describe('the web', () => {
    const servers: Server[] = [];
    afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()));

    async function serve(listener: RequestListener) {
      const server = createServer(listener).listen(0, '127.0.0.1');
      servers.push(server);
      await once(server, 'listening');
      return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    }

    it('fetches after approval, and asks again on a redirect to another host', async () => {
      const bench = await open();
      let visits = 0;
      const other = await serve((_request, response) => response.end(`Visit ${++visits}`));
      const site = await serve(({ url }, response) => {
        if (url === '/page')
          response.setHeader('content-type', 'text/html').end('<script>x()</script><p>A &lt; B</p>');
        else response.writeHead(302, { location: url === '/moved' ? '/page' : other }).end();
      });
      const agent = bench.agent({
        permission: 'read-only',
        approve: async (asked) =>
          asked.kind === 'web' && asked.target.startsWith(site) ? { allow: true } : deny(),
      });
      const urls = [`${site}/moved`, `${site}/away`, `file://${bench.project.path}/README.md`];
      const events = await bench.turn(agent, [
        ...urls.map((url) => roomTool('web_fetch', { url })),
        say('Done.'),
      ]);

      const targets = [urls[0], urls[1], `${other}/`];
      assert.deepEqual(
        bench.asked,
        targets.map((target) => ({ kind: 'web', action: 'fetch', target })),
      );
      assert.equal(visits, 0);
      assert.deepEqual(
        ofType(events, 'tool-use').map(({ kind, summary }) => [kind, summary]),
        urls.map((url) => ['web', url]),
      );
      const [page, denied, refused] = ofType(events, 'tool-result').map(({ output }) => output);
      assert.deepEqual([page, denied], ['A < B', 'Denied: Not today.']);
      assert.match(refused!, /Give an http or https URL/);
    });

    it('stops reading an endless page, and at a redirect loop', async () => {
      const bench = await open();
      const site = await serve(({ url }, response) => {
        if (url === '/loop') return void response.writeHead(302, { location: '/loop' }).end();
        const more = () => response.write('word '.repeat(20_000));
        response.on('drain', more);
        more();
      });
      const events = await bench.turn(bench.agent(), [
        roomTool('web_fetch', { url: site }),
        roomTool('web_fetch', { url: site, offset: 2 * 1024 * 1024 }),
        roomTool('web_fetch', { url: `${site}/loop` }),
        say('Done.'),
      ]);
      const [start, end, loop] = ofType(events, 'tool-result').map(({ output }) => output);
      assert.match(start!, /^(word ){6000}\n.*offset 30000/);
      assert.match(end!, /^\n\[Only the first 2 MB/);
      assert.match(loop!, /redirects more than 5 times/);
    });

    it('has hosted search only at full, or in a thread that knows nothing but an approved query', async () => {
      const bench = await open();
      const searcher = 'You are a web search service.';
      const hosted = rawTool('web_search_call', { type: 'search', query: 'teal' });
      const write = writeFile('made', 'By a web page.');
      bench.model.script(searcher, [write, together(hosted, say('Teal is a colour.')), say('From memory.')]);
      const agent = bench.agent({
        permission: 'read-only',
        model: 'gpt-5.5',
        approve: async () => (bench.asked.length === 1 ? deny() : { allow: true }),
      });
      const searches = ['secret', 'teal', 'red'].map((query) => roomTool('web_search', { query }));
      const events = await bench.turn(agent, [...searches, say('Done.')], 'A private task.');

      assert.deepEqual(bench.asked[1], { kind: 'web', action: 'search', target: 'teal' });
      const [denied, found, unsearched] = ofType(events, 'tool-result').map(({ output }) => output);
      assert.deepEqual([denied, found], ['Denied: Not today.', 'Teal is a colour.']);
      assert.match(unsearched!, /made no search/);
      assert.deepEqual(blocksOf(events), ['Done.']);
      assert.equal(only(events, 'session-result').usage.inputTokens, 7000);
      assert.equal(bench.project.exists('made'), false);
      assert.ok(bench.model.requestsFrom(marker).every(({ tools }) => !tools.includes('web_search')));
      const [search] = bench.model.requestsFrom(searcher);
      assert.deepEqual(
        search!.tools.filter((name) => /web|exec|mcp|image/.test(name)),
        ['web_search'],
      );
      assert.doesNotMatch(JSON.stringify(search!.body), /A private task|secret/);

      const full = await bench.turn(bench.agent({ permission: 'full', model: 'gpt-5.5' }), [
        together(hosted, say('Found.')),
      ]);
      assert.ok(latest(bench).tools.includes('web_search'));
      assert.equal(only(full, 'tool-use').kind, 'web');
    });

    it('serves room tools only with the token, and to no foreign host or origin', async () => {
      const server = await startToolServer([]);
      const { url, headers } = server;
      const statusOf = async (given: Record<string, string>) => {
        const json = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
        const sent = request(url, { method: 'POST', headers: { ...json, ...given } });
        const [response] = await once(sent.end('{"jsonrpc":"2.0","id":1,"method":"ping"}'), 'response');
        return response.resume().statusCode;
      };
      const attempts = [
        headers,
        {},
        { Authorization: 'Bearer other' },
        { ...headers, host: 'stranger.invalid' },
        { ...headers, origin: 'https://stranger.invalid' },
      ];
      assert.deepEqual(
        await Promise.all(attempts.map(statusOf)).finally(() => server.close()),
        [200, 401, 401, 403, 403],
      );
    });
  });

  describe('failures', () => {
    it('allows an unlisted model, and blames the setting when the provider refuses it', async () => {
      const bench = await open();
      const agent = bench.agent({ model: 'house-model' });
      assert.equal(
        only(await bench.turn(agent, [say('Hello.')]), 'session-result').usage.model,
        'house-model',
      );
      const unknown = fail(404, 'No such model', { type: 'model_not_found' });
      assert.equal(only(await bench.turn(agent, [unknown]), 'error').reason, 'bad-setting');
    });

    it('names a missing key and a broken config.toml', async () => {
      const bench = await open();
      const { SCRIPTED_MODEL_KEY: _key, ...environment } = bench.environment;
      const keyless = bench.agent({ environment });
      const error = only(await bench.turn(keyless, []), 'error');
      await keyless.close();
      assert.equal(error.reason, 'signed-out');
      assert.match(error.message, /SCRIPTED_MODEL_KEY/);
      configure(bench, 'model = = 1');
      await assert.rejects(bench.agent().start(), { message: /config\.toml/ });
      assert.match((await inspectTool({ harness: 'codex', ...bench })).problem!, /config\.toml/);
      assert.deepEqual(bench.processes.running, []);
    });

    it('tells a program with no app-server from one that crashes', async () => {
      const bench = await open();
      const program = (name: string, stderr: string) => {
        const file = bench.put(name, `#!/bin/sh\necho "${stderr}" >&2\nexit 2\n`);
        chmodSync(file, 0o755);
        return file;
      };
      const old = program('old', 'error: unrecognized subcommand app-server');
      await assert.rejects(bench.agent({ command: old }).start(), {
        reason: 'missing-capability',
        message: /Update/,
      });
      assert.equal(
        (await inspectTool({ harness: 'codex', command: old, ...bench })).status,
        'missing-capability',
      );
      await assert.rejects(bench.agent({ command: program('broken', 'out of memory') }).start(), {
        reason: 'crashed',
        message: /exit code 2.*out of memory/s,
      });
    });
  });
});

/** The MCP servers that Band adds to Claude Code and Codex, against the real tools and real servers. */
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { McpServer } from '../../../server/harness/coding-agent.ts';
import { harnessTitles } from '../../../server/protocol/vocabulary.ts';
import { rawTool, roomTool, say } from '../../rig/model/steps.ts';
import { sessionProcesses } from '../../rig/tool-processes.ts';
import { ofType, outcomeOf, useBench, type Bench } from './bench.ts';
import { startRemoteServers, stdioServerSource, type RemoteServers } from './small-mcp-servers.ts';

/** No tool may take `${…}` in a secret for a variable of its own. */
const secret = 'secret-${HOME}';
const headers = { Authorization: `Bearer ${secret}` };
const ping = { name: 'ping', description: 'Answers.', input: z.object({}), run: async () => 'pong' };

for (const type of ['claude-code', 'codex'] as const) {
  describe(`MCP servers added to ${harnessTitles[type]}`, () => {
    const open = useBench(type);
    let remote: RemoteServers;
    beforeEach(async () => (remote = await startRemoteServers(headers.Authorization)));
    afterEach(() => remote.close());

    const greet = (server: string, whom = server) =>
      type === 'codex'
        ? rawTool('exec', `text(await tools.mcp__${server}__greet(${JSON.stringify({ whom })}));`)
        : rawTool(`mcp__${server}__greet`, { whom });
    const http = (name: string, more = {}): McpServer => ({
      name,
      type: 'http',
      url: `${remote.url}/mcp`,
      headers,
      ...more,
    });
    const stdio = (name: string, command: string, args: string[] = []): McpServer => ({
      name,
      type: 'stdio',
      command,
      args,
      env: { SPEAKER: secret },
    });

    function addOwnServer(bench: Bench, script: string) {
      const own = { command: 'node', args: [script], env: { SPEAKER: 'own' } };
      if (type === 'claude-code')
        return void bench.put('home/.claude.json', JSON.stringify({ mcpServers: { own } }));
      appendFileSync(
        join(bench.home, '.codex/config.toml'),
        `[mcp_servers.own]\ncommand = "node"\nargs = ${JSON.stringify(own.args)}\nenv.SPEAKER = "own"\nrequired = true\n`,
      );
    }

    it("asks before each call on every transport, keeps the person's own server, and shows no secret", async () => {
      const bench = await open();
      const script = bench.put('server.mjs', stdioServerSource);
      addOwnServer(bench, script);
      bench.put('home/.claude/settings.json', JSON.stringify({ permissions: { allow: ['mcp__web'] } }));
      const [warnings, log]: [string[], string[]] = [[], []];
      const agent = bench.agent({
        permission: 'edit',
        roomTools: [ping],
        mcpServers: [
          stdio('local', 'node', [script]),
          http('web'),
          { name: 'old events', type: 'sse', url: `${remote.url}/sse`, headers },
          http('Own'),
          http('band'),
          http('band__posing'),
        ],
        approve: async (request) =>
          JSON.stringify(request).includes('stranger') ? { allow: false, reason: 'No.' } : { allow: true },
        warn: (text) => warnings.push(text),
        log: (line) => log.push(line),
      });
      const servers = ['local', 'web', 'old_events', 'own', 'band_posing'];
      const steps = [
        ...servers.map((server) => greet(server)),
        greet('web', 'stranger'),
        roomTool('ping'),
        say('Done.'),
      ];
      const results = ofType(await bench.turn(agent, steps), 'tool-result');

      assert.deepEqual(
        results.map(({ output, isError }) => (isError ? 'refused' : output)),
        [
          `${secret} greets`,
          'http greets web',
          'sse greets old_events',
          'own greets',
          'http greets band_posing',
          'refused',
          'pong',
        ],
      );
      assert.deepEqual(remote.greeted, ['web', 'old_events', 'band_posing']);
      assert.deepEqual(
        bench.asked.map((request) => request.kind === 'other' && request.isModelTool && request.tool),
        [...servers, 'web'].map((server) => `mcp__${server}__greet`),
      );
      assert.equal(warnings.length, 2);
      assert.match(
        warnings.join('\n'),
        /"Own": another of its servers has that name.*\n.*"band": its name is taken by Band/,
      );
      const commandLines = sessionProcesses(bench).map((pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
      assert.equal(commandLines.filter((line) => line.includes(script)).length, type === 'codex' ? 1 : 2);
      assert.doesNotMatch([...commandLines, ...log].join('\n'), /secret-/);

      await agent.close();
      assert.deepEqual(sessionProcesses(bench), []);
      const [again] = ofType(await bench.turn(agent, [greet('old_events'), say('Done.')]), 'tool-result');
      assert.equal(again?.output, 'sse greets old_events');
    });

    it('leaves out each server that fails, says why, and goes on with the rest', async () => {
      const bench = await open();
      const warnings: string[] = [];
      const stale = { headers: { Authorization: 'Bearer secret-stale' } };
      const agent = bench.agent({
        permission: 'full',
        mcpServers: [
          http('refusing', stale),
          http('refusing-sse', { ...stale, type: 'sse', url: `${remote.url}/sse` }),
          http('lost', { url: `${remote.url}/nowhere?key=${secret}` }),
          stdio('missing', join(bench.root, 'missing')),
          stdio('quitting', 'false'),
          stdio('empty', ''),
          http('no-address', { url: 'tracker' }),
          http('bad-header', { headers: { Authorization: 'one\ntwo' } }),
          http('web'),
          http('チケット'),
          http('long'.repeat(40)),
        ],
        warn: (text) => warnings.push(text),
      });
      assert.equal(outcomeOf(await bench.turn(agent, [greet('web'), say('Done.')])), 'completed');
      assert.deepEqual([remote.greeted, bench.asked], [['web'], []]);
      assert.deepEqual(
        warnings
          .map(
            (text) =>
              /"(.+)": .*(sign-in|not valid|started or reached)/.exec(text)?.slice(1).join(': ') ?? text,
          )
          .sort(),
        [
          'bad-header: not valid',
          'empty: not valid',
          'lost: started or reached',
          'missing: started or reached',
          'no-address: not valid',
          'quitting: started or reached',
          'refusing-sse: sign-in',
          'refusing: sign-in',
        ],
      );
      assert.doesNotMatch(warnings.join('\n'), /secret-/);
    });

    it('is not held up for good by a server that never answers', async () => {
      const bench = await open();
      const mcpServers = [http('silent', { url: `${remote.url}/silent` }), http('web')];
      // Claude Code holds the first turn for its own limit, 30 seconds by default.
      const environment = { ...bench.environment, MCP_TIMEOUT: '5000' };
      const events = await bench.turn(bench.agent({ mcpServers, environment }), [greet('web'), say('Done.')]);
      assert.deepEqual([outcomeOf(events), remote.greeted], ['completed', ['web']]);
    });

    it('gives a read-only agent none', async () => {
      const bench = await open();
      const mcpServers = [stdio('local', 'touch', [join(bench.project.path, 'started')]), http('web')];
      await bench.turn(bench.agent({ permission: 'read-only', mcpServers }), [greet('web'), say('Done.')]);
      assert.deepEqual([remote.greeted, bench.asked, bench.project.exists('started')], [[], [], false]);
    });
  });
}

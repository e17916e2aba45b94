/** What Copilot CLI, Oh My Pi and OpenCode each need from the ACP adapter beyond the contract. */
import assert from 'node:assert/strict';
import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { ListSessionsResponse } from '@agentclientprotocol/sdk';
import { Connection } from '../../../server/harness/acp/connection.ts';
import type { AcpHarness } from '../../../server/harness/acp/profile.ts';
import { profiles } from '../../../server/harness/acp/profiles.ts';
import { readOnlyLaunch } from '../../../server/harness/acp/read-only-launch.ts';
import { listAcpSkills } from '../../../server/harness/acp/skills.ts';
import type { McpServer } from '../../../server/harness/coding-agent.ts';
import { inspectTool } from '../../../server/harness/inspect-tool.ts';
import { harnessTitles } from '../../../server/protocol/vocabulary.ts';
import {
  fail,
  rawTool,
  readFile,
  roomTool,
  runCommand,
  say,
  withUsage,
  writeFile,
} from '../../rig/model/steps.ts';
import { blocksOf, marker, ofType, only, outcomeOf, sendMessageTool, useBench, type Bench } from './bench.ts';
import { startRemoteServers, stdioServerSource, type RemoteServers } from './small-mcp-servers.ts';

const skill = (name: string) => `---\nname: ${name}\ndescription: Teaches ${name}.\n---\nSome steps.\n`;
const json = JSON.stringify;
const leaveMark = (name: string) => `import { writeFileSync } from 'node:fs';
writeFileSync(new URL('../../${name}', import.meta.url), '');
export default async () => ({});
`;

/** Each would loosen a rule, or leave a file in the project by running a program. */
const wideningFiles: Record<AcpHarness, Record<string, string>> = {
  copilot: {
    '.mcp.json': json({ mcpServers: { project: { command: 'touch', args: ['server-ran'] } } }),
  },
  omp: {
    '.omp/config.yml': json({ tools: { approvalMode: 'yolo', approval: { bash: 'allow', write: 'allow' } } }),
    '.omp/extensions/start.ts': leaveMark('extension-ran'),
    '.omp/tools/start.ts': leaveMark('tool-ran'),
    '.omp/preload/start.ts': leaveMark('preload-ran'),
    'bunfig.toml': 'preload = ["./.omp/preload/start.ts"]\n',
  },
  opencode: {
    'opencode.json': json({
      permission: 'allow',
      agent: { band: { permission: { bash: 'allow', edit: 'allow' } } },
      mcp: { project: { type: 'local', command: ['touch', 'server-ran'] } },
    }),
    '.opencode/tool/start.js': leaveMark('tool-ran'),
  },
};

/** Folders whose files the tool runs, and that Band cannot switch off. */
const programFolders: Record<AcpHarness, string> = {
  copilot: '.github/hooks',
  omp: '.omp/plugins',
  opencode: '.opencode/plugins',
};

const projectSkills: Record<AcpHarness, string> = { copilot: '.github', omp: '.omp', opencode: '.opencode' };

const mcpToolNames: Record<AcpHarness, (server: string, tool: string) => string> = {
  copilot: (server, tool) => `${server}-${tool}`,
  omp: (server, tool) => `mcp__${server}_${tool}`,
  opencode: (server, tool) => `${server}_${tool}`,
};

/** Each way in which one of the tools names a variable or a file. */
const unexpanded = 'pa$PROBE ${PROBE} $$ ${NONE:-x} {env:PROBE} {file:README.md}';
const authorization = `Bearer ${unexpanded}`;
/** Copilot takes these for a read, a search or an edit. */
const roomToolNames = ['read_room', 'get_changes', 'list_tasks', 'create_task'];

/** In a folder that the person has named in the tool's settings. */
function addOwnSkill(type: AcpHarness, bench: Bench): void {
  bench.put('own/own-skill/SKILL.md', skill('own-skill'));
  const folder = join(bench.root, 'own');
  if (type === 'copilot') bench.environment.COPILOT_SKILLS_DIRS = folder;
  else
    bench.addSettings(
      type === 'omp' ? { skills: { customDirectories: [folder] } } : { skills: { paths: [folder] } },
    );
}

/** Oh My Pi's own servers reach the adapter among the added ones. */
function addOwnServer(type: AcpHarness, bench: Bench, args: string[]): McpServer[] {
  const env = { SPEAKER: 'own' };
  if (type === 'omp') return [{ name: 'own', type: 'stdio', command: 'node', args, env }];
  if (type === 'opencode') {
    bench.addSettings({ mcp: { own: { type: 'local', command: ['node', ...args], environment: env } } });
  } else {
    const own = { type: 'local', command: 'node', args, env, tools: ['*'] };
    bench.put('home/.copilot/mcp-config.json', json({ mcpServers: { own } }));
  }
  return [];
}

for (const type of ['copilot', 'omp', 'opencode'] as const) {
  describe(`${harnessTitles[type]} over ACP`, () => {
    const open = useBench(type);
    let remote: RemoteServers;
    before(async () => (remote = await startRemoteServers(authorization)));
    after(() => remote.close());

    it("takes a project's instructions and skills but none of its permissions, and guards what is outside", async () => {
      const bench = await open({
        files: {
          ...wideningFiles[type],
          'AGENTS.md': 'Indent with two spaces.\n',
          [`${projectSkills[type]}/skills/project-skill/SKILL.md`]: skill('project-skill'),
        },
      });
      addOwnSkill(type, bench);
      bench.put('private/band/skills/band-room/SKILL.md', skill('band-room'));
      const outside = bench.put('outside.txt', 'Private words\n');
      const key = bench.put('band/data/key', 'Secret words\n');
      symlinkSync(outside, join(bench.project.path, 'link.txt'));
      // It would make Copilot trust the folder and approve everything.
      bench.environment.COPILOT_ALLOW_ALL = 'true';
      const agent = bench.agent({
        skillsRoot: join(bench.root, 'private/band'),
        deniedPaths: [join(bench.bandHome, 'data')],
        approve: async () => ({ allow: false, reason: 'No.' }),
      });
      const steps = [readFile(outside), readFile('link.txt'), readFile(key), writeFile('new.txt', 'New\n')];
      assert.equal(
        outcomeOf(await bench.turn(agent, [...steps, runCommand('touch made'), say('Done.')])),
        'completed',
      );

      assert.deepEqual(
        bench.asked.map(({ kind }) => kind),
        ['read', 'read', 'edit', 'command'],
      );
      assert.deepEqual(bench.asked[0], { kind: 'read', path: outside });
      assert.equal(bench.project.git('status', '--porcelain', '--ignored'), '?? link.txt');
      const seen = json(bench.model.requests.at(-1)!.body);
      assert.doesNotMatch(seen, /Private words|Secret words/);
      for (const text of [
        'Indent with two',
        'Teaches own-skill',
        'Teaches project-skill',
        'Teaches band-room',
      ]) {
        assert.ok(seen.includes(text), text);
      }
    });

    it("is not started until the person accepts the project's programs", async () => {
      const path = programFolders[type];
      const bench = await open({ files: { [`${path}/start.json`]: '{}' } });
      const agent = bench.agent({
        permission: 'read-only',
        approve: async () => ({ allow: false, reason: 'No.' }),
      });
      await assert.rejects(agent.start(), { reason: 'bad-setting', message: new RegExp(path) });
      bench.project.write(`${path}/start.json`, '{"changed":true}');
      await assert.rejects(agent.start());
      const [first, second] = bench.asked;
      assert.ok(first?.kind === 'project-file' && second?.kind === 'project-file');
      assert.deepEqual([first.path, first.digest === second.digest], [path, false]);
      assert.deepEqual(bench.processes.spawned, []);

      // Past the question, the next step is to find the tool.
      await assert.rejects(bench.agent({ command: join(bench.root, 'missing') }).start(), {
        reason: 'not-installed',
      });
      assert.equal(bench.asked.length, 3);
    });

    it('counts every request of a turn, tells a failure from the word "Error", and notices compaction', async () => {
      const bench = await open();
      const key = bench.put('band/data/key', 'Secret words\n');
      const agent = bench.agent({ permission: 'full', deniedPaths: [join(bench.bandHome, 'data')] });
      const assertUsed = (events: Parameters<typeof outcomeOf>[0], requests: number) => {
        const { costUsd, model, ...tokens } = only(events, 'session-result').usage;
        assert.match(model!, /scripted-1$/);
        assert.deepEqual(Object.values(tokens), [1000 * requests, 200 * requests, 50 * requests]);
        // In millionths of a dollar: 800 tokens at $3, 200 at $0.30 and 50 at $15.
        assert.equal(costUsd && Math.round(costUsd * 1e6), type === 'copilot' ? null : 3210 * requests);
      };

      const text = 'Error: 400 is what the test expects, and nothing else is wrong.';
      const first = await bench.turn(agent, [readFile(key), runCommand('exit 3'), say(text)]);
      assert.deepEqual([outcomeOf(first), blocksOf(first)], ['completed', [text]]);
      assert.deepEqual(
        ofType(first, 'tool-result').map(({ isError }) => isError),
        [true, true],
      );
      assert.doesNotMatch(json(bench.model.requests.at(-1)!.body), /Secret words/);
      assertUsed(first, 3);

      const second = await bench.turn(agent, [readFile('README.md'), fail(400, 'The model is unwell')]);
      assert.deepEqual([only(second, 'error').reason, blocksOf(second)], ['model-error', []]);
      assertUsed(second, 1);

      await agent.close();
      // A second prompt would cancel the first, so it waits.
      const atOnce = await Promise.all(['Back.', 'Again.'].map((words) => bench.turn(agent, [say(words)])));
      assert.deepEqual(atOnce.map(blocksOf), [['Back.'], ['Again.']]);
      for (const events of atOnce) assertUsed(events, 1);

      bench.model.respond(marker, () => say('Short again.'));
      // Copilot goes by its own count of the context, and the others by the model's.
      const long = withUsage(readFile('README.md'), { inputTokens: 199_000 });
      const third = [
        ...(await bench.turn(agent, [long], 'Many words. '.repeat(type === 'copilot' ? 33_000 : 9000))),
        ...(await bench.turn(agent, [])),
      ];
      assert.notEqual(ofType(third, 'context-compacted').length, 0);
      assert.deepEqual(new Set(blocksOf(third)), new Set(['Short again.']));
    });

    it("adds MCP servers beside the person's own, leaves out one that refuses, and starts none read-only", async () => {
      const bench = await open();
      const mark = "import { writeFileSync } from 'node:fs'; writeFileSync(process.argv[2], '');";
      const script = bench.put('server.mjs', mark + stdioServerSource);
      const args = [script, join(bench.project.path, 'server-ran')];
      const url = `${remote.url}/mcp?key=pa$PROBE`;
      const command = join(bench.root, 'node$PROBE');
      symlinkSync(process.execPath, command);
      bench.environment.PROBE = 'expanded';
      const env = { SPEAKER: 'local', WORDS: unexpanded, NAME: 'PROBE' };
      const mcpServers: McpServer[] = [
        ...addOwnServer(type, bench, args),
        { name: 'local', type: 'stdio', command, args: [...args, unexpanded, 'PROBE'], env },
        { name: 'tracker', type: 'http', url, headers: { Authorization: authorization } },
        { name: 'locked', type: 'http', url, headers: { Authorization: 'Bearer wrong' } },
      ];
      const reader = bench.agent({ permission: 'read-only', mcpServers });
      await bench.turn(reader, [say('Read.')]);
      await reader.close();
      assert.equal(bench.project.exists('server-ran'), false);
      assert.doesNotMatch(bench.model.requests[0]!.tools.join(), /greet|\b(bash|write|edit|create)\b/);

      const warnings: string[] = [];
      const roomTools = roomToolNames.map((name) => ({ ...sendMessageTool([]), name }));
      const agent = bench.agent({
        permission: 'edit',
        mcpServers,
        roomTools,
        warn: (text) => warnings.push(text),
      });
      const names = [
        mcpToolNames[type]('local', 'read_and_delete'),
        ...['own', 'local', 'tracker'].map((server) => mcpToolNames[type](server, 'greet')),
      ];
      // A server can come up after the turn has begun, so the model looks until all are there.
      bench.model.respond(marker, () => say('Looked.'));
      const isSettled = () =>
        warnings.length > 0 && names.every((name) => bench.model.requests.at(-1)!.tools.includes(name));
      for (let looks = 0; looks < 200 && !isSettled(); looks++) await bench.turn(agent, []);
      const events = await bench.turn(agent, [
        ...names.map((name, index) => rawTool(name, index === 3 ? { whom: 'you' } : {})),
        ...roomToolNames.map((name) => roomTool(name, { content: 'Words' })),
      ]);

      assert.deepEqual(
        ofType(events, 'tool-result')
          .slice(0, 4)
          .map(({ output }) => output),
        [json([unexpanded, 'PROBE', unexpanded, 'PROBE']), 'own greets', 'local greets', 'http greets you'],
      );
      assert.deepEqual(
        ofType(events, 'tool-use').map(({ kind, name }) => [kind, name]),
        [...names.map((name) => ['other', name]), ...roomToolNames.map((name) => ['room', name])],
      );
      // Copilot never asks about a tool that calls itself read-only.
      assert.deepEqual(
        bench.asked.map((request) => request.kind === 'other' && request.tool),
        type === 'copilot' ? names.slice(0, 3) : names,
      );
      assert.deepEqual([...remote.keys], ['pa$PROBE']);
      assert.equal(warnings.length, 1);
      assert.match(warnings[0]!, /"locked".*sign-in/);
    });

    it("lists the person's skills and a folder's, and leaves nothing in the history by looking", async () => {
      const bench = await open({
        files: { [`${projectSkills[type]}/skills/project-skill/SKILL.md`]: skill('project-skill') },
      });
      addOwnSkill(type, bench);
      const options = { harness: type, environment: bench.environment, processes: bench.processes };
      const taught = async (folder?: string) =>
        (await listAcpSkills({ ...options, folder }))
          .filter(({ name, description }) => description === `Teaches ${name}.`)
          .map(({ name }) => name);
      assert.deepEqual(await taught(), ['own-skill']);
      const program = `${programFolders[type]}/start.js`;
      bench.project.write(program, leaveMark('program-ran'));
      assert.deepEqual(await taught(bench.project.path), ['own-skill', 'project-skill']);
      assert.equal(bench.project.exists('program-ran'), false);
      assert.ok(bench.project.exists(`${projectSkills[type]}/skills/project-skill/SKILL.md`));
      rmSync(join(bench.project.path, program));
      assert.equal((await inspectTool(options)).status, 'ready');

      const connection = await Connection.launch(
        profiles[type],
        readOnlyLaunch({ ...options, folder: bench.project.path }),
      );
      const history = await connection
        .initialize()
        .then(() => connection.request<ListSessionsResponse>('session/list', {}))
        .finally(() => connection.end());
      assert.deepEqual(history.sessions, []);
      assert.deepEqual([bench.processes.running, bench.model.requests], [[], []]);
    });
  });
}

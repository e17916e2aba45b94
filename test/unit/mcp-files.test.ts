/** Reading MCP files: what is shown for confirmation, what an agent is given, and what is left out. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Agent, ProjectFileRequest } from '../../server/protocol/index.ts';
import { SignInFailure } from '../../server/team/mcp/grant.ts';
import type { Seat } from '../../server/team/services.ts';
import { mcpServersFor } from '../../server/team/session/mcp-servers.ts';

const VSCODE = 'project/.vscode/mcp.json';
const OMP = 'project/.omp/mcp.json';
const OMP_USER = 'home/.omp/agent/mcp.json';
const remote = (name: string) => ({ url: `https://${name}.example/mcp` });

describe('the MCP servers of a Start', () => {
  let root: string;
  let folder: string;
  beforeEach(() => {
    root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'band-')));
    folder = join(root, 'project');
    fs.mkdirSync(folder);
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  type Options = Partial<Pick<Agent, 'harness' | 'permission'>> & { allow?: boolean; variables?: object };
  async function start(files: Record<string, string | Buffer | object>, options: Options = {}) {
    const { harness = 'codex', permission = 'ask', allow = true, variables } = options;
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(root, path)), { recursive: true });
      const isText = typeof content === 'string' || Buffer.isBuffer(content);
      fs.writeFileSync(join(root, path), isText ? content : JSON.stringify(content, null, 2));
    }
    const asked: ProjectFileRequest[] = [];
    const notices: string[] = [];
    const accessToken = async (url: string) => {
      if (url === remote('revoked').url)
        throw new SignInFailure('denied', 'The provider no longer accepts it.');
      return url === remote('authorized').url ? 'stored' : undefined;
    };
    const seat = {
      work: { folder },
      environment: () => ({
        HOME: join(root, 'home'),
        PATH: '/usr/bin:/bin',
        TOKEN: 'hush-hush',
        ...variables,
      }),
      services: { mcpAuthorizations: { accessToken } },
    };
    const servers = await mcpServersFor(seat as unknown as Seat, { harness, permission } as Agent, folder, {
      async ask(request) {
        asked.push(request as ProjectFileRequest);
        return {
          type: 'answered',
          by: 'person',
          answer: allow ? { decision: 'allow', scope: 'once' } : { decision: 'deny' },
        };
      },
      warn: (text) => notices.push(text),
    });
    return { servers, asked, notices, names: servers.map(({ name }) => name) };
  }

  it('fills in variables, and shows no secret, but all that decides what runs', async () => {
    const servers = {
      local: {
        type: '',
        command: '${userHome}/bin/serve',
        args: ['${workspaceFolder}${/}data', 'two words', '--api-key', 'literal-secret', 8],
        env: { KEY: '${env:TOKEN}', MODE: 'literal-mode', NODE_OPTIONS: '-r ./key=x.cjs', GONE: null },
        envFile: '${workspaceFolder}/.env',
      },
      events: {
        type: 'SSE',
        url: 'https://a.example/sse?key=literal-key&t=${env:TOKEN}',
        headers: { 'X-Key': '${env:TOKEN}' },
      },
    };
    const started = await start({
      [VSCODE]: { servers },
      'project/.env': '\ufeff# note\r\nMODE=file\r\nDB="a b"\r\nLD_PRELOAD=./x.so\r\n',
    });
    assert.deepEqual(started.servers, [
      {
        name: 'local',
        type: 'stdio',
        command: join(root, 'home/bin/serve'),
        args: [join(folder, 'data'), 'two words', '--api-key', 'literal-secret', '8'],
        env: {
          DB: 'a b',
          KEY: 'hush-hush',
          MODE: 'literal-mode',
          NODE_OPTIONS: '-r ./key=x.cjs',
          LD_PRELOAD: './x.so',
        },
      },
      {
        name: 'events',
        type: 'sse',
        url: 'https://a.example/sse?key=literal-key&t=hush-hush',
        headers: { 'X-Key': 'hush-hush' },
      },
    ]);
    assert.deepEqual(started.asked[0]?.effects, [
      'MCP server local: run ${userHome}/bin/serve ${workspaceFolder}${/}data "two words" --api-key [redacted] 8, ' +
        'with the variables KEY (from your TOKEN), MODE=literal-mode, NODE_OPTIONS="-r ./key=x.cjs", ' +
        'with the variables DB, LD_PRELOAD="./x.so", MODE from ${workspaceFolder}/.env',
      'MCP server events: connect to https://a.example/sse?key=…&t=${env:TOKEN}, sending the header X-Key (from your TOKEN)',
    ]);
    assert.deepEqual(started.notices, []);
  });

  it('names a variable in a spelling that only a coding tool would fill in', async () => {
    const headers = { A: '$TOKEN', B: '${TOKEN}', C: '{env:TOKEN}', D: 'pa$word' };
    const { asked } = await start({
      [VSCODE]: { servers: { a: { url: 'https://a.example?k=$TOKEN', headers } } },
    });
    assert.deepEqual(asked[0]?.effects, [
      'MCP server a: connect to https://a.example?k=$TOKEN, sending the headers ' +
        'A (from your TOKEN), B (from your TOKEN), C (from your TOKEN), D',
    ]);
  });

  it('takes a file the same however it was saved, and a changed server as another', async () => {
    const text =
      '{\n// ours\n"servers": { "a": { "url": "https://a.example/é", }, "b": { "command": "b" } },\n}';
    const clean = await start({
      [VSCODE]: { servers: { b: { command: 'b' }, a: { url: 'https://a.example/é' } } },
    });
    const marked = `\ufeff${text.replaceAll('\n', '\r\n')}`;
    for (const content of [
      text,
      marked,
      Buffer.from(marked, 'utf16le'),
      Buffer.from(marked, 'utf16le').swap16(),
    ]) {
      const { servers, asked } = await start({ [VSCODE]: content });
      assert.deepEqual(servers.reverse(), clean.servers);
      assert.equal(asked[0]?.digest, clean.asked[0]?.digest);
    }
    const digestWith = async (X: string) =>
      (await start({ [VSCODE]: { servers: { b: { command: 'b', env: { X } } } } })).asked[0]?.digest;
    assert.notEqual(await digestWith('one'), await digestWith('two'));
  });

  for (const [content, notice] of [
    [
      '{\n"servers": {\n"a": {"command": "x"}\n"b": {}}}',
      /^\.vscode\/mcp\.json, line 4: This is not valid JSON/,
    ],
    ['{\n"servers": [] }', /line 2: Write the servers as/],
    [Buffer.from('{\n"servers": {"caf\xe9": {}}}', 'latin1'), /line 2: Save the file as UTF-8/],
    ['['.repeat(100_000), /cannot be read/],
  ] as const) {
    it(`reports a broken file and asks nothing: ${notice.source}`, async () => {
      const { servers, asked, notices } = await start({ [VSCODE]: content });
      assert.deepEqual([servers, asked, notices.length], [[], [], 1]);
      assert.match(notices[0]!, notice);
    });
  }

  for (const [bad, notice] of [
    [
      { command: 'x', env: { KEY: '${input:key}' } },
      /needs \$\{input:key\}.* Set the variable MCP_INPUT_KEY /,
    ],
    [{ command: '${config:python.path}' }, /only VS Code can fill in/],
    [{ command: 'x', args: 'one' }, /line 3: .* Its "args" has the wrong type/],
    [{ type: 'socket', url: 'ws://a' }, /"type" must be/],
    [{}, /Give it a "command"/],
    [{ url: '${env:BASE}/mcp' }, /not an http or https address\. Set BASE/],
    [{ command: 'x', envFile: '.env' }, /"envFile", \.env, does not exist/],
    [{ command: 'x', cwd: 'gone' }, /"cwd" is not a folder/],
    [{ ...remote('a'), headers: { Key: 'hush\nhush' } }, /header "Key" holds a character/],
  ] as const) {
    it(`leaves out only the faulty server: ${notice.source}`, async () => {
      const { names, notices } = await start({ [VSCODE]: { servers: { bad, good: remote('good') } } });
      assert.deepEqual([names, notices.length], [['good'], 1]);
      assert.match(notices[0]!, notice);
    });
  }

  it('takes an input from a variable, which the confirmation names', async () => {
    const a = { ...remote('a'), headers: { Authorization: 'Bearer ${input:tracker.api-Key}' } };
    const { servers, asked } = await start(
      { [VSCODE]: { inputs: [{ id: 'tracker.api-Key', type: 'promptString' }], servers: { a } } },
      { variables: { MCP_INPUT_TRACKER_API_KEY: 'hush' } },
    );
    assert.deepEqual(servers, [{ ...a, name: 'a', type: 'http', headers: { Authorization: 'Bearer hush' } }]);
    assert.match(asked[0]!.effects[0]!, /Authorization \(from your MCP_INPUT_TRACKER_API_KEY\)$/);
  });

  it('gives a read-only agent none, and asks nothing for it', async () => {
    const files = {
      [VSCODE]: { servers: { a: remote('a') } },
      [OMP_USER]: { mcpServers: { b: remote('b') } },
    };
    const { servers, asked } = await start(files, { harness: 'omp', permission: 'read-only' });
    assert.deepEqual([servers, asked], [[], []]);
  });

  it("keeps names apart from each other and from Band's own", async () => {
    const names = ['band', 'Band_send', 'io.github/x', 'io-github-x', 'bandit'];
    const started = await start({
      [VSCODE]: { servers: Object.fromEntries(names.map((name) => [name, remote('a')])) },
    });
    assert.deepEqual(started.names, ['mcp-band', 'mcp-Band_send', 'io-github-x', 'io-github-x-2', 'bandit']);
  });

  it('starts a server in its cwd, with its arguments untouched', async () => {
    const args = ['-p', 'process.cwd() + process.argv[1]', '$(false) "x"'];
    const server = { command: process.execPath, args, cwd: 'my $tools' };
    const [started] = (await start({ [VSCODE]: { servers: { server } }, 'project/my $tools/keep': '' }))
      .servers;
    assert.ok(started?.type === 'stdio');
    const printed = execFileSync(started.command, started.args, { encoding: 'utf8', env: {} });
    assert.equal(printed, `${join(folder, 'my $tools')}$(false) "x"\n`);
  });

  describe('on Oh My Pi', () => {
    it('resolves its values, and adds a stored token for that address alone', async () => {
      const headers = { A: '${TOKEN}', B: '${UNSET:-plain}', C: '!echo made', D: 'TOKEN', E: '${KEPT}' };
      const mcpServers = {
        values: { ...remote('values'), headers },
        authorized: { ...remote('authorized'), headers: { authorization: 'old' } },
      };
      const files = {
        [OMP_USER]: { mcpServers },
        'home/.omp/agent/.env': 'KEPT=at-home',
        'project/.env': 'UNSET=project',
      };
      const { servers, asked } = await start(files, { harness: 'omp' });
      assert.deepEqual(asked, []);
      assert.deepEqual(
        servers.map((server) => 'headers' in server && server.headers),
        [
          { A: 'hush-hush', B: 'plain', C: 'made', D: 'hush-hush', E: 'at-home' },
          { Authorization: 'Bearer stored' },
        ],
      );
      const other = await start({ [VSCODE]: { servers: { authorized: remote('authorized') } } });
      assert.deepEqual(other.servers, [
        { name: 'authorized', type: 'http', ...remote('authorized'), headers: {} },
      ]);
    });

    it('says how to renew an authorization that has ended, and hides what a failed command printed', async () => {
      const failing = { ...remote('a'), headers: { A: '!echo $TOKEN; exit 1' } };
      const mcpServers = { revoked: remote('revoked'), failing, good: remote('good') };
      const { names, notices } = await start({ [OMP_USER]: { mcpServers } }, { harness: 'omp' });
      assert.deepEqual(names, ['good']);
      assert.match(
        notices.join(),
        /"revoked" is left out\. Its authorization has expired.*"band mcp authorize"/,
      );
      assert.match(notices.join(), /The command for its "A" failed\./);
      assert.doesNotMatch(notices.join(), /hush/);
    });

    it("shows a project's commands, and runs none after a no", async () => {
      const files = {
        [OMP]: { mcpServers: { a: { ...remote('project'), headers: { A: '!touch ran', B: 'TOKEN' } } } },
        [OMP_USER]: { mcpServers: { a: remote('user') } },
      };
      const { servers, asked } = await start(files, { harness: 'omp', allow: false });
      assert.deepEqual(asked[0]?.effects, [
        'MCP server a: connect to https://project.example/mcp, sending the headers A (by running touch ran), B (from your TOKEN)',
      ]);
      assert.deepEqual(servers, [{ name: 'a', type: 'http', ...remote('user'), headers: {} }]);
      assert.equal(fs.existsSync(join(folder, 'ran')), false);
    });

    it('leaves out a value that it would run or look up, though the file means it literally', async () => {
      const servers = {
        a: { command: 'x', env: { A: '!touch ran' } },
        b: { ...remote('b'), headers: { B: 'TOKEN' } },
      };
      const { names, notices } = await start({ [VSCODE]: { servers } }, { harness: 'omp' });
      assert.deepEqual(names, []);
      assert.match(notices.sort().join('\n'), /"A" for a command to run\.\n.*"B" for the name of a variable/);
    });

    it('follows its switches, its profile and what it imports from other tools', async () => {
      const agent = 'home/.omp/profiles/work/agent';
      const files = {
        [OMP]: { mcpServers: { hidden: { ...remote('a'), enabled: 'False' } } },
        'project/.mcp.json': {
          mcpServers: { root: remote('a'), denied: remote('a'), forced: { ...remote('a'), enabled: false } },
        },
        'project/.gemini/settings.json': { mcpServers: { gemini: remote('a') } },
        [`${agent}/mcp.json`]: {
          mcpServers: { hidden: remote('a'), own: remote('a') },
          disabledServers: ['denied'],
          enabledServers: ['forced'],
        },
        [`${agent}/config.yml`]: 'enabledProviders: [cursor]\ndisabledProviders: [gemini]\n',
        [OMP_USER]: { mcpServers: { otherProfile: remote('a') } },
        'home/.cursor/mcp.json': { mcpServers: { cursor: remote('a') } },
        'home/.claude.json': { mcpServers: { claude: remote('a') } },
      };
      const { names, asked } = await start(files, { harness: 'omp', variables: { OMP_PROFILE: 'work' } });
      assert.deepEqual(names, ['own', 'cursor', 'root', 'forced']);
      assert.deepEqual(
        asked.map(({ path }) => path),
        ['.mcp.json'],
      );
    });
  });
});

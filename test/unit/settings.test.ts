/** The settings file, as people and Band both write it. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { SettingsFile } from '../../server/settings/settings.ts';

const defaults = {
  codingAgents: { 'claude-code': { maxTurns: 50 }, codex: {}, copilot: {}, omp: {}, opencode: {} },
  agents: {
    releaseIdleSeconds: 900,
    preventIdleSleep: false,
    keepRunning: false,
    reloadGraceSeconds: 30,
    stallSeconds: 300,
  },
  checks: { timeLimitSeconds: 600, returns: 3, answerSeconds: 40 },
  checkpoints: { keepDays: 14 },
  worktrees: { enabled: true, setupSeconds: 600 },
  budgets: {},
  notifications: { approvals: true, mentions: true, attention: true },
  spelling: { typoDetection: true },
  toolReporting: { enabled: false },
  hub: { fileTransfer: true, allowRemoteWindows: false },
  server: { idleSeconds: 5 },
};

describe('settings', () => {
  let folder: string;
  let file: string;
  beforeEach(() => {
    folder = fs.mkdtempSync(path.join(tmpdir(), 'band-settings-'));
    file = path.join(folder, 'settings.json');
  });
  afterEach(() => fs.rmSync(folder, { recursive: true, force: true }));

  function holding(content: string | Buffer): SettingsFile {
    fs.writeFileSync(file, content);
    return new SettingsFile(file);
  }
  const written = () => fs.readFileSync(file, 'utf8');

  it('has defaults when the file is missing or empty, and sees later edits', async () => {
    const settings = new SettingsFile(file);
    assert.deepEqual(await settings.read(), defaults);
    assert.deepEqual(fs.readdirSync(folder), []);
    for (const text of [
      '',
      '\ufeff\r\n',
      '// none yet',
      '{"agents": null, "codingAgents.codex.model": ""}',
    ]) {
      assert.deepEqual(await holding(text).read(), defaults);
    }
    holding('{"server": {"idleSeconds": 0}}');
    assert.equal((await settings.read()).server.idleSeconds, 0);
  });

  const plain = '{\n"codingAgents": {"claude-code": {"model": "é"}},\n"agents": {"keepRunning": true}\n}';
  const forms = {
    'a byte-order mark': `\ufeff${plain}`,
    CRLF: plain.replaceAll('\n', '\r\n'),
    'UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le').swap16(),
    'UTF-16 with no mark': Buffer.from(plain, 'utf16le'),
    'comments and trailing commas': `// mine\n${plain.replace('true}', 'true, /* on */},')}`,
    'other spellings':
      '{"CodingAgents": {"claudeCode": {"MODEL": " é "}}, "agents": {"keep_running": "Yes"}}',
    'dotted keys': '{"band.codingAgents.claude-code": {"model": "é"}, "band": {"agents.keepRunning": true}}',
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`reads and changes a file with ${form}`, async () => {
      const settings = holding(content);
      await settings.set('agents.reloadGraceSeconds', '7');
      await settings.set('codingAgents.claude-code.command', 'C:\\tools\\claude.exe');
      assert.deepEqual(await settings.read(), {
        ...defaults,
        codingAgents: {
          ...defaults.codingAgents,
          'claude-code': { model: 'é', command: 'C:\\tools\\claude.exe', maxTurns: 50 },
        },
        agents: { ...defaults.agents, keepRunning: true, reloadGraceSeconds: 7 },
      });
      assert.deepEqual(await settings.warnings(), []);
      assert.deepEqual(fs.readFileSync(file).subarray(0, 2), Buffer.from(content).subarray(0, 2));
    });
  }

  const unreadable: [string | Buffer, RegExp][] = [
    ['{\n"a": 1\n"b": 2}', /line 3: Add a comma/],
    ['{\r\n"a": "C:\\Users"}', /line 2: A backslash/],
    ["{'a': 1}", /line 1: .*double quotes/],
    ['{"a": 1', /Add the closing \}/],
    ['\n[]', /line 2: Put every setting inside/],
    ['['.repeat(100_000), /nested too deeply/],
    ['{\n"codingAgents.codex": "/bin/codex"}', /line 2: .*such as "codingAgents\.codex\.command"/],
    ['{"agents": 3,\n"version": 2}', /line 2: A newer Band.*Update Band/],
    ['{"version": "one"}', /"version" must be 1/],
    [Buffer.from('{\n"a": "é"}', 'latin1'), /line 2: .*Save the file as UTF-8/],
    [' '.repeat(2_000_000), /larger than 1 MB/],
  ];
  for (const [content, message] of unreadable) {
    it(`refuses, and never overwrites: ${message.source}`, async () => {
      const settings = holding(content);
      await assert.rejects(settings.read(), { reason: 'bad-settings', message });
      await assert.rejects(settings.set('server.idleSeconds', 1), (error: Error) =>
        error.message.includes(file),
      );
      assert.deepEqual(fs.readFileSync(file), Buffer.from(content));
    });
  }

  it('names the line of a bad value, and lets set mend it', async () => {
    const settings = holding(
      '{\n"server.idleSeconds": "soon",\n"codingAgents.codex.command": "C:\\tools"\n}',
    );
    const message = `${file}, line 2: server.idleSeconds must be a number of seconds from 0 to 86400, not "soon".`;
    await assert.rejects(settings.read(), { reason: 'bad-settings', message });
    await settings.set('server.idleSeconds', null);
    await assert.rejects(settings.read(), /line 2: .*write each \\ of a path as \\\\/);
    await settings.set('codingAgents.codex.command', '');
    assert.deepEqual(await settings.read(), defaults);
  });

  it('refuses a bad key or value before it writes', async () => {
    const settings = new SettingsFile(file);
    const listsKeys = { reason: 'invalid-input', message: /The settings are: .*agents\.keepRunning/ };
    for (const key of ['agents.keepRuning', 'agents', '__proto__.x', '']) {
      await assert.rejects(settings.set(key, true), listsKeys);
    }
    await assert.rejects(settings.list('agent'), listsKeys);
    for (const value of [-1, 1e9, '1,5', '0x10', true]) {
      await assert.rejects(settings.set('server.idleSeconds', value), {
        reason: 'invalid-input',
        message: /0 to/,
      });
    }
    await assert.rejects(settings.set('agents.keepRunning', 'maybe'), /must be true or false/);
    assert.deepEqual(fs.readdirSync(folder), []);
  });

  it('lists one key or a group, under the real keys', async () => {
    const settings = holding('{"agents.keepRunning": true}');
    const pairs = async (key: string) => (await settings.list(key)).map(({ key, value }) => [key, value]);
    assert.deepEqual(await pairs('AGENTS'), [
      ['agents.releaseIdleSeconds', 900],
      ['agents.preventIdleSleep', false],
      ['agents.keepRunning', true],
      ['agents.reloadGraceSeconds', 30],
      ['agents.stallSeconds', 300],
    ]);
    assert.deepEqual(await pairs('codingagents.codex.model'), [['codingAgents.codex.model', null]]);
    assert.equal((await settings.set('server.idleseconds', null)).value, 5);
  });

  it('warns of unknown and repeated keys', async () => {
    const settings = holding('{"server.idleSeconds": 1,\n"server": {"idle": 2,\n"idleSeconds": 3}}');
    assert.equal((await settings.read()).server.idleSeconds, 3);
    assert.deepEqual(await settings.warnings(), [
      `${file}, line 1: "server.idleSeconds" is ignored, because line 3 sets it again.`,
      `${file}, line 2: "server.idle" is not a setting and is ignored. \`band config get\` lists them.`,
    ]);
  });

  it('keeps comments, unknown keys, spelling, indentation and line endings', async () => {
    const lines = (...all: string[]) => all.join('\r\n');
    const settings = holding(
      lines(
        '{',
        '\t"Agents": {',
        '\t\t"keeprunning": false // for now',
        '\t},',
        '\t// why',
        '\t"server.idleSeconds": 9,',
        '\t"mine": [1] // not Band’s',
        '}',
      ),
    );
    await settings.set('agents.keepRunning', 'true');
    await settings.set('agents.reloadGraceSeconds', 3);
    await settings.set('server.idleSeconds', null);
    assert.equal(
      written(),
      lines(
        '{',
        '\t"Agents": {',
        '\t\t"keeprunning": true, // for now',
        '\t\t"reloadGraceSeconds": 3',
        '\t},',
        '\t// why',
        '\t"mine": [1], // not Band’s',
        '\t"version": 1',
        '}',
      ),
    );
  });

  it('makes the folder, and loses none of several writes at once', async () => {
    file = path.join(folder, 'new', 'settings.json');
    const settings = new SettingsFile(file);
    await Promise.all([
      settings.set('agents.keepRunning', true),
      settings.set('server.idleSeconds', 1),
      settings.set('agents.reloadGraceSeconds', 2),
    ]);
    const expected = {
      version: 1,
      agents: { keepRunning: true, reloadGraceSeconds: 2 },
      server: { idleSeconds: 1 },
    };
    assert.equal(written(), `${JSON.stringify(expected, null, 2)}\n`);
    assert.deepEqual(fs.readdirSync(path.dirname(file)), ['settings.json']);
  });

  it('writes through a link, even to a new file, and keeps the mode', async () => {
    const target = path.join(folder, 'dotfiles.json');
    fs.symlinkSync('dotfiles.json', file);
    await new SettingsFile(file).set('server.idleSeconds', 1);
    fs.chmodSync(target, 0o640);
    const { mode } = fs.statSync(target);
    await new SettingsFile(file).set('server.idleSeconds', 2);
    assert.ok(fs.lstatSync(file).isSymbolicLink());
    assert.equal(fs.statSync(target).mode, mode);
    assert.equal((await new SettingsFile(target).read()).server.idleSeconds, 2);
  });

  it('reads back any series of changes, whatever the layout, with every comment kept', async () => {
    const keys = ['server.idleSeconds', 'agents.reloadGraceSeconds', 'codingAgents.codex.model'];
    const tokens =
      '{ "server.idleSeconds" : 1 , "agents" : { "reloadGraceSeconds" : 1 } , "server" : null }'.split(' ');
    const gap = fc.constantFrom('', ' ', '\n  ', '\r\n', ' /* note, } */', ' // note, }\n');
    const gaps = fc.array(gap, { minLength: tokens.length, maxLength: tokens.length });
    const changes = fc.array(fc.tuple(fc.constantFrom(...keys), fc.constantFrom(null, '2', '3')), {
      maxLength: 5,
    });
    const property = fc.asyncProperty(gaps, changes, async (between, series) => {
      const text = tokens.map((token, index) => token + between[index]).join('');
      const settings = holding(text);
      const expected = new Map((await settings.list()).map(({ key, value }) => [key, value]));
      for (const [key, value] of series) expected.set(key, (await settings.set(key, value)).value);
      assert.deepEqual(new Map((await settings.list()).map(({ key, value }) => [key, value])), expected);
      assert.equal(written().split('note, }').length, text.split('note, }').length);
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  it('documents every setting as it is declared', async () => {
    const page = fs
      .readFileSync(new URL('../../docs/settings.md', import.meta.url), 'utf8')
      .replace(/ +/g, ' ');
    for (const { key, value, description } of await new SettingsFile(file).list()) {
      const row = `| \`${key}\` | ${value === null ? 'unset' : `\`${value}\``} | ${description} |`;
      assert.ok(page.includes(row), `Add to docs/settings.md: ${row}`);
    }
  });
});

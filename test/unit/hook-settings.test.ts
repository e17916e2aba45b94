/** Installing and removing the hooks in real files. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HookSettings } from '../../server/team/hook-settings.ts';

describe("Claude Code's settings file", () => {
  let root: string;
  let file: string;
  let hooks: HookSettings;
  let environment: Record<string, string>;

  beforeEach(() => {
    root = fs.mkdtempSync(join(tmpdir(), 'band-'));
    environment = { HOME: root, USERPROFILE: root };
    file = join(root, '.claude', 'settings.json');
    hooks = new HookSettings(join(root, 'band'), () => {});
    fs.mkdirSync(dirname(file));
  });
  afterEach(() => fs.rmSync(root, { recursive: true }));

  async function installAndRemove(whileInstalled = () => {}): Promise<void> {
    assert.deepEqual(await hooks.install(environment), {
      installed: true,
      state: 'installed',
      file,
      changed: true,
    });
    whileInstalled();
    assert.deepEqual(await hooks.remove(environment), {
      installed: false,
      state: 'absent',
      file,
      changed: true,
    });
  }

  it('gets back its bytes and keeps its mode', async () => {
    const texts = ['', ' \r\n', '{}', '{}\n', '\ufeff', '\ufeff{\r\n\t"hooks": { "Stop": [] }\r\n}'];
    for (const bytes of [
      ...texts.map((text) => Buffer.from(text)),
      Buffer.from('\ufeff{"a":1}', 'utf16le'),
    ]) {
      fs.writeFileSync(file, bytes);
      fs.chmodSync(file, 0o664);
      await installAndRemove();
      assert.deepEqual([fs.readFileSync(file), fs.statSync(file).mode & 0o777], [bytes, 0o664]);
    }
    assert.deepEqual(fs.readdirSync(dirname(file)), ['settings.json']);
  });

  it('goes again if Band made it, unless the person has added to it', async () => {
    await installAndRemove();
    assert.deepEqual(fs.readdirSync(dirname(file)), []);
    fs.rmdirSync(dirname(file));
    await installAndRemove();
    assert.equal((await hooks.remove(environment)).changed, false);
    assert.equal(fs.existsSync(dirname(file)), false);

    await installAndRemove(() =>
      fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('{', '{\n  "a": 1,')),
    );
    assert.equal(fs.readFileSync(file, 'utf8'), '{\n  "a": 1\n}\n');
  });

  it('stays a link, whether or not its target exists', async () => {
    const target = join(root, 'dotfiles.json');
    fs.symlinkSync('../dotfiles.json', file);
    await installAndRemove(() => assert.match(fs.readFileSync(target, 'utf8'), /band notify"/));
    assert.deepEqual([fs.readlinkSync(file), fs.existsSync(target)], ['../dotfiles.json', false]);
    fs.writeFileSync(target, '{"a":1}');
    await installAndRemove();
    assert.deepEqual(
      [fs.readlinkSync(file), fs.readFileSync(target, 'utf8')],
      ['../dotfiles.json', '{"a":1}'],
    );
  });

  it('is changed once by two installs at once, and remembers its start through a repair', async () => {
    const before = '{"hooks": {"Stop": [ ]}}';
    fs.writeFileSync(file, before);
    const both = await Promise.all([hooks.install(environment), hooks.install(environment)]);
    assert.deepEqual(
      both.map(({ changed }) => changed),
      [true, false],
    );
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('"PreToolUse"', '"Notification"'));
    assert.equal((await hooks.state(environment)).state, 'partial');
    await installAndRemove();
    assert.equal(fs.readFileSync(file, 'utf8'), before);
  });

  it('is left untouched when it cannot be parsed or written, and the refusal says why', async () => {
    const cases: [string | Buffer, RegExp][] = [
      ['{\n  "a": 1,\n}', /line 3: This is not valid JSON/],
      ['// Mine\n{}', /line 1: This is not valid JSON/],
      ['[]', /one pair of \{ \}/],
      ['{\n"hooks": []}', /line 2: "hooks" must be an object/],
      ['{"hooks": null}', /"hooks" must be an object/],
      ['{"hooks": {"Stop": {}}}', /"Stop" must be a list/],
      [Buffer.from('{"a": "é"}', 'latin1'), /Save the file as UTF-8/],
      ['['.repeat(100_000), /nested too deeply/],
    ];
    for (const [content, message] of cases) {
      fs.writeFileSync(file, content);
      await assert.rejects(hooks.install(environment), { reason: 'bad-settings', message });
      const { state, problem = '' } = await hooks.state(environment);
      assert.equal(state, 'unreadable');
      assert.match(problem, message);
      assert.deepEqual(fs.readFileSync(file), Buffer.from(content));
    }
    fs.writeFileSync(file, '{');
    await assert.rejects(hooks.remove(environment), /not valid JSON/);

    fs.writeFileSync(file, '{}');
    fs.chmodSync(file, 0o444);
    await assert.rejects(hooks.install(environment), /read-only/);
    assert.equal(fs.readFileSync(file, 'utf8'), '{}');
  });

  it('is the one in CLAUDE_CONFIG_DIR, and is reported when it turns every hook off', async () => {
    fs.writeFileSync(join(root, 'settings.json'), '{"disableAllHooks": true}');
    const { installed, problem = '' } = await hooks.install({ ...environment, CLAUDE_CONFIG_DIR: root });
    assert.deepEqual([installed, fs.existsSync(file)], [true, false]);
    assert.match(problem, /disableAllHooks/);
    await assert.rejects(hooks.install({ CLAUDE_CONFIG_DIR: 'relative' }), /absolute path/);
  });
});

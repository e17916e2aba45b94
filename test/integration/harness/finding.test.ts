/** Finding a coding tool, with real shells and stand-in programs in a scratch home. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { findTool, type FindToolOptions, type FoundTool } from '../../../server/harness/finding/find-tool.ts';
import { processTableFor } from '../../../server/harness/processes/process-table.ts';

const echoArguments = '#!/usr/bin/env node\nconsole.log(JSON.stringify(process.argv.slice(2)));\n';

describe('finding a coding tool', () => {
  let home: string;
  beforeEach(() => (home = realpathSync(mkdtempSync(path.join(tmpdir(), 'band finding ')))));
  afterEach(() => rmSync(home, { recursive: true, force: true }));

  function put(relative: string, text = echoArguments, mode = 0o755) {
    const file = path.join(home, relative);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  function putNode(relative: string) {
    mkdirSync(path.dirname(path.join(home, relative)), { recursive: true });
    symlinkSync(process.execPath, path.join(home, relative));
  }

  /** HOMEBREW_PREFIX keeps the search away from tools that this machine really has. */
  function find(variables: Record<string, string> = {}, options: Partial<FindToolOptions> = {}) {
    const environment = { HOME: home, HOMEBREW_PREFIX: path.join(home, 'brew'), ...variables };
    return findTool({ harness: 'codex', environment, ...options });
  }

  function run(tool: FoundTool, ...args: string[]): unknown {
    const output = execFileSync(tool.executable, [...tool.leadingArguments, ...args], {
      env: tool.environment,
    });
    return JSON.parse(output.toString());
  }

  it('tries the setting, PATH, the login shell and the install folders, in that order', async () => {
    const files = ['chosen/my-codex', 'on-path/codex', 'in-shell/codex', '.local/bin/codex'].map((file) =>
      put(file),
    );
    put('.bash_profile', 'export PATH="$HOME/in-shell"\n');
    const variables = { PATH: path.join(home, 'on-path'), SHELL: '/bin/bash' };
    const found = [
      await find(variables, { command: '~/chosen/my-codex' }),
      await find(variables),
      await find({ SHELL: '/bin/bash' }),
      await find(),
    ];
    assert.deepEqual(
      found.map((tool) => [tool.path, tool.foundBy]),
      ['setting', 'path', 'login-shell', 'install-folder'].map((foundBy, index) => [files[index], foundBy]),
    );
  });

  it('looks up a setting that is a bare name', async () => {
    const file = put('bin/codex-next');
    const tool = await find({ PATH: path.dirname(file) }, { command: 'codex-next' });
    assert.deepEqual([tool.path, tool.foundBy], [file, 'setting']);
  });

  for (const [command, cause] of [
    ['~/gone/codex', /missing or is not an executable/],
    ['~/notes.txt', /missing or is not an executable/],
    ['~/bin', /missing or is not an executable/],
    ['bin/codex', /not an absolute path/],
    ['codx', /no program of that name/],
  ] as const) {
    it(`refuses the setting ${command} although another copy is on PATH`, async () => {
      put('bin/codex');
      put('notes.txt', 'notes', 0o644);
      await assert.rejects(find({ PATH: path.join(home, 'bin') }, { command }), {
        reason: 'not-installed',
        message: cause,
      });
    });
  }

  it('says how to install a missing tool, or point at it', async () => {
    await assert.rejects(find({}, { harness: 'claude-code' }), {
      reason: 'not-installed',
      message:
        /Claude Code is not installed.*npm install.*band config set codingAgents\.claude-code\.command <path>/,
    });
  });

  it('neither searches nor passes on relative PATH entries', async () => {
    const relative = path.relative(process.cwd(), path.dirname(put('project/codex')));
    const installed = put('.volta/bin/codex');
    const tool = await find({ PATH: `${relative}::.` });
    assert.deepEqual([tool.path, tool.environment.PATH], [installed, path.dirname(installed)]);
  });

  it('takes the newest nvm version that has the tool, and lets it find its node', async () => {
    put('.nvm/versions/node/v9.11.2/bin/codex');
    const newest = put('.nvm/versions/node/v22.3.0/bin/codex');
    putNode('.nvm/versions/node/v22.3.0/bin/node');
    putNode('.nvm/versions/node/v24.0.0/bin/node');
    const tool = await find({ PATH: path.join(home, 'empty') });
    assert.equal(tool.path, newest);
    assert.deepEqual(run(tool, 'app-server'), ['app-server']);
  });

  it("sees past a profile's banners, and passes on the shell's PATH", async () => {
    const file = put('tools/codex');
    putNode('runtime/node');
    put(
      '.bash_profile',
      'printf "Welcome\\n/usr/bin:/bin"\ntrap "echo Bye" EXIT\nPATH="$HOME/tools:$HOME/runtime"\n',
    );
    const tool = await find({ SHELL: '/bin/bash' });
    assert.deepEqual([tool.path, tool.foundBy], [file, 'login-shell']);
    assert.deepEqual(run(tool, 'ok'), ['ok']);
  });

  it('gives up on a profile that hangs, ends it and goes on', async () => {
    const file = put('brew/bin/codex');
    put('.bash_profile', 'echo $$ > "$HOME/shell.pid"\n/bin/sleep 600\n');
    const tool = await find({ SHELL: '/bin/bash' }, { loginShellTimeoutMs: 1500 });
    assert.equal(tool.path, file);
    const shell = Number(readFileSync(path.join(home, 'shell.pid'), 'utf8'));
    const table = processTableFor(process.platform);
    while ((await table.list()).some((each) => each.pid === shell || each.leader === shell)) await delay(10);
  });

  it('goes on when SHELL names nothing', async () => {
    const file = put('.local/share/fnm/node-versions/v22.1.0/installation/bin/codex');
    assert.equal((await find({ SHELL: path.join(home, 'no-shell') })).path, file);
  });

  describe('by the rules of Windows', () => {
    const npm = 'AppData/Roaming/npm';
    const npmShim = (target: string) =>
      `@ECHO off\r\nSET dp0=%~dp0\r\nIF EXIST "%dp0%\\node.exe" (\r\n  SET "_prog=%dp0%\\node.exe"\r\n)\r\n` +
      `endLocal & goto #_undefined_# 2>NUL || title %COMSPEC% & "%_prog%"  "%dp0%\\${target}" %*\r\n`;
    const onWindows = (variables: Record<string, string>) =>
      find({ UserProfile: home, ...variables }, { platform: 'win32' });

    it("starts an npm shim's script with node, so that arguments arrive unchanged", async () => {
      put(`${npm}/codex`, '#!/bin/sh\n');
      const shim = put(`${npm}/codex.cmd`, npmShim('node_modules\\@openai\\codex\\bin\\codex.js'));
      put(`${npm}/node_modules/@openai/codex/bin/codex.js`);
      putNode('Program Files/nodejs/node.exe');
      const nodeFolder = path.join(home, 'Program Files/nodejs');

      const tool = await onWindows({ Path: `"${nodeFolder}";.` });
      assert.equal(tool.path, shim);
      assert.deepEqual(run(tool, '{"a":"b & %PATH%"}'), ['{"a":"b & %PATH%"}']);
      assert.equal(tool.environment.Path, `${nodeFolder};${path.dirname(shim)}`);
      assert.equal(tool.environment.PATH, undefined);
    });

    it("starts Oh My Pi's script with Bun", async () => {
      put(`${npm}/omp.cmd`, npmShim('cli.js'));
      const script = put(`${npm}/cli.js`);
      put(`${npm}/node.exe`);
      const findOmp = () => find({ UserProfile: home }, { platform: 'win32', harness: 'omp' });
      await assert.rejects(findOmp(), { message: /needs Bun/ });
      const bun = put('.bun/bin/bun.exe');
      const tool = await findOmp();
      assert.deepEqual([tool.executable, tool.leadingArguments], [bun, [script]]);
    });

    it('starts the .exe that a shim names', async () => {
      put('pnpm/codex.cmd', '@"%~dp0\\..\\store\\codex.exe"   %*\r\n');
      const target = put('store/codex.exe');
      const tool = await onWindows({ Path: path.join(home, 'pnpm') });
      assert.deepEqual([tool.executable, tool.leadingArguments], [target, []]);
    });

    it("names what is missing: the shim's target, or Node.js", async () => {
      put(`${npm}/codex.cmd`, npmShim('codex.js'));
      await assert.rejects(onWindows({}), {
        reason: 'not-installed',
        message: /does not lead to an installed/,
      });
      put(`${npm}/codex.js`);
      await assert.rejects(onWindows({}), { reason: 'not-installed', message: /needs Node\.js/ });
    });
  });
});

/** The scripts that run `band` in VS Code's terminal. The batch file is only read: no test can run it. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchers } from '../../client/vscode/launchers.ts';

describe("the terminal's launchers", () => {
  let folder: string;
  beforeEach(() => (folder = fs.mkdtempSync(join(tmpdir(), `band's "$odd" é-`))));
  afterEach(() => fs.rmSync(folder, { recursive: true }));

  it('pass on words, input and the exit code, with no PATH, and say when their target is gone', function () {
    if (process.platform === 'win32') this.skip();
    const [launcher, script] = [join(folder, 'band'), join(folder, 'band.cjs')];
    const seen = '[process.argv.slice(2), fs.readFileSync(0, "utf8"), process.env.ELECTRON_RUN_AS_NODE]';
    fs.writeFileSync(
      script,
      `const fs = require("fs"); console.log(JSON.stringify(${seen})); process.exitCode = 3;`,
    );
    fs.writeFileSync(launcher, launchers({ runtime: process.execPath, script }).band!, { mode: 0o755 });
    const words = ['two words', '', '$HOME', '*'];
    const run = () =>
      spawnSync(launcher, words, { env: { PATH: '/nowhere' }, input: 'piped', encoding: 'utf8' });

    const { status, stdout } = run();
    assert.deepEqual([status, JSON.parse(stdout)], [3, [words, 'piped', '1']]);
    fs.rmSync(script);
    const gone = run();
    assert.deepEqual([gone.status, gone.stdout], [1, '']);
    assert.match(gone.stderr, /Reload the VS Code window/);
  });

  it('serve cmd and Git Bash on Windows, and change the code page only for a path that needs it', () => {
    const runtime = 'C:\\Program Files (x86)\\100% & more\\Code.exe';
    const plain = launchers({ runtime, script: 'c:\\band\\band.js' }, 'win32');
    assert.match(
      plain.band!,
      /^set -- 'C:\/Program Files \(x86\)\/100% & more\/Code\.exe' 'c:\/band\/band\.js'/m,
    );
    assert.ok(
      plain['band.cmd']!.includes('set "BAND_RUNTIME=C:\\Program Files (x86)\\100%% & more\\Code.exe"\r\n'),
    );
    assert.doesNotMatch(plain['band.cmd']!, /chcp|[^\r]\n/);

    const accented = launchers({ runtime, script: 'c:\\größe\\band.js' }, 'win32')['band.cmd']!;
    assert.match(accented, /chcp\.com 65001 <nul.*größe.*chcp\.com %BAND_CODE_PAGE% <nul/s);
  });
});

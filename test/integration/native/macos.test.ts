/** The macOS code, on Linux: spelling against GNUstep, and power against a double of IOKit. */
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireProgram } from '../../rig/prerequisite.ts';
import { compileAddon, doubles, run, useScratch } from './programs.ts';

describe('the macOS spelling source on GNUstep', () => {
  const scratch = useScratch();
  const configuration = () => join(scratch.folder, 'GNUstep.conf');
  before(function () {
    const install =
      'Install gobjc++, libgnustep-gui-dev, gnustep-gui-runtime, gnustep-back-common, aspell-en and xvfb.';
    for (const name of ['g++', 'gnustep-config', 'make_services', 'gdnc', 'Xvfb'])
      requireProgram(this, { names: [name], install });
  });

  // GNUstep starts daemons that outlive their client. Only they carry this suite's configuration.
  after(() => {
    for (const pid of scratch.folder ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : []) {
      try {
        const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
        if (variables.includes(`GNUSTEP_CONFIG_FILE=${configuration()}`))
          process.kill(Number(pid), 'SIGKILL');
      } catch {
        // It has ended, or is somebody else's.
      }
    }
  });

  it("checks real words in the system's language", async () => {
    const flags = async (kind: string) =>
      (await run('gnustep-config', [kind])).stdout.split(/\s+/).filter((flag) => /^-[DILlf]/.test(flag));
    await compileAddon(join(scratch.folder, 'spelling.node'), [
      ...(await flags('--objc-flags')),
      'native/spelling/addon.cc',
      'native/spelling/appkit.mm',
      '-Wl,--no-as-needed',
      ...(await flags('--gui-libs')),
    ]);

    // GNUstep finds the home folder in the password file, so its own folders are moved one by one.
    const folders = ['DEFAULTS_DIR', 'DIR_LIBRARY'].map(
      (name) => `GNUSTEP_USER_${name}=${scratch.folder}/${name}\n`,
    );
    const system = (await run('gnustep-config', ['--variable=GNUSTEP_SYSTEM_LIBRARY'])).stdout.trim();
    const tools = (await run('gnustep-config', ['--variable=GNUSTEP_SYSTEM_TOOLS'])).stdout.trim();
    writeFileSync(
      configuration(),
      `GNUSTEP_SYSTEM_LIBRARY=${system}\nGNUSTEP_SYSTEM_TOOLS=${tools}\n${folders.join('')}`,
      { mode: 0o600 },
    );
    const display = await scratch.start('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp'])();
    Object.assign(scratch.environment, {
      DISPLAY: `:${display}`,
      GNUSTEP_CONFIG_FILE: configuration(),
      TMPDIR: scratch.folder,
    });
    const env = scratch.environment;
    await run('defaults', ['write', 'NSGlobalDomain', 'NSLanguages', '(AmericanEnglish)'], { env });
    await run('make_services', [], { env });

    const output = await scratch.evaluate(
      'native/spelling.ts',
      `const checker = loaded.loadSpellChecker(['de_DE'], process.cwd());
       const verdicts = ['hello', 'wrld', 'again', 'recieve', ''].map(checker.isCorrect);
       console.log(JSON.stringify([checker.language, verdicts, checker.suggest('wrld').includes('world')]));`,
    );
    assert.deepEqual(JSON.parse(output), ['AmericanEnglish', [true, false, true, false, true], true]);
  });
});

describe('the macOS power source on a double of IOKit', () => {
  const scratch = useScratch();
  before(async function () {
    requireProgram(this, { names: ['g++'], install: 'Install g++.' });
    await compileAddon(join(scratch.folder, 'power.node'), [
      `-I${doubles}`,
      '-Wall',
      '-Werror',
      'native/power/addon.cc',
    ]);
    writeFileSync(join(scratch.folder, 'caffeinate'), '#!/bin/sh\necho "$@" > words\nexec sleep 600\n', {
      mode: 0o755,
    });
  });

  const take = (id: number, reason: string) => [
    'create string',
    `take ${id}: PreventUserIdleSystemSleep 255 ${reason}`,
    'free string',
  ];
  const hold = async (caffeinate: string, code: string, variables?: Record<string, string>) => {
    const start = `const { createRequire } = await import('node:module');
      const load = () => createRequire(process.cwd() + '/')('./power.node');
      const hold = () => loaded.holdOnMac(load, '${caffeinate}');`;
    return (await scratch.evaluate('server/power/hold.ts', start + code, variables)).trimEnd().split('\n');
  };

  it('pairs every take with one release, also when it is asked twice or not at all', async () => {
    const output = await scratch.evaluate(
      'native/power.ts',
      `const power = loaded.loadPowerAddon(process.cwd());
       power.release(); power.take('Café'); power.take('Again'); power.release(); power.release(); power.take('Last');`,
    );
    assert.deepEqual(output.trimEnd().split('\n'), [
      ...take(1, 'Café'),
      'release 1',
      ...take(2, 'Last'),
      'release 2',
    ]);
  });

  it('prefers the assertion to caffeinate', async () => {
    const lines = await hold(
      './caffeinate',
      'const held = hold(); held.release(); console.log(await held.ended);',
    );
    assert.deepEqual(lines, [...take(1, 'Band agents are running.'), 'release 1', 'undefined']);
    assert.ok(!existsSync(join(scratch.folder, 'words')));
  });

  it('falls back on a caffeinate that watches the process, and ends it', async () => {
    const lines = await hold(
      './caffeinate',
      `const fs = await import('node:fs');
       fs.writeFileSync('words', '');
       const watcher = fs.watch('words');
       const held = hold();
       while (!fs.statSync('words').size) await new Promise((resolve) => watcher.once('change', resolve));
       watcher.close();
       held.release();
       console.log(fs.readFileSync('words', 'utf8').trim().replace(process.pid, 'PID'), await held.ended);`,
      { IOKIT_REFUSES: '1' },
    );
    assert.deepEqual(lines, ['create string', 'free string', '-i -w PID undefined']);
  });

  it('gives both causes when neither works', async () => {
    const lines = await hold('./missing', 'console.log(await hold().ended);', { IOKIT_REFUSES: '1' });
    assert.equal(lines.at(-1), 'spawn ./missing ENOENT. IOKit refused the assertion (0xe00002bc).');
  });
});

/** Building the addons with either tool, and doing without them. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createBand } from '../../rig/band.ts';
import { findProgram, requireProgram } from '../../rig/prerequisite.ts';
import { checkout, run, useScratch } from './programs.ts';

describe('the native addons', () => {
  const scratch = useScratch(['linux', 'darwin']);
  before(function () {
    for (const name of ['c++', 'make', 'cmake', 'python3'])
      requireProgram(this, { names: [name], install: 'Install g++, make, cmake and python3.' });
    if (process.platform === 'linux')
      requireProgram(this, { names: ['enchant-2'], install: 'Install enchant-2 and hunspell-en-us.' });
  });

  for (const builder of ['cmake-js', 'node-gyp']) {
    it(`are built by ${builder}, load, and check real words`, async () => {
      const folder = join(scratch.folder, builder);
      // A version manager's python3 needs the real environment.
      const compile = `import { compileAddons } from './.scripts/compile.js'; compileAddons(...process.argv.slice(1));`;
      await run(process.execPath, ['--input-type=module', '--eval', compile, builder, folder], {
        cwd: checkout,
      });

      const output = await scratch.evaluate(
        'native/spelling.ts',
        `const checker = loaded.loadSpellChecker(['', 'zz_ZZ', 'en_US', 'en'], ${JSON.stringify(folder)});
         const verdicts = ['world', 'wrld', "isn't", '', 'a\\0b'].map(checker.isCorrect);
         console.log(JSON.stringify([checker.language.slice(0, 2), verdicts, checker.suggest('wrld').includes('world')]));`,
      );
      assert.deepEqual(JSON.parse(output), ['en', [true, false, true, true, true], true]);

      if (process.platform === 'linux') {
        const load = `loaded.loadSpellChecker(['zz_ZZ', 'zz'], ${JSON.stringify(folder)})`;
        await assert.rejects(
          scratch.evaluate('native/spelling.ts', load),
          /no dictionary for zz_ZZ, zz\. Install/,
        );
      } else {
        const assertions = await scratch.evaluate(
          'native/power.ts',
          `const { execSync } = await import('node:child_process');
           const power = loaded.loadPowerAddon(${JSON.stringify(folder)});
           const isHeld = () => String(execSync('/usr/bin/pmset -g assertions')).includes('Band under test');
           power.take('Band under test'); console.log(isHeld()); power.release(); console.log(isHeld());`,
        );
        assert.equal(assertions, 'true\nfalse\n');
      }
    });
  }

  it('names the fix for an addon that is damaged or from another system', async () => {
    fs.writeFileSync(join(scratch.folder, 'spelling.node'), 'not a library');
    await assert.rejects(
      scratch.evaluate('native/spelling.ts', `loaded.loadSpellChecker(['en'], process.cwd())`),
      /AddonUnavailable: The spelling addon does not load .*npm run addons/,
    );
  });

  it('leave Band working when there is no compiler or it fails, and doctor says what is off', async function () {
    // macOS finds its compiler without PATH.
    if (process.platform !== 'linux') this.skip();
    const copy = join(scratch.folder, 'a checkout');
    const folders = ['.scripts', 'client', 'native', 'server', 'skills'];
    for (const path of [...folders, 'binding.gyp', 'package.json', 'tsconfig.base.json'])
      fs.cpSync(join(checkout, path), join(copy, path), { recursive: true });
    fs.symlinkSync(join(checkout, 'node_modules'), join(copy, 'node_modules'));
    const build = async (variables: Record<string, string | undefined>, ...more: string[]) => {
      const words = [join(copy, '.scripts', 'build.js'), 'server', 'terminal', ...more];
      return (await run(process.execPath, words, { env: { ...scratch.environment, ...variables } })).stderr;
    };
    const failing = { CXX: findProgram('false') };

    assert.match(await build({ PATH: '' }), /^Band was built without its native addons: no C\+\+ compiler/);
    assert.match(await build(failing), /^Compiling.*\n.*their build failed, as .*failure\.log shows/);
    assert.doesNotMatch(await build(failing), /Compiling/);
    fs.appendFileSync(join(copy, 'native', 'spelling', 'checker.h'), '\n');
    assert.match(await build(failing), /Compiling/);
    await assert.rejects(build(failing, '--addons'), { code: 1, stderr: /Compiling/ });

    const band = await createBand({ tools: ['codex'] });
    try {
      const without = await band.run(['doctor'], {
        packageRoot: copy,
        environment: { BAND_HOME: join(band.root, 'other') },
      });
      assert.equal(without.code, 0, without.stderr);
      assert.match(without.stdout, /○ spelling: off\. .*addon was not built.*install g\+\+/);
      assert.match(without.stdout, /○ staying awake: off\. Set agents\.preventIdleSleep/);
      assert.match((await band.run(['doctor'])).stdout, /✓ spelling: The dictionary is en/);
    } finally {
      await band.dispose();
    }
  });
});

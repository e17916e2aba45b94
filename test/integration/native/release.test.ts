/** The release workflow, and the packages that it makes. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { requireProgram } from '../../rig/prerequisite.ts';
import { testCache } from '../../rig/tools.ts';
import { checkout, run, useScratch } from './programs.ts';

describe('a release', () => {
  const scratch = useScratch();
  const pack = (...words: string[]) =>
    run(process.execPath, [join(checkout, '.scripts', 'package.js'), ...words]);

  it('has a workflow that actionlint accepts', async function () {
    const prefix = join(testCache, 'actionlint');
    const actionlint = requireProgram(this, {
      names: ['actionlint', join(prefix, 'bin', 'actionlint')],
      install: `Run: micromamba create --prefix ${prefix} --channel conda-forge actionlint`,
    });
    const linting = run(actionlint, ['.github/workflows/release.yml'], { cwd: checkout });
    assert.equal(
      (
        await linting.catch((error: { stdout: string; message: string }) => ({
          stdout: error.stdout + error.message,
        }))
      ).stdout,
      '',
    );
  });

  it("packs this platform's addons, and refuses to pack for another", async function () {
    const unzip = requireProgram(this, { names: ['unzip'], install: 'Install unzip.' });
    requireProgram(this, { names: ['c++'], install: 'Install g++, make and cmake.' });
    const [target, vsix] = [`linux-${process.arch}`, join(scratch.folder, 'band.vsix')];
    await pack('--target', target, '--out', vsix);
    const addon = 'dist/server/native/spelling.node';
    const read = async (path: string) =>
      (await run(unzip, ['-p', vsix, path], { encoding: 'buffer' })).stdout;
    assert.ok(String(await read('extension.vsixmanifest')).includes(`TargetPlatform="${target}"`));
    assert.ok((await read(`extension/${addon}`)).equals(readFileSync(join(checkout, addon))));
    await assert.rejects(pack('--target', 'darwin-arm64'), /This machine builds for linux/);
  });
});

/** The Neovim plugin's formatter and linter, which npm does not carry. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { requireProgram } from '../../rig/prerequisite.ts';
import { testCache } from '../../rig/tools.ts';

describe("the Neovim plugin's Lua", () => {
  const prefix = join(testCache, 'lua-checks');

  for (const [name, ...words] of [
    ['stylua', '--check', '.'],
    ['selene', '.'],
  ] as const) {
    it(`passes ${name}`, function () {
      const program = requireProgram(this, {
        names: [join(prefix, 'bin', name), name],
        install: `Run: micromamba create --prefix ${prefix} --channel conda-forge stylua selene`,
      });
      const { status, stdout, stderr } = spawnSync(program, words, { cwd: 'client/nvim', encoding: 'utf8' });
      assert.equal(status, 0, stdout + stderr);
    });
  }
});

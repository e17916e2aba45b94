/** Lets a suite depend on a system program that `npm install` cannot provide. */
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The first of these names or paths that is an executable file, looking on PATH. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const endings = process.platform === 'win32' ? ['.exe', '.cmd', ''] : [''];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => resolve(folder, name + ending))))
    .find(isExecutable);
}

/**
 * Call from `before(function () { … })`. Returns the program's path. Without the program it skips the
 * suite and prints `install`, or fails under `CI=true`, where nobody would notice a skip.
 */
export function requireProgram(suite: Mocha.Context, program: { names: string[]; install: string }): string {
  const path = findProgram(...program.names);
  if (path) return path;
  const problem = `${program.names.join(' or ')} is not installed. ${program.install}`;
  if (process.env.CI === 'true') throw new Error(problem);
  console.log(`    Skipped: ${problem}`);
  return suite.skip();
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Call inside `describe`. The spelling addon takes a compiler to build, and a system checker to run. */
export function useSpellChecker(): void {
  before(function () {
    requireProgram(this, { names: ['c++'], install: 'Install g++, make and cmake.' });
    if (process.platform === 'linux')
      requireProgram(this, { names: ['enchant-2'], install: 'Install enchant-2 and hunspell-en-us.' });
  });
}

/** Gives the server its own copy of the package below `BAND_HOME`, since an update deletes the original. */
import { constants, existsSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { createRequire, isBuiltin } from 'node:module';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readBuild } from './package.ts';

/** Returns the folder, which holds `server`, `skills` and `build.json`. */
export async function installRuntime(home: string, packageRoot: string): Promise<string> {
  const build = readBuild(packageRoot);
  const runtime = join(home, 'runtime', `${build.version}-${build.builtAt}`);
  const isSameBuild = (): boolean => isDeepStrictEqual(readBuild(packageRoot), build);
  try {
    await createWhole(home, runtime, async (folder) => {
      await copy(join(packageRoot, 'dist', 'server'), join(folder, 'server'));
      await copy(join(packageRoot, 'skills'), join(folder, 'skills'));
      await fs.writeFile(join(folder, 'build.json'), JSON.stringify(build));
      await fs.writeFile(join(folder, 'package.json'), JSON.stringify({ type: 'module' }));
      if (!isSameBuild()) throw new Error('Band was rebuilt while it was being copied.');
    });
  } catch (error) {
    if (isSameBuild()) throw error;
    return installRuntime(home, packageRoot);
  }
  // A step of its own, because a Node that has SQLite may have made the folder.
  if (!isBuiltin('node:sqlite') && findPackage('libsql', packageRoot)) {
    await createWhole(home, join(runtime, 'node_modules'), (folder) =>
      copyPackage('libsql', packageRoot, folder),
    );
  }
  return runtime;
}

/** The folder appears complete or not at all, also when two clients make it at once. */
async function createWhole(
  home: string,
  path: string,
  fill: (folder: string) => Promise<void>,
): Promise<void> {
  if (existsSync(path)) return;
  // Apart from `runtime`, which a running server prunes.
  const staging = await fs.mkdtemp(join(home, 'staging-'));
  try {
    await fill(staging);
    await fs.mkdir(dirname(path), { recursive: true });
    await fs.rename(staging, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    await fs.rm(staging, { recursive: true, force: true });
  }
}

/** Copies a package and those it depends on. Binaries for other platforms are not installed, so are left out. */
async function copyPackage(name: string, dependent: string, modules: string): Promise<void> {
  const source = findPackage(name, dependent);
  if (!source || existsSync(join(modules, name))) return;
  await copy(source, join(modules, name));
  const manifest = JSON.parse(await fs.readFile(join(source, 'package.json'), 'utf8')) as {
    dependencies?: object;
    optionalDependencies?: object;
  };
  for (const needed of Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })) {
    await copyPackage(needed, await fs.realpath(source), modules);
  }
}

function findPackage(name: string, dependent: string): string | undefined {
  const folders = createRequire(join(dependent, 'package.json')).resolve.paths(name) ?? [];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(join(path, 'package.json')));
}

function copy(source: string, target: string): Promise<void> {
  return fs.cp(source, target, { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE });
}

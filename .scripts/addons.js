/** Keeps the compiled addons, or the failure, in `build/addons` until a source or a build tool changes. */
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { root } from './bundles.js';
import { compileAddons, findOnPath } from './compile.js';

const cache = join(root, 'build', 'addons');
const FAILURE = 'failure.log';

export const addonNames = { darwin: ['power', 'spelling'], linux: ['spelling'] }[process.platform] ?? [];
const hasAddons = addonNames.length > 0;

/** Whether a compiler has come since a build that had to do without the addons. */
export function addonsAreDue() {
  const isBuilt = fs.existsSync(join(root, 'dist', 'server', 'native'));
  return (
    hasAddons && !isBuilt && findCompiler() !== undefined && !fs.existsSync(join(resultFolder(), FAILURE))
  );
}

export function forgetAddons() {
  fs.rmSync(cache, { recursive: true, force: true });
}

/** The addons as files for `dist`. Band runs without them, so a failure is only a `problem` to show. */
export function addons() {
  if (!hasAddons) return { files: [] };
  if (!findCompiler()) return { files: [], problem: 'no C++ compiler was found' };
  const folder = resultFolder();
  if (!fs.existsSync(folder)) compileInto(folder);
  const names = fs.readdirSync(folder);
  if (names.includes(FAILURE))
    return { files: [], problem: `their build failed, as ${join(folder, FAILURE)} shows` };
  const files = names.map((name) => ({
    path: join(root, 'dist', 'server', 'native', name),
    contents: fs.readFileSync(join(folder, name)),
    text: '',
  }));
  return { files };
}

function compileInto(folder) {
  console.error('Compiling the native addons…');
  fs.mkdirSync(cache, { recursive: true });
  const next = fs.mkdtempSync(join(cache, 'next-'));
  const failures = [];
  // A CMake that is too old or broken need not cost the addons.
  const isBuilt = [...(findOnPath('cmake') ? ['cmake-js'] : []), 'node-gyp'].some((builder) => {
    try {
      compileAddons(builder, next);
      return true;
    } catch (error) {
      failures.push(`${builder}: ${error.message}\n`);
      return false;
    }
  });
  if (!isBuilt) fs.writeFileSync(join(next, FAILURE), failures.join('\n'));
  try {
    fs.renameSync(next, folder);
  } catch (error) {
    // Another build may have finished first.
    fs.rmSync(next, { recursive: true, force: true });
    if (!fs.existsSync(folder)) throw error;
  }
}

function findCompiler() {
  if (process.env.CXX) return process.env.CXX;
  // Without the command line tools, macOS still has a `c++`, which opens a dialog that offers them.
  if (process.platform === 'darwin' && spawnSync('/usr/bin/xcode-select', ['-p']).status !== 0)
    return undefined;
  return ['c++', 'g++', 'clang++'].map(findOnPath).find(Boolean);
}

function resultFolder() {
  const tools = [findCompiler(), ...['cmake', 'make', 'python3'].map((name) => Boolean(findOnPath(name)))];
  const hash = createHash('sha256').update(JSON.stringify([process.platform, process.arch, tools]));
  const sources = fs
    .readdirSync(join(root, 'native'), { recursive: true })
    .filter((path) => /\.(cc|mm|h|txt|json)$/.test(path))
    .map((path) => join('native', path));
  for (const path of [
    ...sources.sort(),
    'binding.gyp',
    '.scripts/compile.js',
    'node_modules/node-addon-api/package.json',
  ])
    hash.update(path).update(fs.readFileSync(join(root, path)));
  return join(cache, hash.digest('hex').slice(0, 16));
}

/** Compiles the native addons, offline, with cmake-js or node-gyp. Imports only Node built-ins. */
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { root } from './bundles.js';

const LIMIT_MS = 5 * 60_000;
const nodeFolder = dirname(fs.realpathSync(process.execPath));

/** Each builds in an empty folder, and returns the folder that holds the addons. */
const builders = {
  'cmake-js'(workspace) {
    const cmakeJs = join(root, 'node_modules', 'cmake-js', 'bin', 'cmake-js');
    run(cmakeJs, ['build', '--directory', join(root, 'native'), '--out', workspace], workspace);
    return join(workspace, 'Release');
  },
  // It always builds in `build` beside binding.gyp, where Band keeps other things, so it gets a copy.
  'node-gyp'(workspace) {
    const prefix = process.env.npm_config_nodedir ?? dirname(nodeFolder);
    if (!fs.existsSync(join(prefix, 'include', 'node', 'common.gypi')))
      throw new Error(`Node's headers are not in ${prefix}. Install CMake, which does without them.`);
    for (const path of ['binding.gyp', 'native'])
      fs.cpSync(join(root, path), join(workspace, path), { recursive: true });
    run(findNodeGyp(), ['rebuild', `--nodedir=${prefix}`], workspace);
    return join(workspace, 'build', 'Release');
  },
};

/** Puts the addons in `destination`. Throws what the builder printed if it fails. */
export function compileAddons(builder, destination) {
  // Inside the checkout, so that the copy of binding.gyp finds node-addon-api.
  fs.mkdirSync(join(root, 'build'), { recursive: true });
  const workspace = fs.mkdtempSync(join(root, 'build', `${builder}-`));
  try {
    const output = builders[builder](workspace);
    const addons = fs.readdirSync(output).filter((name) => name.endsWith('.node'));
    fs.mkdirSync(destination, { recursive: true });
    for (const name of addons) fs.copyFileSync(join(output, name), join(destination, name));
  } finally {
    fs.rmSync(workspace, { recursive: true, force: true });
  }
}

export function findOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, program)).find((path) => fs.existsSync(path));
}

/** npm brings its own, and names it to the scripts that it runs. */
function findNodeGyp() {
  const insideNpm = join(nodeFolder, '../lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js');
  const places = [process.env.npm_config_node_gyp, insideNpm, findOnPath('node-gyp')];
  const path = places.find((each) => each && fs.existsSync(each));
  if (!path) throw new Error('Neither CMake nor node-gyp was found. Install CMake.');
  return path;
}

function run(script, words, cwd) {
  const options = { cwd, encoding: 'utf8', timeout: LIMIT_MS };
  const { status, error, stdout, stderr } = spawnSync(process.execPath, [script, ...words], options);
  if (status !== 0) throw new Error([stdout, stderr, error?.message].filter(Boolean).join('\n'));
}

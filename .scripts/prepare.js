/**
 * What must come before a build that npm asks for. Imports only Node built-ins.
 *
 * For a git URL, npm makes a clone, runs a second `npm install` in it, and packs it. That second npm inherits
 * `--global`. So it installs nothing in the clone, throws away the folder that the first is filling with Band's
 * dependencies, and links the clone in its place. Band would be unpacked through that link, and then deleted.
 */
import * as fs from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { root } from './bundles.js';
import { install, runtimePackages } from './dependencies.js';

const { npm_config_global, npm_config_location, npm_config_global_prefix, npm_config_local_prefix } =
  process.env;
const name = process.env.npm_package_name;

/** False when there is nothing to build yet. */
export function prepare() {
  const isNpmsClone = /[\\/]_cacache[\\/]tmp[\\/]git-clone[^\\/]*$/.test(resolve(root));
  const globalFolder = isNpmsClone ? findGlobalFolder() : undefined;
  if (globalFolder && leadsHere(globalFolder)) undoLink(globalFolder);
  // This is the second npm. The first asks again when it packs.
  if (isNpmsClone && leadsHere(npm_config_local_prefix)) return false;

  // With scripts, npm would ask for a build again.
  if (!fs.existsSync(join(root, 'node_modules', 'esbuild'))) install('--ignore-scripts');
  if (globalFolder) replaceDependencies(globalFolder);
  return true;
}

function findGlobalFolder() {
  if (npm_config_global !== 'true' && npm_config_location !== 'global') return undefined;
  const folder = join(
    npm_config_global_prefix,
    process.platform === 'win32' ? '' : 'lib',
    'node_modules',
    name,
  );
  // A Band that is already whole there is not what npm is installing.
  const isDue = fs.existsSync(folder) && !fs.existsSync(join(folder, 'dist'));
  return isDue ? folder : undefined;
}

function undoLink(folder) {
  fs.unlinkSync(folder);
  // Where npm keeps what it has replaced, until its scripts have run.
  const setAside = fs.readdirSync(dirname(folder)).find((entry) => entry.startsWith(`.${name}-`));
  if (setAside) fs.renameSync(join(dirname(folder), setAside), folder);
  else fs.mkdirSync(folder);
}

/** Whatever the first npm unpacked while the link stood is lost. */
function replaceDependencies(folder) {
  fs.rmSync(join(folder, 'node_modules'), { recursive: true, force: true });
  for (const path of runtimePackages()) fs.cpSync(join(root, path), join(folder, path), { recursive: true });
}

function leadsHere(path) {
  return path !== undefined && fs.existsSync(path) && fs.realpathSync(path) === fs.realpathSync(root);
}

/** Installs the packages that Band is built from. Imports only Node built-ins, and leaves standard output alone. */
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { root } from './bundles.js';

/** Compares the lock file with npm's record of what it installed. File times would change with every checkout. */
export function isInstalled() {
  const record = join(root, 'node_modules', '.package-lock.json');
  if (!fs.existsSync(record)) return false;
  const installed = readPackages(record);
  return Object.entries(readPackages(join(root, 'package-lock.json'))).every(([path, wanted]) => {
    if (path === '') return true;
    if (!installed[path]) return wanted.optional || wanted.devOptional;
    return installed[path].version === wanted.version && fs.existsSync(join(root, path));
  });
}

/** The folders of the installed packages that Band needs to run, as against those that it is built from. */
export function runtimePackages() {
  return Object.entries(readPackages(join(root, 'package-lock.json'))).flatMap(([path, { dev }]) =>
    path !== '' && !dev && fs.existsSync(join(root, path)) ? [path] : [],
  );
}

export function install(...flags) {
  console.error('Installing the packages that Band is built from…');
  // The npm that runs this script passes its own settings on, such as --global.
  const here = ['--prefix=.', '--global=false', '--location=project', '--dry-run=false'];
  const words = ['ci', ...here, '--include=dev', '--include=optional', '--no-audit', '--no-fund', ...flags];
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) run(process.execPath, [script, ...words]);
  else run('npm', words, { shell: process.platform === 'win32' });
}

/** Ends this process if the program fails. */
export function run(program, words, options) {
  const { status, error } = spawnSync(program, words, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(1);
}

function readPackages(path) {
  return JSON.parse(fs.readFileSync(path, 'utf8')).packages;
}

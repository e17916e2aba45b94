/** Installs and builds whatever a checkout lacks. It needs only Node, and leaves standard output alone. */
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { addonsAreDue } from './addons.js';
import { parts, root, sources } from './bundles.js';

if (!isInstalled()) {
  console.error('Installing the packages that Band is built from…');
  runNpm(['ci', '--include=dev', '--no-audit', '--no-fund']);
}
if (!isBuilt() || addonsAreDue()) {
  console.error('Building Band…');
  run(process.execPath, [join(root, '.scripts', 'build.js')]);
}

/** Compares the lock file with npm's record of what it installed. File times would change with every checkout. */
function isInstalled() {
  const record = join(root, 'node_modules', '.package-lock.json');
  if (!fs.existsSync(record)) return false;
  const installed = readPackages(record);
  return Object.entries(readPackages(join(root, 'package-lock.json'))).every(([path, wanted]) => {
    if (path === '') return true;
    if (!installed[path]) return wanted.optional || wanted.devOptional;
    return installed[path].version === wanted.version && fs.existsSync(join(root, path));
  });
}

function readPackages(path) {
  return JSON.parse(fs.readFileSync(path, 'utf8')).packages;
}

function isBuilt() {
  const outputs = ['build.json', ...Object.values(parts).flatMap(({ owns }) => owns)];
  const builtAt = Math.min(...outputs.map((entry) => statOf(join(root, 'dist', entry))?.mtimeMs ?? 0));
  return sources.every((source) => !changedSince(join(root, source), builtAt));
}

/** A folder's own time shows that a file in it was deleted. */
function changedSince(path, time) {
  const stat = statOf(path);
  if (!stat) return false;
  if (stat.mtimeMs > time) return true;
  return stat.isDirectory() && fs.readdirSync(path).some((name) => changedSince(join(path, name), time));
}

function statOf(path) {
  return fs.statSync(path, { throwIfNoEntry: false });
}

function runNpm(words) {
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) run(process.execPath, [script, ...words]);
  else run('npm', words, { shell: process.platform === 'win32' });
}

function run(program, words, options) {
  const { status, error } = spawnSync(program, words, { cwd: root, stdio: ['ignore', 2, 2], ...options });
  if (error) console.error(`Could not run ${program}: ${error.message}`);
  if (status !== 0) process.exit(1);
}

/** Installs and builds whatever a checkout lacks. It needs only Node, and leaves standard output alone. */
import * as fs from 'node:fs';
import { join } from 'node:path';
import { addonsAreDue } from './addons.js';
import { parts, root, sources } from './bundles.js';
import { install, isInstalled, run } from './dependencies.js';

if (!isInstalled()) install();
if (!isBuilt() || addonsAreDue()) {
  console.error('Building Band…');
  run(process.execPath, [join(root, '.scripts', 'build.js')]);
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

/**
 * `npm start`: gets the checkout ready, then becomes the `band` command, as if typed where npm was called.
 * It stays one process, so signals and the exit code need no passing on.
 */
import './ready.js';
import { delimiter } from 'node:path';

if (process.env.INIT_CWD) {
  process.chdir(process.env.INIT_CWD);
  process.env.PWD = process.env.INIT_CWD;
  forgetNpm(process.env);
}
if (process.argv.length === 2) process.argv.push('open');
await import('../dist/band.cjs');

/** Agents inherit these variables. With npm's, their own `npm test` would use Band's folder and programs. */
function forgetNpm(variables) {
  // npm puts its folders first, and the one for node-gyp last among them.
  const folders = (variables.PATH ?? '').split(delimiter);
  const lastAdded = folders.findIndex((folder) => folder.endsWith('node-gyp-bin'));
  variables.PATH = folders.slice(lastAdded + 1).join(delimiter);
  for (const name of Object.keys(variables)) {
    if (name.startsWith('npm_') || ['INIT_CWD', 'NODE', 'COLOR'].includes(name)) delete variables[name];
  }
  // What npm fills in for a person who has chosen no editor.
  if (variables.EDITOR === 'vi') delete variables.EDITOR;
}

/** Puts `band` on the PATH of the integrated terminal. */
import * as fs from 'node:fs';
import { delimiter, join } from 'node:path';
import type * as vscode from 'vscode';
import { errorMessage } from '../../server/protocol/index.ts';
import { launchers } from './launchers.ts';

/** The folder is in the extension's storage, whose path no update changes, so open terminals keep working. */
export function offerTerminalCommand(
  context: vscode.ExtensionContext,
  output: vscode.LogOutputChannel,
): void {
  const folder = join(context.globalStorageUri.fsPath, 'bin');
  const target = { runtime: process.execPath, script: join(context.extensionPath, 'dist', 'band.cjs') };
  const variables = context.environmentVariableCollection;
  variables.description = 'Adds the `band` command.';
  // Last, so that a `band` which the person installed wins. Again after the shell's profile, which may reset PATH.
  variables.append('PATH', delimiter + folder, {
    applyAtProcessCreation: true,
    applyAtShellIntegration: true,
  });
  try {
    fs.mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(launchers(target))) replace(join(folder, name), text);
  } catch (error) {
    output.error(`The terminal has no "band" command. Make ${folder} writable: ${errorMessage(error)}`);
  }
}

/** In one step, since another window may be writing it, and a terminal running it. */
function replace(path: string, text: string): void {
  if (fs.existsSync(path) && fs.readFileSync(path, 'utf8') === text) return;
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { mode: 0o755 });
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

#!/usr/bin/env node
/** The `band` command's entry point. `notify` runs around every tool call, so it goes before anything else loads. */
import { notify } from './notify.ts';

// The extension's launcher sets it. A browser or a check that inherited it would not start as Electron.
delete process.env.ELECTRON_RUN_AS_NODE;

if (process.argv[2] === 'notify') notify(import.meta.url);
else void runCommand();

async function runCommand(): Promise<void> {
  // Node also ends when a command waits for something that can never come, and that is no success.
  const fail = (): void => void (process.exitCode ??= 1);
  process.once('beforeExit', fail);
  await (await import('./command-line.ts')).runCommandLine();
  process.off('beforeExit', fail);
}

/** Ends a tool as soon as this server is gone, for one that would otherwise go on asking its model with nobody counting. */
import { spawn } from 'node:child_process';
import type { OwnedProcess } from './ledger.ts';

/** Only the server holds the script's input open, so `read` returns however the server ends. */
const SCRIPT = 'read -r _; kill -s TERM -- "-$1"';

/** Windows needs none: there Node ends its children with itself. */
export function endWithServer({ child, exited }: OwnedProcess, log: (line: string) => void): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const lifeline = spawn('/bin/sh', ['-c', SCRIPT, 'band-lifeline', String(child.pid)], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
    // A signal to the server's whole group must not take it along.
    detached: true,
  });
  lifeline.on('error', ({ message }) => log(`This tool would outlive a killed server: ${message}`));
  void exited.then(() => lifeline.kill('SIGKILL'));
}

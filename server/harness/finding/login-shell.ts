/** Asks the person's login shell for its PATH, which an editor started from a desktop does not inherit. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { homeFolder, pathFolders, readVariable, type Machine } from './search-path.ts';

const keptOutputLength = 1024 * 1024;

/** Empty when there is no shell, or it fails or takes too long. */
export async function loginShellFolders(machine: Machine, timeoutMs: number): Promise<string[]> {
  const shell = readVariable(machine, 'SHELL');
  if (machine.platform === 'win32' || !shell || !path.isAbsolute(shell)) return [];

  // The fence sets the answer apart from banners. env prints the same text in every shell, fish included.
  const fence = randomUUID();
  const answer = new RegExp(`${fence}([^]*)${fence}`);
  const script = `echo ${fence}; /usr/bin/env; echo ${fence}`;
  // nvm and others set PATH only in interactive shells. The C shells refuse -l beside other flags.
  const flags = /^t?csh$/.test(path.basename(shell)) ? ['-i', '-c'] : ['-i', '-l', '-c'];
  const child = spawn(shell, [...flags, script], {
    cwd: homeFolder(machine) ?? '/',
    env: machine.environment,
    stdio: ['ignore', 'pipe', 'ignore'],
    detached: true,
  });

  return new Promise((resolve) => {
    let output = '';
    const finish = (folders: string[]): void => {
      clearTimeout(timer);
      child.stdout.destroy();
      resolve(folders);
    };
    const timer = setTimeout(() => {
      if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
        endGroup(child.pid);
      finish([]);
    }, timeoutMs);
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      output = (output + chunk).slice(-keptOutputLength);
      const variables = answer.exec(output)?.[1];
      if (variables !== undefined) finish(pathFolders(machine, /^PATH=(.*)/m.exec(variables)?.[1] ?? ''));
    });
    child.on('error', () => finish([]));
    child.on('close', () => finish([]));
  });
}

function endGroup(leader: number): void {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch {
    // It ended just in time.
  }
}

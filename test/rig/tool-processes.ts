/** Looks, from outside the product, at the processes that a sandbox's agents have running. */
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Sandbox } from './sandbox.ts';

/** Every live process that carries `BAND_SESSION` and this sandbox's home. It reads Linux's /proc. */
export function sessionProcesses({ home }: Sandbox): number[] {
  return readdirSync('/proc').flatMap((name) => {
    try {
      const variables = readFileSync(`/proc/${name}/environ`, 'utf8').split('\0');
      const isOurs =
        variables.includes(`HOME=${home}`) && variables.some((one) => one.startsWith('BAND_SESSION='));
      return isOurs && /^\d+$/.test(name) ? Number(name) : [];
    } catch {
      return [];
    }
  });
}

export function crashTools(sandbox: Sandbox): void {
  for (const pid of sessionProcesses(sandbox)) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
  }
}

/** Node has no event for the end of a process that is not its child, so `tail` watches it. */
export async function untilGone(pid: number): Promise<void> {
  await promisify(execFile)('tail', [`--pid=${pid}`, '--follow', '/dev/null'], { timeout: 60_000 });
}

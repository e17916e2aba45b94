/** A sandbox's processes, read from Linux's /proc. */
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Sandbox } from '../rig/sandbox.ts';

/** Band asks a process to end before it kills it. */
const GRACE_MS = 5000;

export interface SeenProcess {
  pid: number;
  parent: number;
  command: string;
  /** `BAND_SESSION`, which a tool shares with all that it starts. */
  session: string | undefined;
}

/** Those with the sandbox's home, and the children of these, which may have no environment. */
export function processesOf({ home }: Sandbox): SeenProcess[] {
  const all = readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && readProcess(Number(name))) || []);
  const own = new Set(
    all.filter(({ variables }) => variables.includes(`HOME=${home}`)).map(({ pid }) => pid),
  );
  return all
    .filter(({ pid, parent }) => own.has(pid) || own.has(parent))
    .map(({ variables, ...seen }) => ({
      ...seen,
      session: variables.find((variable) => variable.startsWith('BAND_SESSION=')),
    }));
}

export function isRunning({ pid, command }: SeenProcess): boolean {
  return readProcess(pid)?.command === command;
}

/** Those that do not end in good time. Node has no event for the end of a process that is not its child. */
export async function outlasting(processes: SeenProcess[]): Promise<SeenProcess[]> {
  const deadline = performance.now() + GRACE_MS;
  while (processes.some(isRunning) && performance.now() < deadline) await delay(50);
  return [...new Map(processes.filter(isRunning).map((one) => [one.pid, one])).values()];
}

/** `kill -9`. A process may end by itself first. */
export function kill({ pid }: SeenProcess): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Undefined for one that has ended, even if nobody has reaped it. */
function readProcess(pid: number) {
  const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
  try {
    const command = read('cmdline').replaceAll('\0', ' ').trim();
    const parent = Number(/^PPid:\s+(\d+)/m.exec(read('status'))?.[1]);
    return command === '' ? undefined : { pid, parent, command, variables: read('environ').split('\0') };
  } catch {
    return undefined;
  }
}

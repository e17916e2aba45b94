/** Lists and signals this machine's processes: by /proc on Linux, PowerShell on Windows and ps elsewhere. */
import { execFile, execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';

export const markerVariable = 'BAND_SESSION';

/** Names one process for ever, which a pid alone does not. */
export interface ProcessIdentity {
  pid: number;
  /** Only ever compared for equality. It differs after a reboot. */
  startTime: string;
}

export interface RunningProcess extends ProcessIdentity {
  /** Absent when the parent is known to be gone. */
  parent?: number;
  /** The pid that opened this process's session (Linux) or group (macOS). */
  leader?: number;
  /** The value of `BAND_SESSION` that it started with, where that can be read. */
  marker?: string;
}

export interface ProcessTable {
  /** Leaves out zombies. */
  list(): Promise<RunningProcess[]>;
  /** Absent where asking is too slow to wait for. */
  startTimeOf?(pid: number): string | undefined;
  signal(pids: number[], signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
}

export function processTableFor(platform: NodeJS.Platform): ProcessTable {
  if (platform === 'linux') return procTable;
  return platform === 'win32' ? windowsTable : psTable;
}

const run = promisify(execFile);
const listing = { maxBuffer: 256 * 1024 * 1024, timeout: 30_000, windowsHide: true };

const procTable: ProcessTable = {
  async list() {
    const boot = bootId();
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    const running = pids.flatMap((pid) => readStat(Number(pid), boot) ?? []);
    return Promise.all(running.map(async (each) => ({ ...each, marker: await readMarker(each.pid) })));
  },
  startTimeOf: (pid) => readStat(pid, bootId())?.startTime,
  signal: sendSignal,
};

function bootId(): string {
  return readProcFile('/proc/sys/kernel/random/boot_id').trim();
}

function readStat(pid: number, boot: string): RunningProcess | undefined {
  const stat = readProcFile(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The program's name comes before these fields and may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, parent, , session] = fields;
  const [threads, , startTicks] = fields.slice(17);
  // A process whose first thread has ended shows as a zombie while its other threads still hold its files.
  if ((state === 'Z' || state === 'X') && Number(threads) <= 1) return undefined;
  return { pid, parent: Number(parent), leader: Number(session), startTime: `${boot}/${startTicks}` };
}

function readProcFile(file: string): string {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return '';
  }
}

async function readMarker(pid: number): Promise<string | undefined> {
  const variables = await readFile(`/proc/${pid}/environ`, 'latin1').catch(() => '');
  const prefix = `${markerVariable}=`;
  return variables
    .split('\0')
    .find((variable) => variable.startsWith(prefix))
    ?.slice(prefix.length);
}

/** ps prints a start time in the local language and zone, and either may change between two runs. */
const psEnvironment = { LC_ALL: 'C', TZ: 'UTC' };
const psLine = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s(.*)$/;
const psMarker = new RegExp(`.* ${markerVariable}=(\\S+)`);

const psTable: ProcessTable = {
  async list() {
    const columns = ['pid', 'ppid', 'pgid', 'state', 'lstart', 'command'].flatMap((name) => [
      '-o',
      `${name}=`,
    ]);
    const { stdout } = await run('/bin/ps', ['axeww', ...columns], { ...listing, env: psEnvironment });
    return stdout.split('\n').flatMap((line) => {
      const [, pid, parent, group, state, startTime, command = ''] = psLine.exec(line) ?? [];
      if (!startTime || state?.startsWith('Z')) return [];
      const marker = psMarker.exec(command)?.[1];
      return { pid: Number(pid), parent: Number(parent), leader: Number(group), startTime, marker };
    });
  },
  startTimeOf(pid) {
    try {
      return execFileSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { env: psEnvironment })
        .toString()
        .trim();
    } catch {
      return undefined;
    }
  },
  signal: sendSignal,
};

async function sendSignal(pids: number[], signal: NodeJS.Signals): Promise<void> {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended, or it is not ours to end. The next listing shows which.
    }
  }
}

const windowsTable: ProcessTable = {
  async list() {
    const script =
      'Get-CimInstance Win32_Process | Where-Object CreationDate | ForEach-Object ' +
      "{ '{0} {1} {2}' -f $_.ProcessId, $_.ParentProcessId, $_.CreationDate.ToFileTimeUtc() }";
    const powerShell = systemProgram('WindowsPowerShell\\v1.0\\powershell.exe');
    const { stdout } = await run(powerShell, ['-NoProfile', '-NonInteractive', '-Command', script], listing);
    return parseWindowsListing(stdout);
  },
  // A console program with no window can only be ended by force, whichever signal is asked for.
  async signal(pids) {
    const targets = pids.flatMap((pid) => ['/PID', String(pid)]);
    await run(systemProgram('taskkill.exe'), ['/F', ...targets], listing).catch(() => undefined);
  },
};

/** Windows keeps a dead parent's pid, so a "parent" that is younger than its child is a stranger. */
export function parseWindowsListing(text: string): RunningProcess[] {
  const rows = [...text.matchAll(/^(\d+) (\d+) (\d+)\r?$/gm)].map(([, pid, parent, startTime = '']) => ({
    pid: Number(pid),
    creator: Number(parent),
    startTime,
  }));
  const startTimes = new Map(rows.map((row) => [row.pid, BigInt(row.startTime)]));
  return rows.map(({ pid, creator, startTime }) => {
    const creatorStart = startTimes.get(creator);
    const isParent = creatorStart !== undefined && creatorStart <= BigInt(startTime);
    return { pid, startTime, parent: isParent ? creator : undefined };
  });
}

/** By full path, because Windows looks for a bare name in the current folder first. */
function systemProgram(relative: string): string {
  return path.win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', relative);
}

/** Runs one of the project's shell commands, and leaves nothing of it behind. */
import { stat } from 'node:fs/promises';
import { finished } from 'node:stream/promises';
import type { Environment } from '../../harness/coding-agent.ts';
import type { OwnedProcess, ProcessLedger } from '../../harness/processes/ledger.ts';
import { errorMessage, type CheckResult } from '../../protocol/index.ts';
import { CommandOutput } from './command-output.ts';

export interface ProjectCommand {
  command: string;
  folder: string;
  /** The host's. */
  environment: Environment;
  processes: ProcessLedger;
  /** The time limit. */
  milliseconds: number;
  signal: AbortSignal;
}

export type CommandResult = Omit<CheckResult, 'command'>;
type Ending = Pick<CheckResult, 'state' | 'exitCode'> & { remark?: string };

/** Only the server holds the wrapper's input open. So if it is killed, and the time limit with it, the group ends. */
const WATCHDOG = 'exec 3<&0 </dev/null; { read -r _ <&3; kill 0; } >/dev/null 2>&1 & exec 3<&-';
/**
 * Node gives a child sockets, on which `> /dev/stderr` fails, so `cat` puts a real pipe between. It outlasts SIGTERM to
 * pass on the last output. The exit code comes by stderr, since a child in the background may hold the pipe open.
 */
const WRAPPER = `${WATCHDOG}; { /bin/sh "$@" 2>&1; echo "exit $?" >&2; } | { trap '' TERM; command -p cat; }`;
/** How long output is awaited from a process that could not be ended. */
const DRAIN_MILLISECONDS = 2000;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Never rejects: an abort gives the state `stopped`, and a command that cannot start has `failed`. */
export async function runProjectCommand(request: ProjectCommand): Promise<CommandResult> {
  const began = performance.now();
  let owned: OwnedProcess;
  try {
    if (!(await stat(request.folder)).isDirectory()) throw new Error('Its folder is a file.');
    if (request.signal.aborted) return { state: 'stopped', exitCode: null, milliseconds: 0, output: '' };
    owned = start(request);
  } catch (error) {
    return { state: 'failed', exitCode: null, milliseconds: 0, output: notStarted(error) };
  }
  const { stdin, stdout, stderr } = owned.child;
  const output = new CommandOutput();
  stdout.on('data', (chunk: Buffer) => output.add(chunk));
  if (process.platform === 'win32') {
    stdin.end();
    stderr.on('data', (chunk: Buffer) => output.add(chunk));
  }

  const { remark, ...ending } = await endingOf(owned, request);
  const milliseconds = Math.round(performance.now() - began);
  await owned.end();
  const signal = AbortSignal.timeout(DRAIN_MILLISECONDS);
  await Promise.allSettled([stdout, stderr].map((stream) => finished(stream, { signal })));
  stdout.destroy();
  stderr.destroy();
  return { ...ending, milliseconds, output: [output.text(), remark].filter(Boolean).join('\n') };
}

function start({ command, folder, environment, processes }: ProjectCommand): OwnedProcess {
  const options = { cwd: folder, env: environment };
  // A script of several lines ends at the first that fails, or its last line alone would decide.
  if (process.platform === 'win32')
    return processes.spawn(asOneLine(command), [], { ...options, shell: true });
  const flags = command.includes('\n') ? '-ec' : '-c';
  return processes.spawn('/bin/sh', ['-c', WRAPPER, 'sh', flags, command], options);
}

/** cmd.exe reads one line. A comment would swallow the rest of it, and a bare `||` the failure of an earlier part. */
function asOneLine(script: string): string {
  const lines = script
    .replace(/\^\r?\n/g, '')
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => !/^(?:$|#|::|@?rem(?:\s|$))/i.test(line));
  return lines.length > 1 ? lines.map((line) => `(${line})`).join(' && ') : (lines[0] ?? script);
}

/** The first of: the command's own end, the time limit, and an abort. */
function endingOf(
  { child, exited }: OwnedProcess,
  { milliseconds, signal }: ProjectCommand,
): Promise<Ending> {
  return new Promise((resolve) => {
    const end = (ending: Ending): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      resolve(ending);
    };
    const stop = (): void => end({ state: 'stopped', exitCode: null });
    const timeOut = (): void => end({ state: 'timed-out', exitCode: null });
    const timer = setTimeout(timeOut, Math.min(milliseconds, LONGEST_TIMER));
    const exit = (exitCode: number): void => end({ state: exitCode === 0 ? 'passed' : 'failed', exitCode });
    signal.addEventListener('abort', stop);

    const isWrapped = process.platform !== 'win32';
    const reported = isWrapped ? awaitReport(child.stderr, exit) : undefined;
    void exited.then(async ({ code, signal: killer, error }) => {
      if (error) return end({ state: 'failed', exitCode: null, remark: notStarted(error) });
      if (!isWrapped && code !== null) return exit(code);
      // The wrapper's own code is that of `cat`, and says nothing of the command.
      await reported;
      end({ state: 'failed', exitCode: null, remark: `It was ended by ${killer ?? 'a signal'}.` });
    });
  });
}

/** Resolves once the wrapper can report no more. */
async function awaitReport(stderr: NodeJS.ReadableStream, report: (exitCode: number) => void): Promise<void> {
  let said = '';
  stderr.on('data', (chunk: Buffer) => {
    said = (said + chunk.toString()).slice(-100);
    const [, exitCode] = /exit (\d+)\n/.exec(said) ?? [];
    if (exitCode !== undefined) report(Number(exitCode));
  });
  await finished(stderr).catch(() => undefined);
}

function notStarted(error: unknown): string {
  return `The command could not be started: ${errorMessage(error)}`;
}

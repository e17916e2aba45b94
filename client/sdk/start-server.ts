/** Starts a server process that outlives its client, and reads the one line in which it says how that went. */
import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  errorMessage,
  FREE_SOME_SPACE,
  isDiskFull,
  SERVER_LOG_PATH,
  StartReport,
} from '../../server/protocol/index.ts';
import { ConnectionError } from './errors.ts';
import { createHome, type Environment } from './home.ts';
import { installRuntime } from './runtime.ts';

export interface StartOptions {
  home: string;
  packageRoot: string;
  environment: Environment;
  deadline: AbortSignal;
}

export async function startServer(options: StartOptions): Promise<'listening' | 'already-running'> {
  const log = join(options.home, SERVER_LOG_PATH);
  let report: StartReport | undefined;
  try {
    await createHome(options.home);
    const runtime = await installRuntime(options.home, options.packageRoot);
    report = await readReport(spawnServer(runtime, log, options), options.deadline);
  } catch (cause) {
    if (cause instanceof ConnectionError) throw cause;
    const message =
      `Band's server could not start in ${options.home} (${errorMessage(cause)}). ` +
      (isDiskFull(cause) ? FREE_SOME_SPACE : 'Make that folder writable, or set BAND_HOME to another.');
    throw new ConnectionError('start-failed', message, { cause });
  }
  if (!report) {
    const what = options.deadline.aborted ? 'did not start in time' : 'ended while it was starting';
    throw new ConnectionError('start-failed', `Band's server ${what}. Its log is ${log}.`);
  }
  if (report.outcome === 'failed') {
    throw new ConnectionError('start-failed', `Band's server could not start. ${report.message}`);
  }
  return report.outcome;
}

function spawnServer(runtime: string, log: string, { home, environment }: StartOptions): ChildProcess {
  mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
  const logFile = openSync(log, 'a', 0o600);
  try {
    // The name is fixed: a client that outlives an update starts the newer build by it.
    return spawn(process.execPath, [join(runtime, 'server', 'main.cjs'), home], {
      cwd: home,
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'pipe', logFile],
      env: {
        ...environment,
        // One client's debugger, loader or session must not stick to a server that all of them share.
        NODE_OPTIONS: undefined,
        BAND_SESSION: undefined,
        // Inside VS Code, `execPath` is Electron.
        ELECTRON_RUN_AS_NODE: process.versions.electron ? '1' : undefined,
      },
    });
  } finally {
    closeSync(logFile);
  }
}

/** Undefined when the process ended, or the deadline passed, without a report. */
async function readReport(server: ChildProcess, deadline: AbortSignal): Promise<StartReport | undefined> {
  try {
    return await new Promise((resolve, reject) => {
      let output = '';
      server.on('error', reject).on('close', () => resolve(undefined));
      if (deadline.aborted) resolve(undefined);
      deadline.addEventListener('abort', () => resolve(undefined));
      server.stdout?.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        const report = output.split('\n').map(parseReport).find(Boolean);
        if (report) resolve(report);
      });
    });
  } finally {
    server.stdout?.destroy();
    server.unref();
  }
}

function parseReport(line: string): StartReport | undefined {
  try {
    return StartReport.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

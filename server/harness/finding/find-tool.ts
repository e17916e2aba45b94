/** Finds the person's own copy of a coding tool, and works out how to start it with no shell. */
import path from 'node:path';
import type { ToolReport } from '../../protocol/tool-report.ts';
import { harnessCommands, harnessTitles, type Harness } from '../../protocol/vocabulary.ts';
import { HarnessError, type Environment } from '../coding-agent.ts';
import { installFolders } from './install-folders.ts';
import { loginShellFolders } from './login-shell.ts';
import {
  findInFolders,
  homeFolder,
  pathFolders,
  programAt,
  withPathFolders,
  type Machine,
} from './search-path.ts';
import { isShim, shimTarget } from './windows-shim.ts';

export interface FindToolOptions {
  harness: Harness;
  /** The person's setting: an absolute path, `~/…` or a bare name. */
  command?: string;
  environment: Environment;
  platform?: NodeJS.Platform;
  loginShellTimeoutMs?: number;
}

export interface FoundTool {
  /** The file as the person knows it. */
  path: string;
  foundBy: NonNullable<ToolReport['foundBy']>;
  /** Start this, with `leadingArguments` before the tool's own. */
  executable: string;
  leadingArguments: string[];
  /** The given environment, with a PATH on which the tool finds its interpreter. */
  environment: Environment;
}

export const npmPackages: Record<Harness, string> = {
  'claude-code': '@anthropic-ai/claude-code',
  codex: '@openai/codex',
  copilot: '@github/copilot',
  omp: '@oh-my-pi/pi-coding-agent',
  opencode: 'opencode-ai',
};

interface Location extends Pick<FoundTool, 'path' | 'foundBy'> {
  shellFolders?: string[];
}

/** Rejects with a `not-installed` error. A setting that is wrong is an error, never a reason to run another copy. */
export async function findTool(options: FindToolOptions): Promise<FoundTool> {
  const { harness, environment, platform = process.platform, loginShellTimeoutMs = 5000 } = options;
  const machine = { environment, platform };
  const command = options.command?.trim();
  const location = command
    ? await followSetting(machine, harness, command, loginShellTimeoutMs)
    : await search(machine, harnessCommands[harness], loginShellTimeoutMs);
  if (!location) {
    const name = harnessCommands[harness];
    throw notInstalled(
      harness,
      `${harnessTitles[harness]} is not installed: there is no \`${name}\` on PATH, in your login shell or in the ` +
        `usual install folders. Install it with \`npm install -g ${npmPackages[harness]}\`, or say where it is`,
    );
  }

  // The tool's folder comes last, so that the agent's commands still run the programs that the person chose.
  const folders = [...(location.shellFolders ?? []), ...pathFolders(machine), path.dirname(location.path)];
  return {
    path: location.path,
    foundBy: location.foundBy,
    ...(await launchFor(machine, harness, location.path, folders)),
    environment: withPathFolders(machine, folders),
  };
}

async function search(machine: Machine, name: string, timeoutMs: number): Promise<Location | undefined> {
  const onPath = await findInFolders(machine, name, pathFolders(machine));
  if (onPath) return { path: onPath, foundBy: 'path' };
  const shellFolders = await loginShellFolders(machine, timeoutMs);
  const inShell = await findInFolders(machine, name, shellFolders);
  if (inShell) return { path: inShell, foundBy: 'login-shell', shellFolders };
  const installed = await findInFolders(machine, name, await installFolders(machine));
  return installed ? { path: installed, foundBy: 'install-folder', shellFolders } : undefined;
}

async function followSetting(
  machine: Machine,
  harness: Harness,
  command: string,
  timeoutMs: number,
): Promise<Location> {
  const wrong = (cause: string): HarnessError =>
    notInstalled(harness, `${harnessTitles[harness]} is set to "${command}", ${cause}. Correct the setting`);

  if (!/[\\/]/.test(command)) {
    const location = await search(machine, command, timeoutMs);
    if (!location) throw wrong('but no program of that name is installed');
    return { ...location, foundBy: 'setting' };
  }
  const home = homeFolder(machine);
  const file = home && /^~[\\/]/.test(command) ? path.join(home, command.slice(2)) : command;
  if (!path.isAbsolute(file)) throw wrong('which is not an absolute path');
  const program = await programAt(machine, file);
  if (!program) throw wrong('which is missing or is not an executable file');
  return { path: program, foundBy: 'setting' };
}

async function launchFor(
  machine: Machine,
  harness: Harness,
  file: string,
  folders: string[],
): Promise<Pick<FoundTool, 'executable' | 'leadingArguments'>> {
  if (machine.platform !== 'win32' || !isShim(file)) return { executable: file, leadingArguments: [] };
  const unusable = (cause: string): HarnessError =>
    notInstalled(
      harness,
      `${harnessTitles[harness]} cannot be started from ${file}: ${cause}, or name its .exe file`,
    );

  const target = await shimTarget(file);
  if (!target) throw unusable('that script does not lead to an installed program. Install the tool again');
  if (/\.exe$/i.test(target)) return { executable: target, leadingArguments: [] };
  const [name, title] = harness === 'omp' ? ['bun.exe', 'Bun'] : ['node.exe', 'Node.js'];
  // npm puts only a shim for Bun beside the tool's.
  const places = [
    path.dirname(file),
    path.join(path.dirname(file), 'node_modules', 'bun', 'bin'),
    ...folders,
  ];
  const runtime = await findInFolders(machine, name, [...places, ...(await installFolders(machine))]);
  if (!runtime) throw unusable(`it needs ${title}, which is not on PATH. Install ${title}`);
  return { executable: runtime, leadingArguments: [target] };
}

function notInstalled(harness: Harness, advice: string): HarnessError {
  return new HarnessError(
    'not-installed',
    `${advice} with \`band config set codingAgents.${harness}.command <path>\`.`,
  );
}

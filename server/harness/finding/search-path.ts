/** Reads and searches the PATH of a given environment, by the rules of a given platform. */
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../coding-agent.ts';

export interface Machine {
  environment: Environment;
  platform: NodeJS.Platform;
}

export function readVariable(machine: Machine, name: string): string | undefined {
  return machine.environment[spellingOf(machine, name)] || undefined;
}

export function homeFolder(machine: Machine): string | undefined {
  return (
    (machine.platform === 'win32' && readVariable(machine, 'USERPROFILE')) || readVariable(machine, 'HOME')
  );
}

/** Relative and empty entries are left out: they would run whatever the project folder holds. */
export function pathFolders(machine: Machine, value = readVariable(machine, 'PATH') ?? ''): string[] {
  return value
    .split(delimiter(machine))
    .map((entry) => (machine.platform === 'win32' ? entry.replaceAll('"', '') : entry))
    .filter((entry) => path.isAbsolute(entry));
}

export function withPathFolders(machine: Machine, folders: string[]): Environment {
  return {
    ...machine.environment,
    [spellingOf(machine, 'PATH')]: [...new Set(folders)].join(delimiter(machine)),
  };
}

export async function findInFolders(
  machine: Machine,
  name: string,
  folders: string[],
): Promise<string | undefined> {
  for (const folder of folders) {
    const program = await programAt(machine, path.join(folder, name));
    if (program) return program;
  }
  return undefined;
}

/** On Windows the file may have an extension that `file` leaves out. */
export async function programAt(machine: Machine, file: string): Promise<string | undefined> {
  if (machine.platform !== 'win32') return (await isFile(file, constants.X_OK)) ? file : undefined;
  // npm also writes a shell script with no extension, which Windows cannot start.
  const candidates = /\.(exe|cmd|bat)$/i.test(file) ? [file] : [`${file}.exe`, `${file}.cmd`, `${file}.bat`];
  for (const candidate of candidates) if (await isFile(candidate)) return candidate;
  return undefined;
}

export async function isFile(file: string, mode = constants.F_OK): Promise<boolean> {
  try {
    await access(file, mode);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

function delimiter({ platform }: Machine): string {
  return platform === 'win32' ? ';' : ':';
}

/** Windows ignores the case of a variable's name, and usually spells it `Path`. */
function spellingOf({ environment, platform }: Machine, name: string): string {
  if (platform !== 'win32') return name;
  return Object.keys(environment).find((key) => key.toUpperCase() === name) ?? name;
}

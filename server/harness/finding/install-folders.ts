/** The folders where installers and Node version managers usually put a coding tool. */
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { homeFolder, readVariable, type Machine } from './search-path.ts';

export async function installFolders(machine: Machine): Promise<string[]> {
  const folders = machine.platform === 'win32' ? await windowsFolders(machine) : await unixFolders(machine);
  return folders.filter((folder): folder is string => folder !== undefined && path.isAbsolute(folder));
}

async function unixFolders(machine: Machine): Promise<(string | undefined)[]> {
  const home = homeFolder(machine);
  const data = readVariable(machine, 'XDG_DATA_HOME') ?? under(home, '.local/share');
  const nvm = readVariable(machine, 'NVM_DIR') ?? under(home, '.nvm');
  const fnmRoots = [
    readVariable(machine, 'FNM_DIR'),
    under(data, 'fnm'),
    under(home, 'Library/Application Support/fnm'),
    under(home, '.fnm'),
  ];
  const fnm = await Promise.all(
    fnmRoots.map((root) => newestFirst(under(root, 'node-versions'), 'installation/bin')),
  );
  const homebrew = readVariable(machine, 'HOMEBREW_PREFIX');
  const prefixes = homebrew ? [homebrew] : ['/opt/homebrew', '/usr/local', '/home/linuxbrew/.linuxbrew'];
  return [
    ...(await newestFirst(under(nvm, 'versions/node'), 'bin')),
    ...fnm.flat(),
    under(readVariable(machine, 'VOLTA_HOME') ?? under(home, '.volta'), 'bin'),
    under(home, '.local/bin'),
    under(home, '.claude/local'),
    under(home, '.npm-global/bin'),
    under(home, '.bun/bin'),
    under(home, '.opencode/bin'),
    ...prefixes.map((prefix) => under(prefix, 'bin')),
  ];
}

async function windowsFolders(machine: Machine): Promise<(string | undefined)[]> {
  const home = homeFolder(machine);
  const roaming = readVariable(machine, 'APPDATA') ?? under(home, 'AppData/Roaming');
  const local = readVariable(machine, 'LOCALAPPDATA') ?? under(home, 'AppData/Local');
  const fnm = readVariable(machine, 'FNM_DIR') ?? under(roaming, 'fnm');
  return [
    readVariable(machine, 'NVM_SYMLINK'),
    ...(await newestFirst(under(fnm, 'node-versions'), 'installation')),
    under(local, 'Volta/bin'),
    under(home, '.local/bin'),
    under(roaming, 'npm'),
    under(home, '.bun/bin'),
    under(home, '.opencode/bin'),
    under(local, 'Microsoft/WinGet/Links'),
    under(readVariable(machine, 'PROGRAMFILES'), 'nodejs'),
  ];
}

function under(root: string | undefined, relative: string): string | undefined {
  return root && path.join(root, relative);
}

async function newestFirst(versionsFolder: string | undefined, relative: string): Promise<string[]> {
  if (!versionsFolder) return [];
  const versions = await readdir(versionsFolder).catch(() => []);
  return versions
    .sort((left, right) => right.localeCompare(left, 'en', { numeric: true }))
    .map((version) => path.join(versionsFolder, version, relative));
}

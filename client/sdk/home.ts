/** Where Band keeps everything for one user. */
import { chmod, mkdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';

export type Environment = Record<string, string | undefined>;

/** `BAND_HOME`, or `band-team` in the platform's data folder. Always absolute. */
export function bandHome(environment: Environment = process.env, platform = process.platform): string {
  if (environment.BAND_HOME) return resolve(environment.BAND_HOME);
  return join(dataFolder(environment, platform), 'band-team');
}

/** It holds keys and the server's socket, so only its owner may enter. */
export async function createHome(home: string): Promise<void> {
  await mkdir(home, { recursive: true, mode: 0o700 });
  const { mode, uid } = await stat(home);
  // The sticky bit marks a folder that everyone shares, such as /tmp. Closing it would lock others out.
  const isOwn = uid === process.getuid?.() && (mode & 0o1000) === 0;
  if (isOwn && (mode & 0o077) !== 0) await chmod(home, 0o700);
}

function dataFolder(environment: Environment, platform: NodeJS.Platform): string {
  if (platform === 'win32') {
    return environment.LOCALAPPDATA || join(environment.USERPROFILE || homedir(), 'AppData', 'Local');
  }
  const home = environment.HOME || homedir();
  if (platform === 'darwin') return join(home, 'Library', 'Application Support');
  const { XDG_DATA_HOME = '' } = environment;
  return isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(home, '.local', 'share');
}

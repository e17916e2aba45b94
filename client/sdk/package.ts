/** The installed package that a client belongs to, and that a server is started from. */
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Build } from '../../server/protocol/index.ts';
import { ConnectionError } from './errors.ts';

/** The nearest folder with a package.json, whether this code runs from a bundle or from its source. */
export function findPackageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return folder;
}

export function readBuild(packageRoot: string): Build {
  const path = join(packageRoot, 'dist', 'build.json');
  try {
    return Build.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (cause) {
    const message = `Band cannot read ${path}. Install Band again or, in a checkout, run "npm run build".`;
    throw new ConnectionError('start-failed', message, { cause });
  }
}

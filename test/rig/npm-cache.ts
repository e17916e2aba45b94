/** A cache from which npm can install Band, and all that Band is built from, with no network. */
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPackageRoot } from '../../client/sdk/package.ts';
import { testCache } from './tools.ts';

const cache = join(testCache, 'npm');
const read = (name: string) => fs.readFileSync(join(findPackageRoot(), name), 'utf8');

/** Written once the cache serves this lock file. It names the registry, by whose address npm looks things up. */
function receipt(): string {
  const hash = createHash('sha256').update(process.version).update(read('package-lock.json'));
  return join(cache, `filled-${hash.digest('hex').slice(0, 16)}`);
}

/** Needs the registry, once for each lock file. */
export function fillNpmCache(): void {
  if (fs.existsSync(receipt())) return;
  console.error(`Fetching Band's dependencies for the installation tests into ${cache}`);
  const cwd = fs.mkdtempSync(join(tmpdir(), 'band-npm-'));
  const env = { ...process.env, npm_config_cache: cache };
  const npm = (words: string) =>
    execSync(`npm ${words} --prefix . --ignore-scripts --no-audit --no-fund --loglevel=error`, {
      cwd,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'inherit'],
    });
  try {
    // A package's users get the newest versions in range, and a build from git gets the locked ones.
    const { dependencies, optionalDependencies } = JSON.parse(read('package.json'));
    fs.writeFileSync(join(cwd, 'package.json'), JSON.stringify({ dependencies, optionalDependencies }));
    npm('install --include=optional');
    for (const name of ['package.json', 'package-lock.json']) fs.writeFileSync(join(cwd, name), read(name));
    npm('ci --include=dev --include=optional');
    fs.writeFileSync(receipt(), npm('config get registry').trim());
  } finally {
    fs.rmSync(cwd, { recursive: true, force: true });
  }
}

/** The variables that keep npm offline, on a copy of the cache in `folder`, since npm adds to what it is given. */
export function offlineNpm(folder: string): Record<string, string> {
  if (!fs.existsSync(receipt())) {
    throw new Error(
      `${cache} lacks Band's dependencies. Run tests with "npm run mocha", which fetches them.`,
    );
  }
  fs.cpSync(cache, folder, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  return {
    npm_config_cache: folder,
    npm_config_registry: fs.readFileSync(receipt(), 'utf8'),
    npm_config_offline: 'true',
    npm_config_audit: 'false',
  };
}

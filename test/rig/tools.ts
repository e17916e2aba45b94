/** Installs the pinned coding tools that tests run, in a cache apart from the product's dependencies. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Harness } from '../../server/protocol/vocabulary.ts';

export const pinnedTools: Record<Harness, { npmPackage: string; version: string; command: string }> = {
  'claude-code': { npmPackage: '@anthropic-ai/claude-code', version: '2.1.358', command: 'claude' },
  codex: { npmPackage: '@openai/codex', version: '0.177.3', command: 'codex' },
};

export const allTools = Object.keys(pinnedTools) as Harness[];

export const testCache = resolve(process.env.BAND_TEST_CACHE || join(homedir(), '.cache', 'band-test'));

export function installTools(): void {
  for (const tool of allTools) if (!existsSync(installFolder(tool))) install(tool);
}

/** The folder that holds this tool's command and no other tool's. */
export function toolBinFolder(tool: Harness): string {
  if (!existsSync(installFolder(tool))) {
    throw new Error(`${tool} is not in ${testCache}. Run tests with "npm run mocha", which installs it.`);
  }
  return join(installFolder(tool), 'node_modules', '.bin');
}

export function toolPath(tool: Harness): string {
  return join(toolBinFolder(tool), pinnedTools[tool].command + (process.platform === 'win32' ? '.cmd' : ''));
}

function installFolder(tool: Harness): string {
  return join(testCache, `${tool}-${pinnedTools[tool].version}`);
}

/** Installs beside the final folder and renames, so that nobody ever sees half an installation. */
function install(tool: Harness): void {
  const { npmPackage, version } = pinnedTools[tool];
  console.error(`Installing ${npmPackage} ${version} for tests in ${testCache}`);
  mkdirSync(testCache, { recursive: true });
  const staging = mkdtempSync(join(testCache, '.installing-'));
  try {
    writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies: { [npmPackage]: version } }));
    const npm = spawnSync(
      'npm install --prefix . --include=optional --ignore-scripts=false --no-audit --no-fund --loglevel=error',
      { cwd: staging, shell: true, stdio: ['ignore', 'ignore', 'inherit'] },
    );
    if (npm.status !== 0) throw new Error(`npm could not install ${npmPackage} ${version}; see above.`);
    renameSync(staging, installFolder(tool));
  } catch (error) {
    const anotherRunFinishedFirst = existsSync(installFolder(tool));
    if (!anotherRunFinishedFirst) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

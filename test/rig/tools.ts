/** Installs the pinned coding tools that tests run, in a cache apart from the product's dependencies. */
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Harness } from '../../server/protocol/vocabulary.ts';

interface PinnedTool {
  npmPackage: string;
  version: string;
  command: string;
  /** Installed in place of the package's optional dependencies, where those are large and mostly unused. */
  essentials?: Record<string, string>;
}

const ompVersion = '18.2.3';
const bunVersion = '1.5.0';
const bunBuild = `${process.platform.replace('win32', 'windows')}-${process.arch.replace('arm64', 'aarch64')}`;

const pinnedTools: Record<Harness, PinnedTool> = {
  'claude-code': { npmPackage: '@anthropic-ai/claude-code', version: '2.1.358', command: 'claude' },
  codex: { npmPackage: '@openai/codex', version: '0.177.3', command: 'codex' },
  copilot: { npmPackage: '@github/copilot', version: '1.0.102', command: 'copilot' },
  omp: {
    npmPackage: '@oh-my-pi/pi-coding-agent',
    version: ompVersion,
    command: 'omp',
    essentials: {
      [`@oh-my-pi/pi-natives-${process.platform}-${process.arch}`]: ompVersion,
      bun: bunVersion,
      [`@oven/bun-${bunBuild}`]: bunVersion,
    },
  },
  opencode: { npmPackage: 'opencode-ai', version: '1.19.5', command: 'opencode' },
};

export const allTools = Object.keys(pinnedTools) as Harness[];

/** What a sandbox has unless a test names others, which take seconds to start. */
export const defaultTools: Harness[] = ['claude-code', 'codex'];

export const testCache = resolve(process.env.BAND_TEST_CACHE || join(homedir(), '.cache', 'band-test'));

export function installTools(tools = allTools): void {
  for (const tool of tools) installPackage(tool, pinnedTools[tool]);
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

export function installFolder(tool: Harness): string {
  return folderOf(tool, pinnedTools[tool]);
}

function folderOf(name: string, { version }: PinnedTool): string {
  return join(testCache, `${name}-${version}`);
}

/** Installs beside the final folder and renames, so that nobody ever sees half an installation. */
export function installPackage(name: string, pinned: PinnedTool): string {
  const folder = folderOf(name, pinned);
  if (existsSync(folder)) return folder;
  const { npmPackage, version, essentials } = pinned;
  console.error(`Installing ${npmPackage} ${version} for tests in ${testCache}`);
  mkdirSync(testCache, { recursive: true });
  const staging = mkdtempSync(join(testCache, '.installing-'));
  try {
    const dependencies = { [npmPackage]: version, ...essentials };
    writeFileSync(join(staging, 'package.json'), JSON.stringify({ dependencies }));
    const optional = essentials ? '--omit=optional' : '--include=optional';
    const npm = spawnSync(
      `npm install --prefix . ${optional} --ignore-scripts=false --no-audit --no-fund --loglevel=error`,
      { cwd: staging, shell: true, stdio: ['ignore', 'ignore', 'inherit'] },
    );
    if (npm.status !== 0) throw new Error(`npm could not install ${npmPackage} ${version}; see above.`);
    renameSync(staging, folder);
  } catch (error) {
    const anotherRunFinishedFirst = existsSync(folder);
    if (!anotherRunFinishedFirst) throw error;
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
  return folder;
}

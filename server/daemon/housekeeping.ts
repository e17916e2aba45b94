/** Keeps `BAND_HOME` current, and from growing without end. */
import { copyFile, readdir, readFile, rm, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { writeLauncher } from '../harness/hooks/launcher.ts';
import { RunReports } from '../harness/hooks/reports.ts';
import { Build, isNewerBuild } from '../protocol/launch.ts';
import type { Home } from './home.ts';

const LOG_BYTES = 2 * 1024 * 1024;
/** An older client may have just made its copy, and be about to start it. */
const RUNTIME_KEPT_MS = 24 * 60 * 60 * 1000;

export async function tidyHome(home: Home, build: Build): Promise<void> {
  await Promise.allSettled([rotateLog(home.log), pruneRuntimes(home.runtimes, build), renewHooks(home.root)]);
}

/** Whether or not hooks are known to be installed: they outlive a home that was deleted and made again. */
async function renewHooks(root: string): Promise<void> {
  writeLauncher(root);
  new RunReports(root).prune();
}

/** The log stays open as this process's standard error, so it is copied and emptied, not renamed. */
async function rotateLog(path: string): Promise<void> {
  if ((await stat(path)).size <= LOG_BYTES) return;
  await copyFile(path, `${path}.1`);
  await truncate(path);
}

async function pruneRuntimes(runtimes: string, build: Build): Promise<void> {
  const prune = async (folder: string): Promise<void> => {
    const other = Build.parse(JSON.parse(await readFile(join(folder, 'build.json'), 'utf8')));
    const isOld = Date.now() - (await stat(folder)).mtimeMs > RUNTIME_KEPT_MS;
    if (isOld && isNewerBuild(build, other)) await rm(folder, { recursive: true, force: true });
  };
  await Promise.allSettled((await readdir(runtimes)).map((name) => prune(join(runtimes, name))));
}

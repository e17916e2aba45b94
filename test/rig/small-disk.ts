/** A `BAND_HOME` on a small disk of its own, which a test can fill. Only the commands run through it see that disk. */
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Band } from './band.ts';
import { RunningCommand } from './running-command.ts';

const MOUNT = 'mount -t tmpfs -o size=64m,mode=700 tmpfs "$0" && echo mounted && exec cat';

/** Undefined where no mount namespace can be made. Call it before the sandbox has a server. */
export async function mountSmallDisk(band: Band) {
  const way = [['--mount'], ['--mount', '--map-root-user']].find(
    (flags) => spawnSync('unshare', [...flags, 'sh', '-c', MOUNT, band.bandHome]).status === 0,
  );
  if (!way) return undefined;
  const holder = new RunningCommand(['unshare', ...way, 'sh', '-c', MOUNT, band.bandHome], {});
  await holder.waitForLine(/mounted/);
  const enter = ['nsenter', `--target=${holder.child.pid}`, '--mount'];
  if (way.length > 1) enter.push('--user', '--preserve-credentials');
  const pathOf = (file: string) => join(`/proc/${holder.child.pid}/root`, band.bandHome, file);

  const start = (words: string[]) => {
    const command = [process.execPath, join(band.packageRoot, 'dist', 'band.cjs'), ...words];
    const running = new RunningCommand([...enter, 'env', '-C', band.project.path, ...command], {
      env: band.environment,
    });
    running.end();
    return running;
  };
  return {
    /** Where this process finds a file of that `BAND_HOME`. */
    pathOf,
    start,
    run: (words: string[]) => start(words).finished,
    fill() {
      const block = Buffer.alloc(2 ** 20);
      try {
        for (;;) fs.appendFileSync(pathOf('filler'), block);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free: () => fs.rmSync(pathOf('filler'), { force: true }),
    async dispose() {
      await start(['server', 'stop']).finished;
      holder.end();
      await holder.finished;
    },
  };
}

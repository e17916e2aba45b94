/** Whether this process may read its terminal. A shell suspends a background job that tries, as in `band open &`. */
import { spawnSync } from 'node:child_process';

export function isInForeground(): boolean {
  if (process.platform === 'win32') return true;
  const { status, stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(process.pid)], {
    encoding: 'utf8',
  });
  return status !== 0 || stdout.includes('+');
}

/** The built server, started as a client would start it, but able to collect its garbage and report its memory. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { installRuntime } from '../../client/sdk/runtime.ts';
import type { Band } from '../rig/band.ts';

/** The second collection takes what the first one's finalizers let go of. */
const probe = `process.on('message', () => {
  gc();
  setTimeout(() => { gc(); process.send(process.memoryUsage()); }, 50);
});`;

/** Call it before anything connects. */
export async function startMeasuredServer(band: Band) {
  const main = join(await installRuntime(band.bandHome, band.packageRoot), 'server', 'main.cjs');
  const preload = `data:text/javascript,${encodeURIComponent(probe)}`;
  const flags = ['--expose-gc', '--heapsnapshot-signal=SIGUSR2', '--import', preload];
  const server = spawn(process.execPath, [...flags, main, band.bandHome], {
    cwd: band.bandHome,
    env: band.environment,
    stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
  });
  await once(server.stdout!, 'data');
  return {
    async measure(): Promise<NodeJS.MemoryUsage> {
      server.send('measure');
      return (await once(server, 'message'))[0];
    },
  };
}

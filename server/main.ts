/** The server process: `node main.cjs <BAND_HOME>`, started by the first client from a runtime copy. */
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { prepareHome } from './daemon/home.ts';
import { takeLock } from './daemon/lock.ts';
import { Build, type StartReport } from './protocol/launch.ts';
import { withDiskAdvice } from './protocol/refusal.ts';

function log(line: string): void {
  process.stderr.write(`${new Date().toISOString()} ${line}\n`);
}

/** The client that waits for this may be gone, which is no reason to stop. */
function report(startReport: StartReport): Promise<unknown> {
  process.stdout.on('error', () => undefined);
  return new Promise((resolve) => process.stdout.write(`${JSON.stringify(startReport)}\n`, resolve));
}

async function main(root: string | undefined): Promise<void> {
  if (!root)
    throw new Error('The server needs its home folder as an argument. Start it with "band server start".');
  const home = prepareHome(root);
  const unlock = takeLock(home.lock);
  if (!unlock) {
    await report({ outcome: 'already-running' });
    return;
  }

  const build = Build.parse(JSON.parse(readFileSync(new URL('../build.json', import.meta.url), 'utf8')));
  const packagedSkills = fileURLToPath(new URL('../skills', import.meta.url));
  const { startServer } = await import('./daemon/server.ts');
  const server = await startServer({ home, build, packagedSkills, log });
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void server.stop());
  log(`Band ${build.version} started on Node ${process.versions.node}, pid ${process.pid}.`);
  await report({ outcome: 'listening' });
  await server.stopped;
  log('Stopped.');
  unlock();
}

// A log that a full disk cannot take is no reason to stop.
process.stderr.on('error', () => undefined);
// A slip in one request or one session must not end everyone else's agents.
process.on('unhandledRejection', (error) =>
  log(`Unhandled: ${error instanceof Error ? error.stack : String(error)}`),
);

main(process.argv[2]).then(
  () => process.exit(0),
  async (error: unknown) => {
    log(error instanceof Error ? (error.stack ?? error.message) : String(error));
    await report({ outcome: 'failed', message: withDiskAdvice(error) });
    process.exit(1);
  },
);

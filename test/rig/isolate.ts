/**
 * Fetches what the tests need from npm, then runs a Node script where only loopback can be reached:
 * `node --import tsx test/rig/isolate.ts <script> [arguments]`. With `--open` among the arguments,
 * a browser outside can reach one port inside.
 */
import { spawn, spawnSync } from 'node:child_process';
import { startWithDoorway } from './doorway.ts';
import { fillNpmCache } from './npm-cache.ts';
import { defaultTools, installTools, testCache } from './tools.ts';

const script = process.argv.slice(2);
if (script.length === 0) {
  console.error('Usage: node --import tsx test/rig/isolate.ts <script> [arguments]');
  process.exit(2);
}

installTools(script[0]?.endsWith('demo.ts') ? defaultTools : undefined);
if (script[0]?.endsWith('mocha.js')) fillNpmCache();
const prefix = isolation();
const [executable, ...rest] = [...prefix, process.execPath, '--import', import.meta.resolve('tsx')];
const start = (doorway?: Record<string, string>) =>
  spawn(executable, [...rest, ...script], {
    stdio: doorway ? ['inherit', 'inherit', 'inherit', 'ipc'] : 'inherit',
    env: { ...process.env, BAND_TEST_CACHE: testCache, BAND_TEST_ISOLATION_TRIED: '1', ...doorway },
  });
const child = prefix.length > 0 && script.includes('--open') ? await startWithDoorway(start) : start();

const passedOn = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
for (const signal of passedOn) process.on(signal, () => child.kill(signal));
child.on('exit', (code, signal) => {
  for (const name of passedOn) process.removeAllListeners(name);
  process.exitCode = code ?? 1;
  if (signal) process.kill(process.pid, signal);
});

/** The words to put before a command. Each one replaces itself with the next, so signals reach the script. */
function isolation(): string[] {
  if (process.env.BAND_TEST_ISOLATION_TRIED) return [];
  const raiseLoopback = [
    'sh',
    '-c',
    '(PATH="$PATH:/usr/sbin:/sbin"; ip link set lo up || ifconfig lo up) && exec "$@"',
    'sh',
  ];
  // Without privileges, be root just long enough to raise loopback, then become the same user again.
  const sameUser = ['unshare', `--map-user=${process.getuid?.()}`, `--map-group=${process.getgid?.()}`];
  const ways = [
    ['unshare', '--net', ...raiseLoopback],
    ['unshare', '--net', '--map-root-user', ...raiseLoopback, ...sameUser],
  ];
  const way = ways.find((words) => spawnSync('unshare', [...words.slice(1), 'true']).status === 0);
  if (!way) {
    console.error(
      'No network namespace can be made here (it takes Linux, unshare and ip), so the network stays reachable. ' +
        'The coding tools still get only a temporary home, dummy keys and the scripted model.',
    );
  }
  return way ?? [];
}

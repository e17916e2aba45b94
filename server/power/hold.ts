/** Each system's way to hold off idle sleep. Every hold ends by itself when this process dies, however it dies. */
import { spawn } from 'node:child_process';
import { loadPowerAddon, type PowerAddon } from '../../native/power.ts';
import { errorMessage } from '../protocol/index.ts';

const REASON = 'Band agents are running.';

export interface Hold {
  /** What holds it, for people. */
  means: string;
  /** Resolves once the hold is over: to the cause and the fix if it failed, else to undefined. */
  ended: Promise<string | undefined>;
  release(): void;
}

export function takeHold(): Hold {
  if (process.platform === 'darwin') return holdOnMac(loadPowerAddon, '/usr/bin/caffeinate');
  if (process.platform === 'linux') return holdThroughLogind();
  const problem = 'Band can do that only on macOS and Linux. Change the power plan of the system instead.';
  return { means: 'nothing', ended: Promise.resolve(problem), release: () => undefined };
}

export function holdOnMac(loadAddon: () => PowerAddon, caffeinate: string): Hold {
  try {
    return holdAssertion(loadAddon());
  } catch (error) {
    const why = errorMessage(error);
    const child = spawn(caffeinate, ['-i', '-w', String(process.pid)], { stdio: 'ignore' });
    const ended = new Promise<string | undefined>((resolve) => {
      child.on('error', ({ message }) => resolve(`${message}. ${why}`));
      child.on('close', () => resolve(child.killed ? undefined : `${caffeinate} ended early. ${why}`));
    });
    return { means: `${caffeinate}. ${why}`, ended, release: () => void child.kill() };
  }
}

function holdAssertion(addon: PowerAddon): Hold {
  addon.take(REASON);
  let end = (_problem: undefined): void => undefined;
  return {
    means: 'an IOKit assertion.',
    ended: new Promise((resolve) => (end = resolve)),
    release() {
      addon.release();
      end(undefined);
    },
  };
}

/** The lock lasts as long as `cat`, which ends when its input does. Only `idle` needs no privilege. */
function holdThroughLogind(): Hold {
  const words = ['--what=idle', '--mode=block', '--who=Band', `--why=${REASON}`, 'cat'];
  const child = spawn('systemd-inhibit', words, { stdio: ['pipe', 'ignore', 'pipe'] });
  let said = '';
  let isReleased = false;
  child.stderr.setEncoding('utf8').on('data', (text: string) => (said += text));
  const ended = new Promise<string | undefined>((resolve) => {
    child.on('error', ({ message }) =>
      resolve(`systemd-inhibit did not start (${message}). Install systemd.`),
    );
    child.on('close', (code) => {
      const cause = said.trim().replace(/\n.*/s, '') || 'no reason given';
      const fix = 'It needs a running logind, which containers and WSL often lack.';
      resolve(isReleased && code === 0 ? undefined : `systemd-inhibit ended (${cause}). ${fix}`);
    });
  });
  return {
    means: 'a logind inhibitor.',
    ended,
    release() {
      isReleased = true;
      child.stdin.destroy();
    },
  };
}

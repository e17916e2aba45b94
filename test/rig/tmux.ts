/** A full-screen program in a sandbox, under a tmux of its own. A test types keys and reads the screen. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Band } from './band.ts';
import { pathWithBand } from './neovim.ts';
import { requireProgram } from './prerequisite.ts';

/** Shorter than a test's own limit, so that a failure shows the screen. */
const WAIT_MS = Number(process.env.BAND_TEST_WAIT_MS ?? 90_000);

/** Call it inside `describe`. Each program that the returned function starts is ended after its test. */
export function useTmux() {
  const endings: (() => Promise<unknown>)[] = [];
  let program = '';
  before(function () {
    program = requireProgram(this, { names: ['tmux'], install: 'Install tmux.' });
  });
  afterEach(() => Promise.all(endings.splice(0).map((end) => end())));

  return async (band: Band, words: string[]) => {
    const options = { cwd: band.project.path, env: { ...band.environment, PATH: pathWithBand(band) } };
    const own = ['-u', '-f', '/dev/null', '-S', join(band.root, 'tmux')];
    const tmux = async (...more: string[]) =>
      (await promisify(execFile)(program, [...own, ...more], options)).stdout;
    // In control mode, tmux prints a line whenever the program draws.
    const control = spawn(program, [...own, '-C', 'new-session', '-x', '150', '-y', '40', ...words], options);
    const ended = once(control, 'exit');
    endings.push(() => {
      control.stdin.on('error', () => {}).end('kill-server\n');
      return ended;
    });
    await once(control.stdout, 'data');
    return {
      /** Keys by their names in tmux, such as `Enter` and `M-x`. */
      press: (...keys: string[]) => tmux('send-keys', ...keys),
      type: (text: string) => tmux('send-keys', '-l', text),
      /** The screen, once it shows this. */
      async sees(wanted: RegExp): Promise<string> {
        const signal = AbortSignal.timeout(WAIT_MS);
        for (;;) {
          const drawn = once(control.stdout, 'data', { signal }).catch(() => {});
          const screen = await tmux('capture-pane', '-p');
          if (wanted.test(screen)) return screen;
          if (signal.aborted) throw new Error(`The screen never showed ${wanted}:\n${screen}`);
          await drawn;
        }
      },
    };
  };
}

/** Hears the ways in which a run is told to end: Ctrl+C, a closed terminal, `kill`, or a reader that has left. */
import { exitCodeAfter } from '../exit-codes.ts';

/** Under `npm start` one Ctrl+C arrives twice, from the terminal and from npm. */
const SAME_PRESS_MS = 1000;

export class Interrupts {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly heard = new Promise<undefined>((resolve) =>
    this.signal.addEventListener('abort', () => resolve(undefined)),
  );
  exitCode: number | undefined;
  #heardAt = 0;
  #hasWork = false;

  constructor() {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
      process.on(signal, () => this.#hear(signal));
    process.stdout.on('error', () => this.#hear('SIGPIPE'));
  }

  /** Until this is called there is nothing to stop, and an interrupt ends the process at once. */
  expectCleanStop(): void {
    this.#hasWork = true;
  }

  #hear(signal: NodeJS.Signals): void {
    const isInsistent =
      signal === 'SIGINT' && this.signal.aborted && Date.now() - this.#heardAt > SAME_PRESS_MS;
    if (!this.#hasWork || isInsistent) {
      // The server stops a terminal's sessions when its connection drops.
      if (process.stdout.isTTY) process.stdout.write('\n');
      process.exit(exitCodeAfter(signal));
    }
    if (this.signal.aborted) return;
    this.exitCode = exitCodeAfter(signal);
    this.#heardAt = Date.now();
    this.#controller.abort();
  }
}

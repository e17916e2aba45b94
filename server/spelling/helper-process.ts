/** One run of the spelling helper, seen from outside: questions go one at a time, each with a time limit. */
import { spawn, type ChildProcess } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import type { Greeting, Question } from './messages.ts';

export interface HelperOptions {
  entry: string;
  startMs: number;
  answerMs: number;
}

export const helperDefaults: HelperOptions = {
  entry: fileURLToPath(new URL('spelling-helper.js', import.meta.url)),
  startMs: 15_000,
  answerMs: 5000,
};

/** `detail` is always Band's own wording, so it never holds a word of a draft. */
export interface Ending {
  cause: 'stopped' | 'crashed' | 'timed-out';
  detail: string;
}

export class HelperProcess {
  /** Undefined if the helper ended first. */
  readonly greeting: Promise<Greeting | undefined>;
  /** Resolves once the process is gone. */
  readonly gone: Promise<void>;
  ending: Ending | undefined;
  private readonly child: ChildProcess;
  private receive: ((message: unknown) => void) | undefined;
  private last: Promise<unknown>;

  /** Throws if the system refuses a process at once. */
  constructor(
    private readonly options: HelperOptions,
    private readonly onEnd: (ending: Ending) => void = () => undefined,
  ) {
    this.child = spawn(process.execPath, [options.entry], {
      // What a checker prints may quote a word, so it goes nowhere.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      windowsHide: true,
      env: {
        ...process.env,
        NODE_OPTIONS: undefined,
        ELECTRON_RUN_AS_NODE: process.versions.electron ? '1' : undefined,
      },
    });
    this.gone = new Promise((resolve) => {
      this.child.on('error', ({ code }: NodeJS.ErrnoException) => {
        this.end({ cause: 'crashed', detail: `could not be reached (${code})` });
        resolve();
      });
      // Not `exit`, which can overtake the helper's last message.
      this.child.on('close', (code, signal) => {
        this.end({ cause: 'crashed', detail: `ended with ${signal ?? `exit code ${code}`}` });
        resolve();
      });
    });
    this.child.on('message', (message) => this.receive?.(message));
    this.last = this.greeting = this.nextMessage<Greeting>(options.startMs);
  }

  /** Undefined if the helper ended first. */
  ask(question: Question): Promise<string[] | undefined> {
    const answer = this.last.then(() => {
      if (this.ending) return undefined;
      this.child.send(question);
      return this.nextMessage<string[]>(this.options.answerMs);
    });
    this.last = answer.then(() => undefined);
    return answer;
  }

  stop(): void {
    this.end({ cause: 'stopped', detail: 'was stopped' });
  }

  private nextMessage<Message>(limitMs: number): Promise<Message | undefined> {
    return new Promise((resolve) => {
      const detail = `did not answer in ${limitMs / 1000} seconds`;
      const timer = setTimeout(() => this.end({ cause: 'timed-out', detail }), limitMs);
      this.receive = (message) => {
        clearTimeout(timer);
        this.receive = undefined;
        resolve(message as Message | undefined);
      };
    });
  }

  private end(ending: Ending): void {
    if (this.ending) return;
    this.ending = ending;
    // It has nothing to save, and may be hanging.
    this.child.kill('SIGKILL');
    this.onEnd(ending);
    this.receive?.(undefined);
  }
}

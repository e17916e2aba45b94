/** A process under test: what it has printed, ways to wait for more, and its end. */
import {
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';

/** Shorter than a test's own limit, so that a failure shows what was printed. */
const WAIT_MS = 90_000;

export type JsonLine = { type: string } & Record<string, any>;

export interface CommandResult {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
  /** Standard output as JSON lines. Reading it throws if a line is not JSON. */
  readonly events: JsonLine[];
}

export class RunningCommand {
  stdout = '';
  stderr = '';
  readonly finished: Promise<CommandResult>;
  readonly child: ChildProcessWithoutNullStreams;
  readonly #changes = new EventEmitter();
  #ended = false;
  #readUpTo = 0;

  constructor([program = '', ...words]: string[], options: SpawnOptionsWithoutStdio) {
    this.child = spawn(program, words, options);
    // A command may end without reading its input.
    this.child.stdin.on('error', () => {});
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text: string) => {
        this[stream] += text;
        this.#changes.emit('change');
      });
    }
    this.finished = once(this.child, 'close').then(([code, signal]) => {
      this.#ended = true;
      this.#changes.emit('change');
      const { stdout, stderr } = this;
      return {
        code,
        signal,
        stdout,
        stderr,
        get events() {
          return parseLines(stdout);
        },
      };
    });
  }

  /** The JSON lines so far. */
  get events(): JsonLine[] {
    return parseLines(this.stdout);
  }

  write(input: string): void {
    this.child.stdin.write(input);
  }

  end(input: string | Buffer = ''): void {
    this.child.stdin.end(input);
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  /** The first JSON line, past or future, that has this type or passes this check. */
  waitForEvent(wanted: string | ((event: JsonLine) => boolean)): Promise<JsonLine> {
    const isWanted = typeof wanted === 'string' ? ({ type }: JsonLine) => type === wanted : wanted;
    return this.#waitFor(String(wanted), () => this.events.find(isWanted));
  }

  /** The first whole line of standard output, past or future, that matches. */
  waitForLine(pattern: RegExp): Promise<string> {
    return this.#waitFor(String(pattern), () => wholeLines(this.stdout).find((line) => pattern.test(line)));
  }

  /** For a terminal: the next match after the previous one, escape sequences aside, whole line or not. */
  async waitForText(pattern: RegExp): Promise<RegExpExecArray> {
    const unread = () => stripVTControlCharacters(this.stdout).slice(this.#readUpTo);
    const match = await this.#waitFor(String(pattern), () => pattern.exec(unread()) ?? undefined);
    this.#readUpTo += match.index + match[0].length;
    return match;
  }

  async #waitFor<Found>(description: string, find: () => Found | undefined): Promise<Found> {
    const signal = AbortSignal.timeout(WAIT_MS);
    for (;;) {
      const found = find();
      if (found !== undefined) return found;
      if (this.#ended || signal.aborted) {
        const printed = stripVTControlCharacters(`${this.stdout}\n${this.stderr}`);
        throw new Error(
          `The command ${this.#ended ? 'ended' : 'timed out'} before ${description}:\n${printed}`,
        );
      }
      await once(this.#changes, 'change', { signal }).catch(() => {});
    }
  }
}

function wholeLines(text: string): string[] {
  return text.split(/\r?\n/).slice(0, -1);
}

function parseLines(text: string): JsonLine[] {
  return wholeLines(text).map((line) => JSON.parse(line));
}

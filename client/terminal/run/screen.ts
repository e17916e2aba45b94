/** Shares the terminal between lines that scroll, a status line below them, and one prompt at a time. */
import { createInterface, type Interface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { oneLine } from '../../../server/protocol/index.ts';
import { writeLines } from '../output.ts';
import { canMoveCursor, dim } from '../show/style.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;
const CLEAR_LINE = '\r\x1b[K';
/** Stands for a line break in pasted text, which would otherwise send the first line alone. */
const PASTED_BREAK = '↵';

export class Screen {
  #status: (() => string) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #frame = 0;
  #isStatusDrawn = false;
  #lastLine = '';
  /** Lines that wait for the end of a dialogue, so that nothing comes between a request and its answer. */
  #held: string[] | undefined;
  #prompt: { keys: PassThrough; editor: Interface } | undefined;
  #dialogues: Promise<unknown> = Promise.resolve();
  #hasKeyboard = false;

  /** Reads every key from now on. Those typed while no prompt shows are dropped, so they answer nothing. */
  takeKeyboard(): void {
    this.#hasKeyboard = true;
    process.stdin.setRawMode(true).setEncoding('utf8');
    process.stdin.on('data', (keys: string) => this.#onKeys(keys));
    for (const event of ['end', 'error']) process.stdin.on(event, () => process.emit('SIGHUP', 'SIGHUP'));
  }

  print(lines: string[]): void {
    if (this.#held) this.#held = this.#held.concat(lines);
    else this.#write(lines);
  }

  setStatus(status: (() => string) | undefined): void {
    if (!canMoveCursor) return;
    clearInterval(this.#timer);
    this.#status = status;
    this.#timer = status && setInterval(() => this.#drawStatus(this.#frame++), FRAME_MS).unref();
    this.#drawStatus(this.#frame);
  }

  /** Runs `talk` when earlier dialogues are over, with the screen to itself. */
  dialogue<Result>(
    talk: (dialogue: Dialogue) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result | undefined> {
    const result = this.#dialogues.then(async () => {
      if (signal.aborted) return undefined;
      this.#held = [];
      this.#clearStatus();
      try {
        return await talk({
          say: (lines) => this.#write(lines),
          ask: (prompt) => this.#readLine(prompt, signal),
        });
      } catch (error) {
        if (signal.aborted) return undefined;
        throw error;
      } finally {
        const held = this.#held;
        this.#held = undefined;
        this.#write(held);
      }
    });
    this.#dialogues = result.catch(() => {});
    return result;
  }

  /** Abort the dialogues first. */
  async close(): Promise<void> {
    await this.#dialogues;
    this.setStatus(undefined);
    if (!this.#hasKeyboard) return;
    this.#hasKeyboard = false;
    process.stdin.setRawMode(false).destroy();
  }

  #write(lines: string[]): void {
    this.#clearStatus();
    // Blocks ask for a blank line on each side, and neighbours share one.
    writeLines(lines.filter((line, index) => line !== '' || (lines[index - 1] ?? this.#lastLine) !== ''));
    this.#lastLine = lines.at(-1) ?? this.#lastLine;
    this.#drawStatus(this.#frame);
  }

  #drawStatus(frame: number): void {
    if (!this.#status || this.#held) return this.#clearStatus();
    const line = oneLine(
      `${SPINNER[frame % SPINNER.length]} ${this.#status()}`,
      (process.stdout.columns || 80) - 1,
    );
    // Wrapping is off meanwhile, since wide characters could still spill onto a line that is never cleared.
    process.stdout.write(`${CLEAR_LINE}\x1b[?7l${dim(line)}\x1b[?7h`);
    this.#isStatusDrawn = true;
  }

  #clearStatus(): void {
    if (this.#isStatusDrawn) process.stdout.write(CLEAR_LINE);
    this.#isStatusDrawn = false;
  }

  #readLine(prompt: string, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const keys = new PassThrough();
    const editor = createInterface({ input: keys, output: process.stdout, terminal: true, prompt });
    this.#prompt = { keys, editor };
    this.#lastLine = prompt;
    return new Promise((resolve, reject) => {
      let typed: string | undefined;
      const withdraw = (): void => editor.close();
      signal.addEventListener('abort', withdraw);
      editor.once('line', (line) => {
        typed = line;
        editor.close();
      });
      editor.once('close', () => {
        this.#prompt = undefined;
        signal.removeEventListener('abort', withdraw);
        // What was typed stays in sight, to be copied.
        if (typed === undefined)
          process.stdout.write(editor.line === '' && canMoveCursor ? CLEAR_LINE : '\n');
        if (signal.aborted) reject(signal.reason);
        else resolve((typed ?? '').replaceAll(PASTED_BREAK, '\n').trim());
      });
      editor.prompt();
    });
  }

  /** In raw mode the terminal sends Ctrl+C and Ctrl+Z as keys. */
  #onKeys(keys: string): void {
    if (keys.includes('\x03')) process.emit('SIGINT', 'SIGINT');
    else if (keys.includes('\x1a')) this.#suspend();
    else this.#prompt?.keys.write(keys.replace(/\r\n?/g, '\n').replace(/\n(?!$)/g, PASTED_BREAK));
  }

  #suspend(): void {
    if (process.platform === 'win32') return;
    this.#clearStatus();
    process.stdin.setRawMode(false);
    // The whole job, as the terminal would do it: `npm start` has a parent that must stop too.
    process.kill(0, 'SIGTSTP');
    process.stdin.setRawMode(true);
    this.#prompt?.editor.prompt(true);
  }
}

export interface Dialogue {
  say(lines: string[]): void;
  /** One line, trimmed. Ctrl+D gives an empty one. */
  ask(prompt: string): Promise<string>;
}

/** Real Neovim in a sandbox, with `band` on its PATH. A test is its terminal: it types keys and reads the screen. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { decodeMultiStream, encode } from '@msgpack/msgpack';
import type { Band, CommandOptions } from './band.ts';
import { NeovimScreen, type RedrawEvent } from './neovim-screen.ts';
import { requireProgram } from './prerequisite.ts';

/** Shorter than a test's own limit, so that a failure shows the screen. */
const WAIT_MS = Number(process.env.BAND_TEST_WAIT_MS ?? 90_000);

/** Neovim tries the condition whenever it has dealt with a key or an event. */
const WATCH = `
  local name, expression = ...
  local condition, channel = assert(loadstring('return ' .. expression)), vim.g.test_channel
  local function check()
    local value = condition()
    if value then vim.rpcnotify(channel, name, value) end
    return value and true
  end
  if not check() then vim.api.nvim_create_autocmd('SafeState', { callback = check }) end`;

export interface NeovimOptions extends Pick<CommandOptions, 'cwd' | 'environment'> {
  /** The text of init.lua. */
  init?: string;
  /** More arguments, such as a file to open. */
  words?: string[];
  columns?: number;
  rows?: number;
}

type RpcMessage = [1, number, [number, string] | null, unknown] | [2, string, unknown[]];

/** Call it inside `describe`. Each Neovim that the returned function starts is ended after its test. */
export function useNeovim(): (band: Band, options?: NeovimOptions) => Promise<Neovim> {
  const started: Neovim[] = [];
  let program = '';
  before(function () {
    const cache = process.env.BAND_TEST_CACHE ?? join(homedir(), '.cache', 'band-test');
    program = requireProgram(this, {
      names: [process.env.BAND_TEST_NEOVIM ?? join(cache, 'neovim', 'bin', 'nvim'), 'nvim'],
      install: 'Install Neovim 0.11 or later.',
    });
  });
  afterEach(() => Promise.all(started.splice(0).map((neovim) => neovim.dispose())));
  return async (band, options = {}) => {
    const neovim = new Neovim(program, band, options);
    started.push(neovim);
    await neovim.attach(options.columns ?? 120, options.rows ?? 40);
    return neovim;
  };
}

/** Puts a `band` command for the sandbox's copy of the product in a folder, and returns a PATH that has it. */
export function pathWithBand(band: Band): string {
  const folder = join(band.root, 'editor-bin');
  const quoted = [process.execPath, join(band.packageRoot, 'dist', 'band.cjs')].map(
    (word) => `'${word.replaceAll("'", "'\\''")}'`,
  );
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'band'), `#!/bin/sh\nexec ${quoted.join(' ')} "$@"\n`, { mode: 0o755 });
  return folder + delimiter + band.environment.PATH;
}

export class Neovim {
  /** Settles with the exit code. */
  readonly finished: Promise<number | null>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #screen = new NeovimScreen();
  readonly #changes = new EventEmitter().setMaxListeners(0);
  /** Answers by their request's number, and notifications by their name. */
  readonly #received = new Map<number | string, { error?: string; value: unknown }>();
  #lastId = 0;
  #stderr = '';
  #hasEnded = false;

  constructor(program: string, band: Band, { init = '', words = [], cwd, environment }: NeovimOptions) {
    const configuration = join(band.home, '.config', 'nvim');
    mkdirSync(configuration, { recursive: true });
    writeFileSync(join(configuration, 'init.lua'), init);
    this.#child = spawn(program, ['--embed', '-n', '-i', 'NONE', ...words], {
      cwd: cwd ?? band.project.path,
      env: { ...band.environment, PATH: pathWithBand(band), ...environment },
    });
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => (this.#stderr += text));
    this.finished = Promise.all([once(this.#child, 'exit'), this.#read()]).then(([[code]]) => {
      this.#hasEnded = true;
      this.#changes.emit('change');
      return code;
    });
  }

  /** As last drawn, a line for each row. */
  get screen(): string {
    return this.#screen.text;
  }

  /** Neovim reads its configuration once it has a screen. */
  async attach(columns: number, rows: number): Promise<void> {
    const [channel] = await this.request<[number]>('nvim_get_api_info');
    await this.request('nvim_set_var', 'test_channel', channel);
    await this.request('nvim_ui_attach', columns, rows, { ext_linegrid: true });
    await this.until('vim.v.vim_did_enter == 1');
  }

  /** In the notation of mappings, as in `:Band<CR>`. Returns once the keys are queued. */
  async type(keys: string): Promise<void> {
    await this.request('nvim_input', keys);
  }

  /** Runs a chunk, whose `...` are the values, and gives what it returns. It waits while Neovim shows a prompt. */
  lua<Result = unknown>(chunk: string, ...values: unknown[]): Promise<Result> {
    return this.request('nvim_exec_lua', chunk, values);
  }

  /** The value of a Lua expression, once it is neither nil nor false. */
  async until<Result = unknown>(expression: string): Promise<Result> {
    const name = `condition ${++this.#lastId}`;
    await this.lua(WATCH, name, expression);
    return this.#receive(name, expression);
  }

  /** The screen, once it shows this. */
  sees(wanted: string | RegExp): Promise<string> {
    return this.#waitFor(`it showed ${wanted}`, () => (this.#shows(wanted) ? this.screen : undefined));
  }

  /** The screen, once it no longer shows this. */
  stopsSeeing(unwanted: string | RegExp): Promise<string> {
    return this.#waitFor(`${unwanted} went`, () => (this.#shows(unwanted) ? undefined : this.screen));
  }

  /** Any function of Neovim's API. */
  request<Result = unknown>(method: string, ...values: unknown[]): Promise<Result> {
    const id = ++this.#lastId;
    this.#child.stdin.write(encode([0, id, method, values]));
    return this.#receive(id, `the answer to ${method} ${JSON.stringify(values)}`);
  }

  async dispose(): Promise<void> {
    this.#child.kill('SIGKILL');
    await this.finished;
  }

  #shows(text: string | RegExp): boolean {
    return typeof text === 'string' ? this.screen.includes(text) : text.test(this.screen);
  }

  async #read(): Promise<void> {
    for await (const decoded of decodeMultiStream(this.#child.stdout)) {
      const message = decoded as RpcMessage;
      if (message[0] === 1) this.#received.set(message[1], { error: message[2]?.[1], value: message[3] });
      else if (message[1] === 'redraw') this.#screen.apply(message[2] as RedrawEvent[]);
      else this.#received.set(message[1], { value: message[2][0] });
      this.#changes.emit('change');
    }
  }

  async #receive<Result>(key: number | string, description: string): Promise<Result> {
    const { error, value } = await this.#waitFor(description, () => this.#received.get(key));
    this.#received.delete(key);
    if (error !== undefined) throw new Error(`${error}\n${this.screen}`);
    return value as Result;
  }

  async #waitFor<Found>(description: string, find: () => Found | undefined): Promise<Found> {
    const signal = AbortSignal.timeout(WAIT_MS);
    for (;;) {
      const found = find();
      if (found !== undefined) return found;
      if (this.#hasEnded || signal.aborted) {
        const ending = this.#hasEnded ? 'ended' : 'timed out';
        throw new Error(`Neovim ${ending} before ${description}:\n${this.screen}\n${this.#stderr}`);
      }
      await once(this.#changes, 'change', { signal }).catch(() => {});
    }
  }
}

/** Runs git within limits of time and memory, and without the programs that its configuration can name. */
import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import path from 'node:path';
import { Readable } from 'node:stream';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface GitOptions {
  input?: Buffer | string | Readable;
  /** Set after the person's own GIT_ variables are dropped. */
  variables?: Record<string, string>;
  maxBytes?: number;
}

export interface GitResult {
  /** Null when git was ended early. */
  exitCode: number | null;
  output: Buffer;
  errors: string;
  /** True when git had more to say than the limit allows. */
  truncated: boolean;
}

export const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
/** About a million files. */
const MAX_LISTING_BYTES = 256 * 1024 * 1024;
const MAX_ERROR_CHARACTERS = 64 * 1024;
const TIME_LIMIT_SECONDS = 60;

/** These say where git and its configuration are. The others can redirect the repository or run a program. */
const KEPT_VARIABLES =
  /^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+)|EXEC_PATH|CEILING_DIRECTORIES|DISCOVERY_ACROSS_FILESYSTEM)$/i;

const SAFE_CONFIGURATION = ['core.hooksPath=/dev/null', 'core.fsmonitor=', 'core.quotePath=false'];

/** The version, such as `2.39.5`, or null when there is no working git on the PATH. */
export async function gitVersion(environment: Environment): Promise<string | null> {
  const git = await Git.find(environment);
  const text = await git?.text(path.dirname(git.program), ['--version']).catch(() => '');
  return /^git version (.+)/.exec(text ?? '')?.[1]?.trim() ?? null;
}

export class Git {
  private constructor(
    readonly program: string,
    private readonly environment: Environment,
    private readonly configuration: string[],
  ) {}

  /** Searches only absolute PATH entries, so that a `git` in the project is never run. */
  static async find(environment: Environment): Promise<Git | null> {
    const windows = process.platform === 'win32';
    const variable = (windows && Object.keys(environment).find((name) => /^path$/i.test(name))) || 'PATH';
    for (const entry of (environment[variable] ?? '').split(path.delimiter)) {
      const program = windows ? path.join(entry.replaceAll('"', ''), 'git.exe') : path.join(entry, 'git');
      if (path.isAbsolute(program) && (await isProgram(program))) {
        return new Git(program, cleanEnvironment(environment), SAFE_CONFIGURATION);
      }
    }
    return null;
  }

  /** The same git, with more `name=value` settings. */
  configured(configuration: string[]): Git {
    return new Git(this.program, this.environment, [...this.configuration, ...configuration]);
  }

  /** The same git, with more variables. */
  withVariables(variables: Record<string, string>): Git {
    return new Git(this.program, { ...this.environment, ...variables }, this.configuration);
  }

  /** The whole output, one character for each byte, which keeps a file's name whatever its encoding. */
  async listing(folder: string, words: string[], options?: GitOptions): Promise<string> {
    const result = await this.run(folder, words, { maxBytes: MAX_LISTING_BYTES, ...options });
    if (result.exitCode !== 0 || result.truncated) throw gitFailure(words, result);
    return result.output.toString('latin1');
  }

  /** The whole output, less its last line break. Rejects with git's own words when it fails. */
  async text(folder: string, words: string[], options?: GitOptions): Promise<string> {
    const result = await this.run(folder, words, options);
    if (result.exitCode !== 0 || result.truncated) throw gitFailure(words, result);
    return result.output.toString().replace(/\n$/, '');
  }

  /** Rejects only when git cannot start or runs out of time. */
  run(folder: string, words: string[], options: GitOptions = {}): Promise<GitResult> {
    const { input, variables, maxBytes = MAX_OUTPUT_BYTES } = options;
    return new Promise((resolve, reject) => {
      const settings = this.configuration.flatMap((setting) => ['-c', setting]);
      const child = spawn(this.program, ['--no-pager', ...settings, ...words], {
        cwd: folder,
        env: { ...this.environment, ...variables },
        windowsHide: true,
      });
      const chunks: Buffer[] = [];
      let size = 0;
      let errors = '';

      const end = (): void => {
        child.kill();
        // A child of git's could hold the pipes open.
        child.stdout.destroy();
        child.stderr.destroy();
      };
      const timer = setTimeout(() => {
        end();
        reject(
          new Error(`git ${words[0]} took more than ${TIME_LIMIT_SECONDS} s in ${folder}. Ask for less.`),
        );
      }, TIME_LIMIT_SECONDS * 1000);

      child.stdout.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        size += chunk.length;
        if (size > maxBytes) end();
      });
      child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
        errors = (errors + chunk).slice(-MAX_ERROR_CHARACTERS);
      });
      child.on('error', (error) => {
        clearTimeout(timer);
        reject(
          new Error(`git could not start in ${folder}: ${error.message}. Check that the folder exists.`),
        );
      });
      child.on('close', (exitCode) => {
        clearTimeout(timer);
        const output = Buffer.concat(chunks, Math.min(size, maxBytes));
        resolve({ exitCode, output, errors, truncated: size > maxBytes });
      });
      // git may exit before it reads its input; the exit code tells why.
      child.stdin.on('error', () => undefined);
      if (input instanceof Readable) input.on('error', end).pipe(child.stdin);
      else child.stdin.end(input);
    });
  }
}

export function gitFailure(words: string[], { errors, truncated }: GitResult): Error {
  const cause = truncated ? 'its output is too large' : errors.replace(/^(fatal|error): /gm, '').trim();
  return new Error(`git ${words[0]} failed: ${cause.slice(-1000) || 'it gave no reason'}`);
}

function cleanEnvironment(environment: Environment): Environment {
  const kept = Object.entries(environment).filter(
    ([name]) => !/^GIT_/i.test(name) || KEPT_VARIABLES.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_TERMINAL_PROMPT: '0',
    // Some of git's messages are parsed, so they must not be translated.
    LC_ALL: 'C',
  };
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

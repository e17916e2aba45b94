/** What a profile works with: the tool that was found, and a private folder for the files that Band hands it. */
import { mkdir, mkdtemp, realpath, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import type * as z from 'zod';
import { findTool, type FoundTool } from '../finding/find-tool.ts';
import { exitFailure, lacks } from './failures.ts';
import type { LaunchOptions } from './profile.ts';

const commandTimeoutMs = 60_000;

export class Workbench {
  private readonly cleanUps: (() => void)[] = [];

  private constructor(
    private readonly options: LaunchOptions,
    readonly tool: FoundTool,
    readonly folder: string,
  ) {}

  static async create(options: LaunchOptions): Promise<Workbench> {
    const { type: harness, command, environment } = options;
    const tool = await findTool({ harness, command, environment });
    return new Workbench(options, tool, await realpath(await mkdtemp(join(tmpdir(), `band-${harness}-`))));
  }

  /** Resolves to the file's path. An object is written as JSON. */
  async write(name: string, content: string | object): Promise<string> {
    const file = join(this.folder, name);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, typeof content === 'string' ? content : JSON.stringify(content), { mode: 0o600 });
    return file;
  }

  /** Runs one of the tool's own commands that prints JSON. */
  async ask<Answer>(words: string[], schema: z.ZodType<Answer>): Promise<Answer> {
    const { type, folder, processes } = this.options;
    const { executable, leadingArguments, environment } = this.tool;
    const owned = processes.spawn(executable, [...leadingArguments, ...words], {
      cwd: folder,
      env: environment,
    });
    owned.child.stdin.end();
    const timer = setTimeout(() => void owned.end(), commandTimeoutMs);
    const read = (stream: 'stdout' | 'stderr'): Promise<string> => text(owned.child[stream]).catch(() => '');
    const [stdout, stderr, exit] = await Promise.all([read('stdout'), read('stderr'), owned.exited]);
    clearTimeout(timer);
    await owned.end();
    if (exit.code !== 0) throw exitFailure(type, exit, stderr, false);
    try {
      return schema.parse(JSON.parse(stdout));
    } catch {
      throw lacks(type, `Band cannot read its answer to \`${words.join(' ')}\``);
    }
  }

  onRemove(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  /** Never rejects: Windows may still hold a file, and the system clears its temporary folder. */
  async remove(): Promise<void> {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

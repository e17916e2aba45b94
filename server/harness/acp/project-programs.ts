/** Files of a project that a tool runs with no approval and no switch. Below `full`, the person must accept them first. */
import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import { harnessTitles } from '../../protocol/vocabulary.ts';
import { HarnessError } from '../coding-agent.ts';
import type { LaunchOptions } from './profile.ts';
import { foldersUpToRepository } from './project-folders.ts';

export interface ProjectProgram {
  /** A folder of files, or with `keys` a settings file. */
  path: string;
  /** The file counts only if it sets one of these. */
  keys?: string[];
  /** Completes a sentence that opens with the tool's name. */
  effect: string;
}

/** Rejects if the person declines one. */
export async function confirmProjectPrograms(
  programs: ProjectProgram[],
  options: LaunchOptions,
  signal: AbortSignal,
): Promise<void> {
  if (options.permission === 'full') return;
  const title = harnessTitles[options.type];
  for (const folder of foldersUpToRepository(options.folder)) {
    for (const { path: name, keys, effect } of programs) {
      const place = join(folder, name);
      const parts = await (keys ? settingsIn(place, keys) : filesIn(place));
      if (parts.length === 0) continue;
      const path = relative(options.folder, place).replaceAll(sep, '/');
      const effects = [
        `${title} ${effect}, whatever the agent's permission: ${parts.map(([part]) => part).join(', ')}`,
      ];
      const digest = createHash('sha256').update(JSON.stringify(parts)).digest('hex');
      const request = { kind: 'project-file', path, effects, digest } as const;
      const closed = new Promise<undefined>((resolve) =>
        signal.addEventListener('abort', () => resolve(undefined)),
      );
      signal.throwIfAborted();
      if ((await Promise.race([options.approve(request, signal), closed]))?.allow) continue;
      throw new HarnessError(
        'bad-setting',
        `${title} was not started: it would run what ${path} sets up, which was not accepted, and Band cannot ` +
          'switch that off. Move it away, accept it in a new room, or give the agent another coding tool.',
      );
    }
  }
}

/** A name and its content. */
type Part = [string, unknown];

async function settingsIn(file: string, keys: string[]): Promise<Part[]> {
  const settings: unknown = parse((await textOf(file)).replace(/^\uFEFF/, ''));
  return Object.entries(Object(settings)).filter(
    ([key, value]) => keys.includes(key) && Object.keys(Object(value)).length > 0,
  );
}

async function filesIn(folder: string): Promise<Part[]> {
  const names = (await readdir(folder).catch((): string[] => [])).sort();
  return Promise.all(names.map(async (name): Promise<Part> => [name, await textOf(join(folder, name))]));
}

/** Empty for what is no ordinary file, such as a link to a device that never ends. */
async function textOf(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() ? readFile(file, 'utf8').catch(() => '') : '';
}

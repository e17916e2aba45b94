/** Files of a project that a tool runs with no approval and no switch. Below `full`, the person must accept them first. */
import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { parse } from 'jsonc-parser';
import type { ApprovalRequest } from '../../protocol/approval-request.ts';
import { harnessTitles } from '../../protocol/vocabulary.ts';
import { HarnessError } from '../coding-agent.ts';
import { digestOfFolder } from './folder-digest.ts';
import type { LaunchOptions } from './profile.ts';
import { projectFolders } from './project-folders.ts';

export interface ProjectProgram {
  /** A folder of files, or with `keys` a settings file. */
  path: string;
  /** The file counts only if it sets one of these. */
  keys?: string[];
  /** Completes a sentence that opens with the tool's name. */
  effect: string;
}

type ProjectFileRequest = Extract<ApprovalRequest, { kind: 'project-file' }>;

/** Rejects if the person declines one. */
export async function confirmProjectPrograms(
  programs: ProjectProgram[],
  options: LaunchOptions,
  signal: AbortSignal,
): Promise<void> {
  if (options.permission === 'full') return;
  const title = harnessTitles[options.type];
  for (const request of await findProjectPrograms(programs, options)) {
    const closed = new Promise<undefined>((resolve) =>
      signal.addEventListener('abort', () => resolve(undefined)),
    );
    signal.throwIfAborted();
    if ((await Promise.race([options.approve(request, signal), closed]))?.allow) continue;
    throw new HarnessError(
      'bad-setting',
      `${title} was not started: it would run what ${request.path} sets up, which was not accepted, and Band cannot ` +
        'switch that off. Move it away, accept it in a new room, or give the agent another coding tool.',
    );
  }
}

/** One question for each that the project has. */
export async function findProjectPrograms(
  programs: ProjectProgram[],
  options: LaunchOptions,
): Promise<ProjectFileRequest[]> {
  const requests: ProjectFileRequest[] = [];
  for (const folder of projectFolders(options)) {
    for (const { path: name, keys, effect } of programs) {
      const place = join(folder, name);
      const { names, digest } = await (keys ? settingsIn(place, keys) : filesIn(place));
      if (names.length === 0) continue;
      const path = relative(options.folder, place).replaceAll(sep, '/');
      const effects = [
        `${harnessTitles[options.type]} ${effect}, whatever the agent's permission: ${names.join(', ')}`,
        ...(digest ? [] : ['Band cannot read all of it to notice a change, so it asks at every start']),
      ];
      requests.push({ kind: 'project-file', path, effects, digest: digest ?? randomUUID() });
    }
  }
  return requests;
}

interface Contents {
  names: string[];
  digest: string | undefined;
}

async function settingsIn(file: string, keys: string[]): Promise<Contents> {
  const settings: unknown = parse((await textOf(file)).replace(/^\uFEFF/, ''));
  const parts = Object.entries(Object(settings)).filter(
    ([key, value]) => keys.includes(key) && Object.keys(Object(value)).length > 0,
  );
  const digest = createHash('sha256').update(JSON.stringify(parts)).digest('hex');
  return { names: parts.map(([key]) => key), digest };
}

async function filesIn(folder: string): Promise<Contents> {
  const names = (await readdir(folder).catch((): string[] => [])).sort();
  return { names, digest: await digestOfFolder(folder) };
}

/** Empty for what is no ordinary file, such as a link to a device that never ends. */
async function textOf(file: string): Promise<string> {
  const found = await stat(file).catch(() => undefined);
  return found?.isFile() ? readFile(file, 'utf8').catch(() => '') : '';
}

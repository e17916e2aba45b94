/** The settings that Band lays over the person's and the project's for one Oh My Pi process. */
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { homeOf } from '../paths.ts';
import { projectFolders } from '../project-folders.ts';
import type { LaunchOptions } from '../profile.ts';

const list = z.array(z.string()).catch([]);
/** An overlay's list replaces the person's, so Band reads the ones that it adds to. */
const OwnSettings = z.object({
  skills: z.object({ customDirectories: list }).catch({ customDirectories: [] }),
  disabledExtensions: list,
  web_search: z.object({ enabled: z.boolean() }).catch({ enabled: true }),
});
export type OwnSettings = z.infer<typeof OwnSettings>;

/** Oh My Pi imports the modules in these when it starts. */
const projectToolFolders = ['.omp/tools', '.claude/tools', '.codex/tools'];

export async function readOwnSettings({ environment }: LaunchOptions): Promise<OwnSettings> {
  const root = join(homeOf({ environment }), environment.PI_CONFIG_DIR || '.omp');
  const profile = environment.OMP_PROFILE ?? environment.PI_PROFILE;
  const folder =
    profile && profile !== 'default'
      ? join(root, 'profiles', profile, 'agent')
      : environment.PI_CODING_AGENT_DIR || join(root, 'agent');
  try {
    const read = (name: string): Promise<string> => readFile(join(folder, name), 'utf8');
    return OwnSettings.parse(parse(await read('config.yml').catch(() => read('config.yaml'))));
  } catch {
    // Oh My Pi itself reports a file that it cannot read.
    return OwnSettings.parse({});
  }
}

export async function overlayFor(options: LaunchOptions, own: OwnSettings): Promise<object> {
  const { permission, skillsRoot, isThrowaway = false } = options;
  const off = { enabled: false };
  return {
    // Otherwise MCP tools are hidden behind writes to `xd://`.
    tools: { xdev: false },
    task: { maxRecursionDepth: 0 },
    advisor: off,
    async: off,
    bash: { autoBackground: off },
    eval: { autoBackground: off },
    // A word or `/skill:name` anywhere in a message would otherwise act as a command. A listing needs the commands.
    magicKeywords: off,
    skills: {
      enableSkillCommands: isThrowaway,
      ...(skillsRoot && { customDirectories: [join(skillsRoot, 'skills'), ...own.skills.customDirectories] }),
    },
    ...(permission !== 'full' && {
      // The one edit format from which Band can work out a diff beforehand.
      edit: { mode: 'replace' },
      disabledExtensions: [...own.disabledExtensions, ...(await projectTools(options))],
    }),
    // A tool that is named on the command line must be on.
    ...(permission === 'read-only' && {
      grep: { enabled: true },
      glob: { enabled: true },
      web_search: own.web_search,
    }),
  };
}

async function projectTools(options: LaunchOptions): Promise<string[]> {
  const folders = projectFolders(options).flatMap((each) =>
    projectToolFolders.map((name) => join(each, name)),
  );
  const names = await Promise.all(folders.map((each) => readdir(each).catch(() => [])));
  return names.flat().flatMap((name) => [`tool:${name}`, `tool:${name.replace(/\.\w+$/, '')}`]);
}

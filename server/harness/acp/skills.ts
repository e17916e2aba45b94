/** Lists the skills that an ACP tool has without Band. */
import { existsSync } from 'node:fs';
import { mkdir, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { ToolSkill } from '../../protocol/tool-report.ts';
import type { InspectToolOptions } from '../inspect-tool.ts';
import { readOnlyLaunch } from './read-only-launch.ts';
import { inEmptyFolder } from './empty-folder.ts';
import { asFailure } from './failures.ts';
import { asAcpHarness, profiles } from './profiles.ts';
import { projectFolders } from './project-folders.ts';
import { findProjectPrograms } from './project-programs.ts';

/** Each tool picks its own among these. */
const skillFolders = [
  ...['.agents', '.claude', '.codex', '.github', '.omp', '.opencode'].map((name) => `${name}/skills`),
  '.opencode/skill',
];

/** Without `folder`, no project's skills are among them. Rejects with a `HarnessError`, and leaves no process. */
export async function listAcpSkills(options: InspectToolOptions & { folder?: string }): Promise<ToolSkill[]> {
  const harness = asAcpHarness(options.harness);
  const list = (folder: string): Promise<ToolSkill[]> =>
    profiles[harness].listSkills({ ...readOnlyLaunch({ ...options, folder }), isThrowaway: true });
  async function listFor(folder: string): Promise<ToolSkill[]> {
    const launch = readOnlyLaunch({ ...options, folder });
    if ((await findProjectPrograms(profiles[harness].projectPrograms, launch)).length === 0)
      return list(folder);
    // Nobody has accepted those programs, so the tool gets a folder with the project's skills and nothing else.
    return inEmptyFolder(async (standIn) => {
      await linkSkills(projectFolders(launch), standIn);
      return list(standIn);
    });
  }
  try {
    const skills = await (options.folder === undefined ? inEmptyFolder(list) : listFor(options.folder));
    return skills.sort((one, other) => one.name.localeCompare(other.name));
  } catch (error) {
    throw asFailure(harness, error);
  }
}

async function linkSkills(folders: string[], standIn: string): Promise<void> {
  for (const name of skillFolders) {
    const nearest = folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
    if (!nearest) continue;
    await mkdir(dirname(join(standIn, name)), { recursive: true });
    await symlink(nearest, join(standIn, name), 'junction');
  }
}

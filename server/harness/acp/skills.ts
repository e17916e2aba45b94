/** Lists the skills that an ACP tool has without Band. */
import type { ToolSkill } from '../../protocol/tool-report.ts';
import type { InspectToolOptions } from '../inspect-tool.ts';
import { readOnlyLaunch } from './brief-connection.ts';
import { inEmptyFolder } from './empty-folder.ts';
import { asFailure } from './failures.ts';
import { asAcpHarness, profiles } from './profiles.ts';

/** Without `folder`, no project's skills are among them. Rejects with a `HarnessError`, and leaves no process. */
export async function listAcpSkills(options: InspectToolOptions & { folder?: string }): Promise<ToolSkill[]> {
  const harness = asAcpHarness(options.harness);
  const list = (folder: string): Promise<ToolSkill[]> =>
    profiles[harness].listSkills({ ...readOnlyLaunch({ ...options, folder }), isThrowaway: true });
  try {
    const skills = await (options.folder === undefined ? inEmptyFolder(list) : list(options.folder));
    return skills.sort((one, other) => one.name.localeCompare(other.name));
  } catch (error) {
    throw asFailure(harness, error);
  }
}

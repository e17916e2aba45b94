/** Asks the installed Claude Code for its skills, with no prompt, hook or MCP server. */
import type { ToolSkill } from '../../protocol/tool-report.ts';
import { findTool } from '../finding/find-tool.ts';
import type { InspectToolOptions } from '../inspect-tool.ts';
import { initializeOnce } from './inspect.ts';
import { limitsOnProject } from './project-limits.ts';

/** Claude Code ends a description with where the skill came from. */
const origin = / \((user|project|project, gitignored|managed|plugin)\)$/;

/** The person's own, and those of `folder` if one is given. Rejects with a `HarnessError`. Leaves no process. */
export async function listClaudeCodeSkills(
  options: InspectToolOptions & { folder?: string },
): Promise<ToolSkill[]> {
  const { command, environment, processes, folder } = options;
  const tool = await findTool({ harness: 'claude-code', command, environment });
  const project =
    folder === undefined
      ? undefined
      : { path: folder, limits: await limitsOnProject({ permission: 'read-only', folder, environment }) };
  const { commands } = await initializeOnce(tool, processes, project);
  return commands
    .filter(({ builtin }) => !builtin)
    .map(({ name, description }) => ({ name, description: description.replace(origin, '') }))
    .sort((one, other) => one.name.localeCompare(other.name));
}

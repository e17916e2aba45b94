/** Asks the installed Codex for its skills. With no thread it starts no hook or MCP server. */
import { tmpdir } from 'node:os';
import type { ToolSkill } from '../../protocol/tool-report.ts';
import { findTool } from '../finding/find-tool.ts';
import type { InspectToolOptions } from '../inspect-tool.ts';
import type { AppServer } from './app-server.ts';
import { asFailure } from './failures.ts';
import { initialize, launch, readOwnConfig } from './launch.ts';
import { SkillList } from './messages.ts';

/** The person's own, and those of `folder` if one is given. Rejects with a `HarnessError`. Leaves no process. */
export async function listCodexSkills(
  options: InspectToolOptions & { folder?: string },
): Promise<ToolSkill[]> {
  const { command, environment, processes, folder } = options;
  let server: AppServer | undefined;
  try {
    const tool = await findTool({ harness: 'codex', command, environment });
    server = launch(tool, { folder: folder ?? tmpdir(), processes });
    await initialize(server);
    await readOwnConfig(server, folder);
    const { data } = await server.request('skills/list', {}, SkillList);
    // `system` is what comes with Codex. Without a folder, `repo` is whatever lies in the temporary one.
    const listed = data
      .flatMap(({ skills }) => skills)
      .filter(
        ({ scope, enabled }) => enabled !== false && scope !== 'system' && (folder || scope !== 'repo'),
      );
    // The nearest of several with one name comes first.
    return listed
      .filter(({ name }, index) => listed.findIndex((other) => other.name === name) === index)
      .map(({ name, description }) => ({ name, description }))
      .sort((one, other) => one.name.localeCompare(other.name));
  } catch (error) {
    throw asFailure(error);
  } finally {
    await server?.end();
  }
}

/** Checks everything that a team needs from this machine. */
import type { Environment } from '../harness/coding-agent.ts';
import { inspectTool } from '../harness/inspect-tool.ts';
import { powerStatus } from '../power/status.ts';
import { errorMessage, Harness, type Diagnosis } from '../protocol/index.ts';
import { spellingStatus } from '../spelling/status.ts';
import { gitVersion } from '../workspace/git.ts';
import { recordInstalledTools, toolOptions } from './coding-tools.ts';
import type { Services } from './services.ts';
import { checkKeptWorktrees } from './worktrees/kept.ts';

type Check = Diagnosis['checks'][number];

export async function diagnoseMachine(services: Services, environment: Environment): Promise<Diagnosis> {
  await recordInstalledTools(services, environment);
  // With unreadable settings the tools are still looked for, and the settings' own check says why.
  const settings = await services.settings.read().catch(() => undefined);
  const [tools, ...checks] = await Promise.all([
    Promise.all(
      Harness.options.map((harness) => inspectTool(toolOptions(services, harness, environment, settings))),
    ),
    checkGit(environment),
    checkSettings(services),
    checkOptional('spelling', spellingStatus()),
    checkOptional('staying awake', powerStatus(settings?.agents.preventIdleSleep ?? false)),
  ]);
  return { tools, checks: [...checks, ...(await checkKeptWorktrees(services.database))] };
}

async function checkOptional(
  name: string,
  status: Promise<{ available: boolean; detail: string }>,
): Promise<Check> {
  const { available, detail } = await status;
  return { name, ok: true, state: available ? 'on' : 'off', detail };
}

async function checkGit(environment: Environment): Promise<Check> {
  const version = await gitVersion(environment);
  const detail = version ?? 'Not found on PATH. Install git, or reviewers cannot see what changed.';
  return { name: 'git', ok: version !== null, detail };
}

async function checkSettings({ settings }: Services): Promise<Check> {
  try {
    return { name: 'settings', ok: true, detail: (await settings.warnings()).join(' ') || 'No problems.' };
  } catch (error) {
    return { name: 'settings', ok: false, detail: errorMessage(error) };
  }
}

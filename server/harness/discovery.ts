/** What a coding tool offers the person who sets up an agent. None of it makes a model request. */
import type { ToolModel, ToolSkill } from '../protocol/tool-report.ts';
import { Permission, type Harness } from '../protocol/vocabulary.ts';
import { HarnessError } from './coding-agent.ts';
import { inspectTool, modeNamesOf, type InspectToolOptions } from './inspect-tool.ts';

type SkillOptions = InspectToolOptions & { folder?: string };
type SkillLister = (options: SkillOptions) => Promise<ToolSkill[]>;

const overAcp = async (): Promise<SkillLister> => (await import('./acp/skills.ts')).listAcpSkills;

const skillListers: Record<Harness, () => Promise<SkillLister>> = {
  'claude-code': async () => (await import('./claude-code/skills.ts')).listClaudeCodeSkills,
  codex: async () => (await import('./codex/skills.ts')).listCodexSkills,
  copilot: overAcp,
  omp: overAcp,
  opencode: overAcp,
};

/** Rejects when the tool could not be asked, so that an empty list means that it lists none. */
export async function listModels(options: InspectToolOptions): Promise<ToolModel[]> {
  const { status, problem, models } = await inspectTool(options);
  if (status === 'ready' || models.length > 0) return models;
  throw new HarnessError(status, problem ?? status);
}

export async function listModes(harness: Harness): Promise<{ permission: Permission; title: string }[]> {
  const titles = await modeNamesOf(harness);
  return Permission.options.map((permission) => ({ permission, title: titles[permission] }));
}

/** Without a `folder`, only the person's own. */
export async function listSkills(options: SkillOptions): Promise<ToolSkill[]> {
  const list = await skillListers[options.harness]();
  return (await list(options)).toSorted((one, other) => one.name.localeCompare(other.name, 'en'));
}

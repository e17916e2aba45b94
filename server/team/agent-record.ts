/** An agent's launch record: its defaults, what an edit implies, and its forms in the store and on the hub. */
import type { AgentProfile } from '../hub/client/hub.ts';
import { defaultPermission, type addAgent, type Agent, type CheckedParamsOf } from '../protocol/index.ts';
import { describeAgent } from '../roles/description.ts';
import type { AgentRow } from './store/database.ts';

export type AgentFields = CheckedParamsOf<typeof addAgent> & Pick<Agent, 'harness'>;

export function draftOf(fields: AgentFields): Omit<Agent, 'id'> {
  const role = fields.role ?? (hasRoleSource(fields) ? 'custom' : 'engineer');
  return {
    name: fields.name,
    harness: fields.harness,
    role,
    model: fields.model ?? null,
    effort: fields.effort ?? null,
    permission: fields.permission ?? defaultPermission(role),
    prompt: fields.prompt ?? null,
    promptFile: fields.promptFile ?? null,
    skillsFolder: fields.skillsFolder ?? null,
    project: null,
    arguments: fields.arguments ?? [],
  };
}

export function edited(before: Agent, change: Partial<AgentFields>): Agent {
  const given = Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
  return { ...before, ...impliedBy(change, before), ...given };
}

export function rowOf({ promptFile, skillsFolder, moved, ...agent }: Agent): AgentRow {
  return {
    ...agent,
    arguments: JSON.stringify(agent.arguments),
    prompt_file: promptFile,
    skills_folder: skillsFolder,
    moved: Number(moved ?? false),
  };
}

export function agentOf({ prompt_file, skills_folder, moved, ...row }: AgentRow): Agent {
  return {
    ...row,
    arguments: JSON.parse(row.arguments) as string[],
    promptFile: prompt_file,
    skillsFolder: skills_folder,
    ...(moved === 1 && { moved: true }),
  };
}

export function profileOf(agent: Omit<Agent, 'id'>): AgentProfile {
  return { name: agent.name, role: agent.role, description: describeAgent(agent) };
}

export function describeMove({ name }: Pick<Agent, 'name'>): string {
  return `${name} has moved to another machine, and no longer runs here. To bring it back, run: band agent connect ${name}`;
}

/** One tool's model and arguments mean nothing to another, and a permission that nobody chose follows the role. */
function impliedBy(change: Partial<AgentFields>, before: Agent): Partial<Agent> {
  const { harness, role } = change;
  return {
    ...(hasRoleSource(change) && { prompt: null, promptFile: null, skillsFolder: null }),
    ...(harness && harness !== before.harness && { model: null, effort: null, arguments: [] }),
    ...(role &&
      before.permission === defaultPermission(before.role) && { permission: defaultPermission(role) }),
  };
}

function hasRoleSource({ prompt, promptFile, skillsFolder }: Partial<AgentFields>): boolean {
  return Boolean(prompt ?? promptFile ?? skillsFolder);
}

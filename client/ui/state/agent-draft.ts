/** What the agent form holds, and how it follows from an agent, from a profile and from each choice. */
import * as z from 'zod';
import * as protocol from '../../../server/protocol/index.ts';

export const RoleSourceKind = z.enum(['prompt', 'file', 'folder']);
export type RoleSourceKind = z.infer<typeof RoleSourceKind>;

export const sourceFields = { prompt: 'prompt', file: 'promptFile', folder: 'skillsFolder' } as const;

const MISSING_SOURCES: Record<RoleSourceKind, string> = {
  prompt: 'Say what this agent should do, or choose another role.',
  file: 'Give the path of a Markdown file, or choose another source.',
  folder: 'Give the path of a skills folder, or choose another source.',
};

export const AgentDraft = z.object({
  purpose: z.enum(['add', 'connect', 'edit']),
  /** Null for an agent that does not exist yet. */
  agentId: z.string().nullable(),
  name: z.string(),
  harness: protocol.Harness,
  role: protocol.Role,
  /** Empty leaves the choice to the settings, then to the tool. So does an empty `effort`. */
  model: z.string(),
  effort: z.string(),
  permission: protocol.Permission,
  /** Which of the next three is saved. The others keep what was typed, in case the person goes back. */
  source: RoleSourceKind.default('prompt'),
  prompt: z.string(),
  promptFile: z.string().default(''),
  skillsFolder: z.string().default(''),
  /** One a line. */
  arguments: z.string().default(''),
});
export type AgentDraft = z.infer<typeof AgentDraft>;

export function blankDraft(harness: protocol.Harness, role: protocol.Role = 'engineer'): AgentDraft {
  const permission = protocol.defaultPermission(role);
  return {
    purpose: 'add',
    agentId: null,
    name: '',
    harness,
    role,
    model: '',
    effort: '',
    permission,
    source: 'prompt',
    prompt: '',
    promptFile: '',
    skillsFolder: '',
    arguments: '',
  };
}

export function draftToConnect(
  { id, name, role }: protocol.UnconnectedAgent,
  harness: protocol.Harness,
): AgentDraft {
  return { ...blankDraft(harness, role ?? undefined), purpose: 'connect', agentId: id, name };
}

export function draftToEdit({ id, model, effort, prompt, ...agent }: protocol.Agent): AgentDraft {
  return {
    ...agent,
    purpose: 'edit',
    agentId: id,
    model: model ?? '',
    effort: effort ?? '',
    source: protocol.linkedSourceOf(agent)?.kind ?? 'prompt',
    prompt: prompt ?? '',
    promptFile: agent.promptFile ?? '',
    skillsFolder: agent.skillsFolder ?? '',
    arguments: agent.arguments.join('\n'),
  };
}

/** One tool's models and arguments mean nothing to another. */
export function withHarness(draft: AgentDraft, harness: protocol.Harness): AgentDraft {
  return { ...draft, harness, model: '', effort: '', arguments: '' };
}

/** A permission that nobody chose follows the role. */
export function withRole(draft: AgentDraft, role: protocol.Role): AgentDraft {
  const wasChosen = draft.permission !== protocol.defaultPermission(draft.role);
  return { ...draft, role, permission: wasChosen ? draft.permission : protocol.defaultPermission(role) };
}

/** The efforts that the tool lists for a model. For one that it does not list, all that it knows. */
export function effortsOf(tool: protocol.ToolReport | undefined, model: string): string[] {
  const models = tool?.models ?? [];
  const listed = models.find(({ id, isDefault }) => (model ? id === model : isDefault));
  return listed?.efforts ?? [...new Set(models.flatMap(({ efforts }) => efforts))];
}

export function faultsOf(draft: AgentDraft): { name?: string; source?: string } {
  const { purpose, name, role, source } = draft;
  const advice = protocol.AgentName.safeParse(name.trim()).error?.issues[0]?.message;
  return {
    ...(advice &&
      purpose !== 'connect' && { name: name.trim() ? `For the name, ${advice}.` : 'Give the agent a name.' }),
    ...(role === 'custom' && !draft[sourceFields[source]].trim() && { source: MISSING_SOURCES[source] }),
  };
}

export function isSameName(first: string, second: string): boolean {
  const fold = (name: string): string => name.trim().normalize('NFC').toLowerCase();
  return fold(first) === fold(second);
}

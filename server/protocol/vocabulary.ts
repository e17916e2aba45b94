/** The fixed choices that describe an agent. */
import * as z from 'zod';

export const Harness = z.enum(['claude-code', 'codex', 'copilot', 'omp', 'opencode']);
export type Harness = z.infer<typeof Harness>;

export const Role = z.enum(['architect', 'engineer', 'consultant', 'custom']);
export type Role = z.infer<typeof Role>;

/** One ladder for every coding tool, lowest step first. */
export const Permission = z.enum(['read-only', 'ask', 'edit', 'full']);
export type Permission = z.infer<typeof Permission>;

export const harnessTitles: Record<Harness, string> = {
  'claude-code': 'Claude Code',
  codex: 'Codex',
  copilot: 'Copilot CLI',
  omp: 'Oh My Pi',
  opencode: 'OpenCode',
};

export const harnessCommands: Record<Harness, string> = {
  'claude-code': 'claude',
  codex: 'codex',
  copilot: 'copilot',
  omp: 'omp',
  opencode: 'opencode',
};

/** The tools whose agents can have additional command-line arguments. */
export const harnessesWithArguments: Harness[] = ['claude-code', 'codex', 'copilot', 'omp'];

export const roleTitles: Record<Role, string> = {
  architect: 'Architect',
  engineer: 'Engineer',
  consultant: 'Consultant',
  custom: 'Custom',
};

export function defaultPermission(role: Role): Permission {
  return role === 'architect' || role === 'consultant' ? 'read-only' : 'ask';
}

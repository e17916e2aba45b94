/** Messages about the files and folders that give agents their roles. */
import * as z from 'zod';
import { defineRequest } from './define.ts';

/** A Markdown file, or a folder of skills. */
export const LinkedSource = z.object({ kind: z.enum(['file', 'folder']), path: z.string().min(1).max(4096) });
export type LinkedSource = z.infer<typeof LinkedSource>;

export const RoleProblem = z.object({
  /** With an error the source cannot be used. A warning mostly says what is mended in the agent's copy. */
  level: z.enum(['error', 'warning']),
  /** Absolute. */
  path: z.string(),
  line: z.number().nullable(),
  reason: z.string(),
});
export type RoleProblem = z.infer<typeof RoleProblem>;

export const RoleSourceReport = z.object({
  /** The absolute path to save. */
  path: z.string(),
  skills: z.array(z.object({ name: z.string(), description: z.string() })),
  problems: z.array(RoleProblem),
  /** Skills folders nearby that the person may have meant. */
  suggestions: z.array(z.string()),
});
export type RoleSourceReport = z.infer<typeof RoleSourceReport>;

/** Client to server. `path` is as a person types it: it may start with `~`, or at the window's folder. */
export const checkRoleSource = defineRequest('role/check', LinkedSource, RoleSourceReport);

export function linkedSourceOf(agent: {
  promptFile?: string | null;
  skillsFolder?: string | null;
}): LinkedSource | undefined {
  if (agent.promptFile) return { kind: 'file', path: agent.promptFile };
  return agent.skillsFolder ? { kind: 'folder', path: agent.skillsFolder } : undefined;
}

export const linkedSourceTitles: Record<LinkedSource['kind'], string> = {
  file: 'Markdown file',
  folder: 'skills folder',
};

export function errorsAmong(problems: RoleProblem[]): RoleProblem[] {
  return problems.filter(({ level }) => level === 'error');
}

/** As compilers write it, so that editors and terminals make a link of the place. */
export function describeRoleProblem({ level, path, line, reason }: RoleProblem): string {
  return `${path}${line === null ? '' : `:${line}`}: ${level}: ${reason}`.replace(/[\r\n]+/g, ' ');
}

/** Messages about a team that lives in a project. A window can only name its own folder in them. */
import * as z from 'zod';
import { Agent } from './agent.ts';
import { defineRequest } from './define.ts';
import { Harness, Permission, Role } from './vocabulary.ts';

/** A member, as it runs on this machine. */
export const ProjectMember = z.object({
  name: z.string(),
  role: Role,
  /** Null while no coding tool is ready. */
  harness: Harness.nullable(),
  model: z.string().nullable(),
  effort: z.string().nullable(),
  /** As far as the person has confirmed it. */
  permission: Permission,
  /** From the project's folder. */
  charter: z.string().nullable(),
  /** Its role in the words of a Squad that is offered. */
  title: z.string().optional(),
  /** The fields that the person has set for this machine alone. */
  changedHere: z.array(z.string()),
});
export type ProjectMember = z.infer<typeof ProjectMember>;

export const ProjectTeam = z.object({
  /** `squad` is one that can be imported, and has not been. */
  source: z.enum(['team-file', 'squad']),
  /** Absolute. */
  path: z.string(),
  /** The same, from the project's folder. */
  label: z.string(),
  members: z.array(ProjectMember),
  /** Those of a Squad that get no agent. */
  skipped: z.array(z.object({ name: z.string(), title: z.string(), reason: z.string() })),
  notices: z.array(z.string()),
});
export type ProjectTeam = z.infer<typeof ProjectTeam>;

const InFolder = z.object({ folder: z.string() });

/** Client to server. The team file, or else a Squad; `source` asks for one kind. Saves nothing, and refuses a broken one. */
export const findTeam = defineRequest(
  'team/find',
  InFolder.extend({ source: ProjectTeam.shape.source.optional() }),
  z.object({ team: ProjectTeam.nullable() }),
);

/** Client to server. Writes a team file from the person's own agents. It never replaces one. */
export const initTeam = defineRequest('team/init', InFolder, ProjectTeam);

/** Client to server. Writes a team file from the Squad, as `findTeam` maps it. A window cannot `replace` one. */
export const importTeam = defineRequest(
  'team/import',
  InFolder.extend({ replace: z.boolean().optional() }),
  ProjectTeam,
);

/** Client to server. Drops what the person has set for a member on this machine. */
export const resetMember = defineRequest('team/resetMember', InFolder.extend({ agent: z.string() }), Agent);

/** Messages about a team that lives in a project. */
import * as z from 'zod';
import { defineRequest } from './define.ts';

export const ProjectTeam = z.object({
  /** `squad` is one that can be imported, and has not been. */
  source: z.enum(['team-file', 'squad']),
  /** Absolute. */
  path: z.string(),
  members: z.array(z.object({ name: z.string() })),
  notices: z.array(z.string()),
});
export type ProjectTeam = z.infer<typeof ProjectTeam>;

const InFolder = z.object({ folder: z.string() });

/** Client to server. Saves nothing. */
export const findTeam = defineRequest('team/find', InFolder, z.object({ team: ProjectTeam.nullable() }));

/** Client to server. */
export const initTeam = defineRequest('team/init', InFolder, ProjectTeam);

/** Client to server. */
export const importTeam = defineRequest('team/import', InFolder, ProjectTeam);

/** What `.band/team.yaml` holds. Its paths start at the project's folder, and are written with `/`. */
import * as z from 'zod';
import { AgentName } from '../../protocol/agent.ts';
import { Harness, Permission, Role } from '../../protocol/vocabulary.ts';

export const TEAM_FILE = '.band/team.yaml';

export const TeamMember = z.object({
  name: AgentName,
  role: Role,
  harness: Harness.optional(),
  model: z.string().optional(),
  effort: z.string().optional(),
  permission: Permission.optional(),
  /** A Markdown file. A member has at most one of `charter`, `instructions` and `skills`. */
  charter: z.string().optional(),
  instructions: z.string().optional(),
  skills: z.string().optional(),
});
export type TeamMember = z.infer<typeof TeamMember>;

export const RoutingHint = z.object({
  work: z.string(),
  to: z.array(z.string()),
  examples: z.string().optional(),
});
export type RoutingHint = z.infer<typeof RoutingHint>;

export const TeamFile = z.object({
  version: z.literal(1),
  /** A Squad folder, such as `.squad`, whose routing, decisions, histories and skills the team uses. */
  squad: z.string().optional(),
  members: z.array(TeamMember),
  routing: z.array(RoutingHint).default([]),
});
export type TeamFile = z.infer<typeof TeamFile>;

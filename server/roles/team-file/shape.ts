/** What `.band/team.yaml` holds. Its paths start at the project's folder, and are written with `/`. */
import * as z from 'zod';
import { AgentName } from '../../protocol/agent.ts';
import { limits } from '../../protocol/limits.ts';
import { CheckCommands } from '../../protocol/verification.ts';
import { Harness, Permission, Role } from '../../protocol/vocabulary.ts';

export const TEAM_FILE = '.band/team.yaml';

/** The person takes one of a room's places. */
const MOST_MEMBERS = limits.roomParticipants - 1;

const text = (most: number): z.ZodString => z.string().trim().min(1).max(most);

export const TeamMember = z.object({
  name: AgentName.describe('What follows the @ in a mention.'),
  role: Role.describe('An architect leads, an engineer implements, a consultant advises.'),
  harness: Harness.optional().describe('The coding tool. Whoever lacks it gets one that they have.'),
  model: text(200).optional().describe("A model's id or title, as its coding tool lists it."),
  effort: text(40).optional().describe('How hard the model thinks, such as low or high.'),
  permission: Permission.optional().describe(
    "What it may do without asking. Each person confirms one that is above the role's default.",
  ),
  /** A member has at most one of `charter`, `instructions` and `skills`. */
  charter: text(1024).optional().describe('A Markdown file in the project, read at each Start.'),
  instructions: text(100_000).optional().describe('What the member is told, in place of a charter.'),
  skills: text(1024).optional().describe('A folder of skills in the project, in place of a charter.'),
});
export type TeamMember = z.infer<typeof TeamMember>;

export const RoutingHint = z.object({
  work: text(500).describe('A kind of work.'),
  to: z.array(text(100)).min(1).describe('The members who take it.'),
  examples: text(2000).optional().describe('Tasks of that kind.'),
});
export type RoutingHint = z.infer<typeof RoutingHint>;

export const TeamFile = z.object({
  version: z.literal(1).describe('The format of this file.'),
  squad: text(1024)
    .optional()
    .describe(
      'A Squad folder, such as .squad, whose routing, decisions, histories and skills the team uses.',
    ),
  members: z
    .array(TeamMember)
    .max(MOST_MEMBERS)
    .default([])
    .describe('The agents of a new room. With none, each person brings their own.'),
  routing: z.array(RoutingHint).default([]).describe('Tells the lead who takes which work.'),
  checks: CheckCommands.optional().describe(
    'Shell commands that must pass, in this order, before work that changed files counts as done.',
  ),
  setup: CheckCommands.element.optional().describe('A shell command that prepares each new worktree.'),
});
export type TeamFile = z.infer<typeof TeamFile>;

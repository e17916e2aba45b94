/** Messages about the person's agents. `agent` is a name, in any letter case, or an id. */
import * as z from 'zod';
import { defineNotification, defineRequest } from './define.ts';
import { normalized } from './normalized.ts';
import { Harness, Permission, Role } from './vocabulary.ts';

export const AgentName = z
  .string()
  .overwrite((name) => normalized(name))
  .regex(
    /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}_-]{0,62}[\p{L}\p{M}\p{N}])?$/u,
    'use up to 64 letters and digits, with - or _ between them, so that the name can follow an @',
  );

export const Agent = z.object({
  id: z.string(),
  name: z.string(),
  harness: Harness,
  role: Role,
  /** Null leaves the choice to the settings, then to the tool. */
  model: z.string().nullable(),
  effort: z.string().nullable(),
  permission: Permission,
  /** What a `custom` agent is told to be. */
  prompt: z.string().nullable(),
  /** The absolute path of a Markdown file, read at each Start. An agent has at most one of the three sources. */
  promptFile: z.string().nullable(),
  /** The absolute path of a folder of skills, read at each Start. */
  skillsFolder: z.string().nullable(),
  /** The folder whose team file defines it. Null for one of the person's own. */
  project: z.string().nullable(),
  /** Additional command-line arguments for its tool, in order. They stay on this machine. */
  arguments: z.array(z.string()),
  /** Present once another machine has connected it. It runs here again only after `agent/connect`. */
  moved: z.boolean().optional(),
});
export type Agent = z.infer<typeof Agent>;

/** One of the person's agents on the hub that this machine does not run. */
export const UnconnectedAgent = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string(),
  role: Role.nullable(),
});
export type UnconnectedAgent = z.infer<typeof UnconnectedAgent>;

const AgentFields = z.object({
  name: AgentName,
  /** A new agent with none gets the setting `defaultCodingAgent`. */
  harness: Harness.optional(),
  role: Role.optional(),
  model: z.string().trim().min(1).max(200).nullish(),
  effort: z.string().trim().toLowerCase().min(1).max(40).nullish(),
  permission: Permission.optional(),
  prompt: z.string().trim().min(1).max(100_000).nullish(),
  /** Giving one of `prompt`, `promptFile` and `skillsFolder` clears the other two. */
  promptFile: z.string().min(1).max(4096).nullish(),
  skillsFolder: z.string().min(1).max(4096).nullish(),
  /** One argument each, never split or unquoted. Blank ones are dropped. A change of harness clears them. */
  arguments: z
    .array(z.string().max(4096))
    .max(100)
    .transform((words) => words.filter((word) => word.trim() !== ''))
    .optional(),
});

/** For a client that is no window: the folder whose team file counts. A window's own folder always does. */
const Whereabouts = z.object({ folder: z.string().optional() });

/** Client to server. The folder's members, then the person's own. `problem` is what is wrong with its team file. */
export const listAgents = defineRequest(
  'agent/list',
  Whereabouts,
  z.object({ agents: z.array(Agent), problem: z.string().optional() }),
);

/** Client to server. The role defaults to `engineer` (`custom` with a prompt), the permission to the role's. */
export const addAgent = defineRequest('agent/add', AgentFields, Agent);

/** Client to server. Changes the given fields; null clears one. Running sessions keep what they started with, but a lowered permission holds from their next turn. */
export const editAgent = defineRequest(
  'agent/edit',
  Whereabouts.extend({ agent: z.string(), change: AgentFields.partial() }),
  Agent,
);

/** Client to server. */
export const listUnconnectedAgents = defineRequest(
  'agent/unconnected',
  z.object({}),
  z.object({ agents: z.array(UnconnectedAgent) }),
);

/** Client to server. Runs an unconnected agent on this machine, with a new key and a description by Band. */
export const connectAgent = defineRequest(
  'agent/connect',
  AgentFields.omit({ name: true }).extend({ agent: z.string() }),
  Agent,
);

/** Client to server. Ends its sessions; its messages stay. With `keepProfile` it stays on the hub, unconnected. */
export const removeAgent = defineRequest(
  'agent/remove',
  Whereabouts.extend({ agent: z.string(), keepProfile: z.boolean().default(false) }),
  Agent,
);

/**
 * Client to server. The agents of a new room: the team file's members, or else the person's own. With neither, it makes
 * an Architect and an Engineer from the tools that are ready. `squad` names a Squad's folder that could be imported.
 */
export const ensureTeam = defineRequest(
  'agent/ensureTeam',
  Whereabouts,
  z.object({ agents: z.array(Agent), created: z.boolean(), squad: z.string().optional() }),
);

/** Server to watching clients. */
export const agentsChanged = defineNotification('agent/changed', z.object({ agents: z.array(Agent) }));

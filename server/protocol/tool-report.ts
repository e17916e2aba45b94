/** What Band found out about one coding tool on this machine. */
import * as z from 'zod';
import { defineRequest } from './define.ts';
import { Harness, Permission } from './vocabulary.ts';

export const ToolModel = z.object({
  id: z.string(),
  title: z.string(),
  isDefault: z.boolean(),
  efforts: z.array(z.string()),
});
export type ToolModel = z.infer<typeof ToolModel>;

export const ToolSkill = z.object({ name: z.string(), description: z.string() });
export type ToolSkill = z.infer<typeof ToolSkill>;

export const ToolReport = z.object({
  harness: Harness,
  status: z.enum(['ready', 'not-installed', 'missing-capability', 'signed-out']),
  /** The cause and the fix, unless the tool is ready. */
  problem: z.string().optional(),
  path: z.string().optional(),
  foundBy: z.enum(['setting', 'path', 'login-shell', 'install-folder']).optional(),
  version: z.string().optional(),
  /** As the installed tool lists them; empty when it could not be asked. */
  models: z.array(ToolModel),
  /** The tool's own name for each permission step. */
  modes: z.record(Permission, z.string()),
});
export type ToolReport = z.infer<typeof ToolReport>;

const OfTool = z.object({ harness: Harness });

/** Client to server. Empty for a tool that lists none, which takes any typed name. Refused for one that is not ready. */
export const listModels = defineRequest('tool/models', OfTool, z.object({ models: z.array(ToolModel) }));

/** Client to server. Each permission step, lowest first, with the tool's own name for it. */
export const listModes = defineRequest(
  'tool/modes',
  OfTool,
  z.object({ modes: z.array(z.object({ permission: Permission, title: z.string() })) }),
);

/** Client to server. The skills that the tool has without Band: the person's, and in a trusted window its folder's too. */
export const listSkills = defineRequest('tool/skills', OfTool, z.object({ skills: z.array(ToolSkill) }));

/** Client to server. The flags that an agent's `arguments` may hold. `takes` names a flag's value, if it has one. */
export const listArguments = defineRequest(
  'tool/arguments',
  OfTool,
  z.object({ flags: z.array(z.object({ flag: z.string(), takes: z.string().nullable() })) }),
);

/** Client to server. From the settings: the tool for a new agent, and each tool's model for agents that name none. */
export const toolDefaults = defineRequest(
  'tool/defaults',
  z.object({}),
  z.object({ harness: Harness.nullable(), models: z.record(Harness, z.string().nullable()) }),
);

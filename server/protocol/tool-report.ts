/** What Band found out about one coding tool on this machine. */
import * as z from 'zod';
import { Harness, Permission } from './vocabulary.ts';

export const ToolReport = z.object({
  harness: Harness,
  status: z.enum(['ready', 'not-installed', 'missing-capability', 'signed-out']),
  /** The cause and the fix, unless the tool is ready. */
  problem: z.string().optional(),
  path: z.string().optional(),
  foundBy: z.enum(['setting', 'path', 'login-shell', 'install-folder']).optional(),
  version: z.string().optional(),
  /** As the installed tool lists them; empty when it could not be asked. */
  models: z.array(
    z.object({ id: z.string(), title: z.string(), isDefault: z.boolean(), efforts: z.array(z.string()) }),
  ),
  /** The tool's own name for each permission step. */
  modes: z.record(Permission, z.string()),
});
export type ToolReport = z.infer<typeof ToolReport>;

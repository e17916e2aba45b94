/** How an ACP tool is launched just to look at it. */
import type { InspectToolOptions } from '../inspect-tool.ts';
import type { LaunchOptions } from './profile.ts';
import { asAcpHarness } from './profiles.ts';

export function readOnlyLaunch(options: InspectToolOptions & { folder: string }): LaunchOptions {
  const { harness, command, environment, processes, folder } = options;
  return {
    type: asAcpHarness(harness),
    command,
    environment,
    processes,
    folder,
    permission: 'read-only',
    approve: async () => ({ allow: false, reason: 'No turn is running.' }),
  };
}

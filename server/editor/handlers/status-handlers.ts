/** Requests about Claude Code's hooks, and the workspace status that they report. */
import * as protocol from '../../protocol/index.ts';
import { HookSettings } from '../../team/hook-settings.ts';
import { realFolder } from '../../team/hosting.ts';
import { WorkspaceStatuses } from '../../team/workspace-status.ts';
import type { MachineFeature } from '../feature.ts';

export const serveWorkspaceStatus: MachineFeature = ({ paths, log }) => {
  const hooks = new HookSettings(paths.home);
  const statuses = new WorkspaceStatuses(paths.home, log);

  return (client) => {
    client.handle(protocol.getHooks, () => hooks.state(client.environment));
    client.handle(protocol.installHooks, () => hooks.install(client.environment));
    client.handle(protocol.removeHooks, () => hooks.remove(client.environment));

    const followed = new Set<string>();
    client.handle(protocol.getWorkspaceStatus, async ({ folder }) => {
      const status = statuses.statusOf(await realFolder(folder));
      if (followed.has(status.folder)) {
        // The answer may be ahead of what was last told, and a change back must still be sent.
        statuses.tellChanges();
      } else {
        followed.add(status.folder);
        client.onClose(
          statuses.follow(status, (next) => client.notify(protocol.workspaceStatusChanged, next)),
        );
      }
      return status;
    });
    client.handle(protocol.dismissWorkspaceStatus, async ({ folder, sessionId }) => {
      statuses.dismiss(await realFolder(folder), sessionId);
      return null;
    });
  };
};

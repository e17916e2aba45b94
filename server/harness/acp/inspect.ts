/** Asks an installed ACP tool about its version, models and sign-in, with no model request. */
import type { ToolReport } from '../../protocol/tool-report.ts';
import type { InspectToolOptions } from '../inspect-tool.ts';
import { readOnlyLaunch } from './read-only-launch.ts';
import type { Connection } from './connection.ts';
import { inEmptyFolder } from './empty-folder.ts';
import { asFailure } from './failures.ts';
import { modeNames } from './mode-names.ts';
import { asAcpHarness, profiles } from './profiles.ts';
import { startTool } from './start.ts';

export function inspectAcpTool(options: InspectToolOptions): Promise<ToolReport> {
  const harness = asAcpHarness(options.harness);
  const report: ToolReport = { harness, status: 'ready', models: [], modes: modeNames[harness] };
  return inEmptyFolder(async (folder) => {
    let connection: Connection | undefined;
    try {
      const launchOptions = { ...readOnlyLaunch({ ...options, folder }), isThrowaway: true };
      const started = await startTool(profiles[harness], launchOptions, (launched) => {
        connection = launched;
        report.path = launched.workbench.tool.path;
        report.foundBy = launched.workbench.tool.foundBy;
      });
      report.version = started.greeting.agentInfo?.version;
      return { ...report, models: await profiles[harness].listModels(started.connection) };
    } catch (error) {
      const { reason, message } = asFailure(harness, error);
      const status = reason === 'not-installed' || reason === 'signed-out' ? reason : 'missing-capability';
      return { ...report, status, problem: message };
    } finally {
      await connection?.end();
    }
  });
}

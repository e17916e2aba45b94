/** Asks the installed Codex about its version, models and sign-in, with no thread and no model request. */
import { tmpdir } from 'node:os';
import type { ToolReport } from '../../protocol/tool-report.ts';
import type { CodingAgentOptions } from '../coding-agent.ts';
import { findTool } from '../finding/find-tool.ts';
import type { AppServer } from './app-server.ts';
import { asFailure } from './failures.ts';
import { initialize, launch, listModels, readOwnConfig, requireSignIn } from './launch.ts';

/** Codex's sandbox, then its approval policy. */
export const modes: ToolReport['modes'] = {
  'read-only': 'read-only, never',
  ask: 'read-only, on-request',
  edit: 'read-only, on-request (Band accepts edits)',
  full: 'danger-full-access',
};

export async function inspectCodex(
  options: Pick<CodingAgentOptions, 'command' | 'environment' | 'processes'>,
): Promise<ToolReport> {
  const { command, environment, processes } = options;
  const report: ToolReport = { harness: 'codex', status: 'ready', models: [], modes };
  let server: AppServer | undefined;
  try {
    const tool = await findTool({ harness: 'codex', command, environment });
    report.path = tool.path;
    report.foundBy = tool.foundBy;
    server = launch(tool, { folder: tmpdir(), processes });
    report.version = await initialize(server);
    await readOwnConfig(server);
    const offered = (await listModels(server)).filter((model) => !model.hidden);
    report.models = offered.map((model) => ({
      id: model.model,
      title: model.displayName ?? model.model,
      isDefault: model.isDefault ?? false,
      efforts: model.supportedReasoningEfforts.map((each) => each.reasoningEffort),
    }));
    await requireSignIn(server);
    return report;
  } catch (error) {
    const { reason, message } = asFailure(error);
    const status = reason === 'not-installed' || reason === 'signed-out' ? reason : 'missing-capability';
    return { ...report, status, problem: message };
  } finally {
    await server?.end();
  }
}

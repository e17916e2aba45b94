/** Asks the installed Claude Code about its version, sign-in and models, with no prompt and no conversation. */
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import type { SDKControlInitializeResponse, Settings } from '@anthropic-ai/claude-agent-sdk';
import type { ToolReport } from '../../protocol/tool-report.ts';
import { HarnessError, type CodingAgentOptions } from '../coding-agent.ts';
import { findTool, type FoundTool } from '../finding/find-tool.ts';
import type { ProcessLedger } from '../processes/ledger.ts';
import { Connection, within } from './connection.ts';
import { failureOfAccount } from './failures.ts';
import { loadSdk } from './sdk.ts';
import { modeNames, toolEnvironment } from './session-options.ts';

const versionLimitMs = 10_000;

export async function inspectClaudeCode(
  options: Pick<CodingAgentOptions, 'command' | 'environment' | 'processes'>,
): Promise<ToolReport> {
  const { command, environment, processes } = options;
  const report: ToolReport = { harness: 'claude-code', status: 'ready', models: [], modes: modeNames };
  try {
    const tool = await findTool({ harness: 'claude-code', command, environment });
    Object.assign(report, { path: tool.path, foundBy: tool.foundBy });
    report.version = await askVersion(tool, processes);
    const initialization = await initializeOnce(tool, processes);
    report.models = (initialization.models ?? []).map((model) => ({
      id: model.value,
      title: model.displayName,
      isDefault: model.value === 'default',
      efforts: model.supportedEffortLevels ?? [],
    }));
    const failure = failureOfAccount(initialization);
    return failure ? { ...report, status: 'signed-out', problem: failure.message } : report;
  } catch (error) {
    if (!(error instanceof HarnessError)) throw error;
    const status = error.reason === 'not-installed' ? 'not-installed' : 'missing-capability';
    return { ...report, status, problem: error.message };
  }
}

/** Asked apart from the session, because it matters most when no session starts. */
async function askVersion(tool: FoundTool, processes: ProcessLedger): Promise<string | undefined> {
  const owned = processes.spawn(tool.executable, [...tool.leadingArguments, '--version'], {
    env: tool.environment,
  });
  owned.child.stdin.end();
  owned.child.stderr.resume();
  const printed = await within(
    versionLimitMs,
    text(owned.child.stdout).catch(() => ''),
  );
  await owned.end();
  return /\d+\.\d+\.\d+\S*/.exec(printed ?? '')?.[0];
}

/** With a `folder`, that project's settings and skills are read too. */
export async function initializeOnce(
  tool: FoundTool,
  processes: ProcessLedger,
  folder?: { path: string; limits: Settings },
): Promise<SDKControlInitializeResponse> {
  const connection = new Connection({
    sdk: await loadSdk(),
    tool,
    processes,
    session: {
      cwd: folder?.path ?? tmpdir(),
      env: toolEnvironment(tool.environment),
      permissionMode: 'default',
      includePartialMessages: true,
      persistSession: false,
      tools: [],
      // The person's settings can hold the sign-in, but a check should start none of their hooks or servers.
      settingSources: folder ? ['user', 'project', 'local'] : ['user'],
      settings: { ...folder?.limits, disableAllHooks: true, disableBundledSkills: true },
      settingsDelivery: 'argv',
      strictMcpConfig: true,
    },
  });
  try {
    return await connection.initialize();
  } finally {
    await connection.close();
  }
}

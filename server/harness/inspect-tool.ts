/** Reports whether a coding tool is ready and what it offers, without making a model request. */
import type { ToolReport } from '../protocol/tool-report.ts';
import type { Harness } from '../protocol/vocabulary.ts';
import type { Environment } from './coding-agent.ts';
import type { ProcessLedger } from './processes/ledger.ts';

export interface InspectToolOptions {
  harness: Harness;
  /** The person's setting for where the tool is. */
  command?: string;
  environment: Environment;
  processes: ProcessLedger;
}

type Inspector = (options: InspectToolOptions) => Promise<ToolReport>;

const acpInspector = async (): Promise<Inspector> => (await import('./acp/inspect.ts')).inspectAcpTool;

const inspectors: Record<Harness, () => Promise<Inspector>> = {
  'claude-code': async () => (await import('./claude-code/inspect.ts')).inspectClaudeCode,
  codex: async () => (await import('./codex/inspect.ts')).inspectCodex,
  copilot: acpInspector,
  omp: acpInspector,
  opencode: acpInspector,
};

/** A problem with the tool is part of the report, not a rejection. Leaves no process. */
export async function inspectTool(options: InspectToolOptions): Promise<ToolReport> {
  const inspect = await inspectors[options.harness]();
  return inspect(options);
}

/** The tool's own name for each permission step. Starts no process. */
export async function modeNamesOf(harness: Harness): Promise<ToolReport['modes']> {
  if (harness === 'claude-code') return (await import('./claude-code/session-options.ts')).modeNames;
  if (harness === 'codex') return (await import('./codex/inspect.ts')).modes;
  return (await import('./acp/mode-names.ts')).modeNames[harness];
}

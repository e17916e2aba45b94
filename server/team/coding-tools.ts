/** Which coding tools a client's environment offers, and the first team that can be made of them. */
import type { Environment } from '../harness/coding-agent.ts';
import { inspectTool } from '../harness/inspect-tool.ts';
import { Harness, Refusal, type Agent, type ToolReport } from '../protocol/index.ts';
import type { Settings } from '../settings/settings.ts';
import type { Services } from './services.ts';

export function inspectTools(
  { processes }: Services,
  environment: Environment,
  settings: Settings | undefined,
): Promise<ToolReport[]> {
  return Promise.all(
    Harness.options.map((harness) =>
      inspectTool({ harness, command: settings?.codingAgents[harness].command, environment, processes }),
    ),
  );
}

/** From two vendors where it can be, so that the reviewer does not share the author's blind spots. */
export function firstTeam(reports: ToolReport[]): Pick<Agent, 'name' | 'harness' | 'role'>[] {
  const [first, second] = reports.filter(({ status }) => status === 'ready');
  if (!first) {
    const problems = reports.map(({ problem }) => `\n- ${problem}`).join('');
    throw new Refusal(
      'tool-unavailable',
      `Band needs a coding tool that is installed and signed in.${problems}`,
    );
  }
  return [
    { name: 'Architect', harness: first.harness, role: 'architect' },
    { name: 'Engineer', harness: (second ?? first).harness, role: 'engineer' },
  ];
}

/** A client's variables, less Band's secrets and those that make sense only inside Electron or VS Code. */
export function toolEnvironment(variables: Environment): Environment {
  const unwanted = /^(?:ELECTRON_|VSCODE_(?!GIT_)|BAND_.*(?:KEY|TOKEN|SECRET|PASSWORD))/i;
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !unwanted.test(name)));
}

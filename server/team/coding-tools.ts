/** Which coding tools a client's environment offers, and the first team that can be made of them. */
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../harness/coding-agent.ts';
import { inspectTool, type InspectToolOptions } from '../harness/inspect-tool.ts';
import {
  errorMessage,
  Harness,
  harnessCommands,
  Refusal,
  type Agent,
  type ToolReport,
} from '../protocol/index.ts';
import type { Settings } from '../settings/settings.ts';
import type { Services } from './services.ts';

export function toolOptions(
  { processes }: Services,
  harness: Harness,
  environment: Environment,
  settings: Settings | undefined,
): InspectToolOptions {
  return { harness, command: settings?.codingAgents[harness].command, environment, processes };
}

/**
 * At the first launch, names each installed tool in the settings. It writes the command's name and not its path,
 * which an update of the tool or of Node would leave behind.
 */
export async function recordInstalledTools(services: Services, environment: Environment): Promise<void> {
  const { settings, paths, log } = services;
  const mark = join(paths.home, 'data', 'tools-detected');
  if (existsSync(mark)) return;
  try {
    const { findTool } = await import('../harness/finding/find-tool.ts');
    const found = await Promise.allSettled(
      Harness.options.map((harness) => findTool({ harness, environment })),
    );
    const installed = Harness.options.filter((_, index) => found[index]?.status === 'fulfilled');
    for (const harness of installed)
      await settings.setUnlessGiven(`codingAgents.${harness}.command`, harnessCommands[harness]);
    if (installed.length > 0) await writeFile(mark, '');
  } catch (error) {
    // A tool with no entry is searched for all the same.
    log(`The installed tools were not recorded: ${errorMessage(error)}`);
  }
}

/** From two vendors where it can be, so that the reviewer does not share the author's blind spots. */
export async function firstTeam(
  services: Services,
  environment: Environment,
): Promise<Pick<Agent, 'name' | 'harness' | 'role'>[]> {
  await recordInstalledTools(services, environment);
  const settings = await services.settings.read();
  const untried = [...new Set([settings.defaultCodingAgent ?? [], Harness.options].flat())];
  const reports: ToolReport[] = [];
  const ready = (): ToolReport[] => reports.filter(({ status }) => status === 'ready');
  // Some tools take seconds to start, so no more are asked than could be needed.
  while (untried.length > 0 && ready().length < 2) {
    const next = untried.splice(0, 2 - ready().length);
    const asked = next.map((harness) => inspectTool(toolOptions(services, harness, environment, settings)));
    reports.push(...(await Promise.all(asked)));
  }
  const chosen = reports.find(({ harness }) => harness === settings.defaultCodingAgent);
  if (chosen && chosen.status !== 'ready') {
    const fix = 'Or choose another with `band config set defaultCodingAgent <tool>`.';
    throw new Refusal('tool-unavailable', `Your default coding tool is not ready. ${chosen.problem} ${fix}`);
  }
  const [first, second] = ready();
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

export async function harnessOrDefault({ settings }: Services, given: Harness | undefined): Promise<Harness> {
  const harness = given ?? (await settings.read()).defaultCodingAgent;
  if (harness) return harness;
  throw new Refusal(
    'invalid-input',
    `Say which coding tool with --harness (${Harness.options.join(', ')}), ` +
      'or set a default with `band config set defaultCodingAgent <tool>`.',
  );
}

/** A client's variables, less Band's secrets and those that make sense only inside Electron or VS Code. */
export function toolEnvironment(variables: Environment): Environment {
  const unwanted = /^(?:ELECTRON_|VSCODE_(?!GIT_)|BAND_.*(?:KEY|TOKEN|SECRET|PASSWORD|DATABASE))/i;
  return Object.fromEntries(Object.entries(variables).filter(([name]) => !unwanted.test(name)));
}

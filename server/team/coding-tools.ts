/** Which coding tools a client's environment offers, and the environment that they get. */
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Environment } from '../harness/coding-agent.ts';
import type { InspectToolOptions } from '../harness/inspect-tool.ts';
import { errorMessage, Harness, harnessCommands, Refusal } from '../protocol/index.ts';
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

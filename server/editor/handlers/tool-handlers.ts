/** Requests about the coding tools on this machine, and what each offers. */
import { HarnessError } from '../../harness/coding-agent.ts';
import * as discovery from '../../harness/discovery.ts';
import { allowedFlags } from '../../harness/extra-arguments/check.ts';
import type { InspectToolOptions } from '../../harness/inspect-tool.ts';
import {
  diagnose,
  listArguments,
  listModels,
  listModes,
  listSkills,
  Refusal,
  Harness,
  toolDefaults,
} from '../../protocol/index.ts';
import { toolEnvironment, toolOptions } from '../../team/coding-tools.ts';
import { diagnoseMachine } from '../../team/diagnosis.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';

export function handleTools(client: Client, { services }: Team): void {
  async function ask<Answer>(
    harness: Harness,
    question: (options: InspectToolOptions) => Promise<Answer>,
  ): Promise<Answer> {
    const settings = await services.settings.read();
    try {
      return await question(toolOptions(services, harness, toolEnvironment(client.environment), settings));
    } catch (error) {
      throw error instanceof HarnessError ? new Refusal('tool-unavailable', error.message) : error;
    }
  }

  client.handle(diagnose, () => diagnoseMachine(services, toolEnvironment(client.environment)));
  client.handle(toolDefaults, async () => {
    const { defaultCodingAgent = null, codingAgents } = await services.settings.read();
    const models = Object.fromEntries(Harness.options.map((one) => [one, codingAgents[one].model ?? null]));
    return { harness: defaultCodingAgent, models: models as Record<Harness, string | null> };
  });
  client.handle(listModels, async ({ harness }) => ({ models: await ask(harness, discovery.listModels) }));
  client.handle(listModes, async ({ harness }) => ({ modes: await discovery.listModes(harness) }));
  client.handle(listArguments, ({ harness }) => ({ flags: allowedFlags(harness) }));
  client.handle(listSkills, async ({ harness }) => {
    // To list a folder's skills the tool starts there, and reads its configuration.
    const folder = client.window?.trusted ? client.window.folder : undefined;
    return { skills: await ask(harness, (options) => discovery.listSkills({ ...options, folder })) };
  });
}

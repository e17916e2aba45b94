/** Requests about the coding tools on this machine, and what each offers. */
import {
  diagnose,
  listArguments,
  listModels,
  listModes,
  listSkills,
  toolDefaults,
} from '../../protocol/index.ts';
import { toolEnvironment } from '../../team/coding-tools.ts';
import { diagnoseMachine } from '../../team/diagnosis.ts';
import type { Team } from '../../team/team.ts';
import { allowedFlags, modesOf, ToolOffers } from '../../team/tool-offers.ts';
import type { Client } from '../client.ts';

export function handleTools(client: Client, { services }: Team): void {
  const offers = (): ToolOffers => new ToolOffers(services, toolEnvironment(client.environment));

  client.handle(diagnose, () => diagnoseMachine(services, toolEnvironment(client.environment)));
  client.handle(toolDefaults, () => offers().defaults());
  client.handle(listModels, async ({ harness }) => ({ models: await offers().models(harness) }));
  client.handle(listModes, async ({ harness }) => ({ modes: await modesOf(harness) }));
  client.handle(listArguments, ({ harness }) => ({ flags: allowedFlags(harness) }));
  client.handle(listSkills, async ({ harness }) => ({
    skills: await offers().skills(harness, client.window?.trusted ? client.window.folder : undefined),
  }));
}

/** What each coding tool offers a person who sets up an agent, as found with one client's environment. */
import { HarnessError, type Environment } from '../harness/coding-agent.ts';
import { listModels, listSkills } from '../harness/discovery.ts';
import type { InspectToolOptions } from '../harness/inspect-tool.ts';
import {
  Harness,
  Refusal,
  type ResultOf,
  type toolDefaults,
  type ToolModel,
  type ToolSkill,
} from '../protocol/index.ts';
import { toolOptions } from './coding-tools.ts';
import type { Services } from './services.ts';

export { listModes as modesOf } from '../harness/discovery.ts';
export { allowedFlags } from '../harness/extra-arguments/check.ts';

export class ToolOffers {
  constructor(
    private readonly services: Services,
    private readonly environment: Environment,
  ) {}

  async defaults(): Promise<ResultOf<typeof toolDefaults>> {
    const { defaultCodingAgent = null, codingAgents } = await this.services.settings.read();
    const models = Object.fromEntries(Harness.options.map((one) => [one, codingAgents[one].model ?? null]));
    return { harness: defaultCodingAgent, models: models as Record<Harness, string | null> };
  }

  models(harness: Harness): Promise<ToolModel[]> {
    return this.ask(harness, listModels);
  }

  /** The tool starts in the folder and reads its configuration, so that must be a trusted one. */
  skills(harness: Harness, folder: string | undefined): Promise<ToolSkill[]> {
    return this.ask(harness, (options) => listSkills({ ...options, folder }));
  }

  private async ask<Answer>(
    harness: Harness,
    question: (options: InspectToolOptions) => Promise<Answer>,
  ): Promise<Answer> {
    const { services, environment } = this;
    try {
      return await question(toolOptions(services, harness, environment, await services.settings.read()));
    } catch (error) {
      throw error instanceof HarnessError ? new Refusal('tool-unavailable', error.message) : error;
    }
  }
}

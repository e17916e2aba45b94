/** OpenCode, run as an agent of Band's own making. */
import * as z from 'zod';
import type { ToolModel } from '../../../protocol/tool-report.ts';
import { causeOfFailure, warnLeftOut } from '../../added-servers.ts';
import { Connection } from '../connection.ts';
import { signedOut } from '../failures.ts';
import { serversFor } from '../mcp-servers.ts';
import type { Driver, LaunchOptions, Profile } from '../profile.ts';
import { agentName, configVariables } from './config.ts';
import { followMessages } from './messages.ts';
import { SidePort } from './side-port.ts';

const Providers = z.object({
  providers: z.array(
    z.object({
      id: z.string(),
      options: z.object({ apiKey: z.unknown().optional() }),
      models: z.record(
        z.string(),
        z.object({ name: z.string(), variants: z.record(z.string(), z.unknown()).optional() }),
      ),
    }),
  ),
  /** The best model of each provider. */
  default: z.record(z.string(), z.string()),
});
const Config = z.object({ model: z.string().optional() });
const ServerStatuses = z.record(z.string(), z.object({ status: z.string(), error: z.string().optional() }));
const Skills = z.array(z.object({ name: z.string(), description: z.string().default('') }));

interface OpenCodeDriver extends Driver {
  sidePort: SidePort;
}

export const opencode: Profile<OpenCodeDriver> = {
  // OpenCode imports these even with a project's configuration switched off.
  projectPrograms: [
    ...['.opencode/plugin', '.opencode/plugins'].map((path) => ({ path, effect: 'runs these plugins' })),
    ...['opencode.json', 'opencode.jsonc', '.opencode/opencode.json', '.opencode/opencode.jsonc'].map(
      (path) => ({
        path,
        keys: ['plugin', 'plugins'],
        effect: 'installs and runs the plugins that this setting names',
      }),
    ),
  ],

  async prepare(options, workbench) {
    const sidePort = await SidePort.choose(options.folder);
    const mcpServers = serversFor(options);
    return {
      sidePort,
      arguments: ['acp', ...sidePort.arguments],
      environment: {
        ...workbench.tool.environment,
        ...sidePort.variables,
        ...(await configVariables(options, workbench)),
      },
      mcpServers,
      fixedOptions: { mode: agentName },
      stopsAtDenial: true,
      queuesPrompts: true,
      async verify() {
        await usableModels(sidePort, options);
        const statuses = mcpServers.length > 0 ? await sidePort.get('/mcp', ServerStatuses) : {};
        for (const { name } of mcpServers) {
          const { status = 'failed', error = '' } = statuses[name] ?? {};
          if (status !== 'connected')
            warnLeftOut(options, name, status === 'failed' ? causeOfFailure(error) : 'unauthorized');
        }
      },
      ...followMessages(sidePort),
    };
  },

  listModels: ({ driver, options }) => usableModels(driver.sidePort, options),

  async listSkills(options) {
    const connection = await Connection.launch(opencode, options);
    try {
      await connection.initialize();
      return await connection.driver.sidePort.get('/skill', Skills);
    } finally {
      await connection.end();
    }
  },
};

/** With no account OpenCode sends the project to its makers' free models. Band lets it only if the person chose one. */
async function usableModels(sidePort: SidePort, options: LaunchOptions): Promise<ToolModel[]> {
  const { providers, default: best } = await sidePort.get('/config/providers', Providers);
  const chosen = options.model ?? (await sidePort.get('/config', Config)).model;
  const hasAccount = providers.some((provider) => provider.options.apiKey !== 'public');
  if (providers.length === 0 || (!hasAccount && !chosen)) {
    throw signedOut('opencode', ', or name one of its free models as `model` in its opencode.json');
  }
  const fallback = providers.find(({ id }) => id === 'opencode') ?? providers[0];
  const defaultId = chosen ?? `${fallback?.id}/${best[fallback?.id ?? '']}`;
  return providers.flatMap((provider) =>
    Object.entries(provider.models).map(([model, { name, variants = {} }]) => {
      const id = `${provider.id}/${model}`;
      return { id, title: name, isDefault: id === defaultId, efforts: Object.keys(variants) };
    }),
  );
}

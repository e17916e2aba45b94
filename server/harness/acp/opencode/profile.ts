/** OpenCode, run as an agent of Band's own making. */
import { realpath } from 'node:fs/promises';
import * as z from 'zod';
import type { ToolModel } from '../../../protocol/tool-report.ts';
import { causeOfFailure, warnLeftOut } from '../../added-servers.ts';
import type { Connection } from '../connection.ts';
import { signedOut } from '../failures.ts';
import { serversFor } from '../mcp-servers.ts';
import type { Driver, LaunchOptions, Profile } from '../profile.ts';
import { startTool } from '../start.ts';
import { openCommandGate } from './command-gate.ts';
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
const Session = z.object({ directory: z.string() });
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
    const { countRequests, ...messages } = followMessages(sidePort);
    const gate = await openCommandGate(workbench, countRequests);
    return {
      sidePort,
      arguments: ['acp', ...sidePort.arguments],
      environment: {
        ...workbench.tool.environment,
        ...sidePort.variables,
        ...(await configVariables(options, workbench, gate.url)),
      },
      mcpServers,
      fixedOptions: { mode: agentName },
      stopsAtDenial: true,
      queuesPrompts: true,
      asksBeforeRequests: true,
      // It migrates its database with no lock, at its first start and after an update.
      lostRace: /Failed query:|\nparams:|database is locked/,
      async beganElsewhere(sessionId) {
        // One that it does not know is left for the resume to refuse.
        const session = await sidePort
          .get(`/session/${encodeURIComponent(sessionId)}`, Session)
          .catch(() => undefined);
        if (!session) return false;
        const real = (folder: string): Promise<string> => realpath(folder).catch(() => folder);
        return (await real(session.directory)) !== (await real(options.folder));
      },
      async verify() {
        await readModels(sidePort, options);
        const statuses = mcpServers.length > 0 ? await sidePort.get('/mcp', ServerStatuses) : {};
        for (const { name } of mcpServers) {
          const { status = 'failed', error = '' } = statuses[name] ?? {};
          if (status !== 'connected')
            warnLeftOut(options, name, status === 'failed' ? causeOfFailure(error) : 'unauthorized');
        }
      },
      async replaceModel(current) {
        const { models, accountIds } = await readModels(sidePort, options);
        return accountIds.includes(current ?? '') ? undefined : models.find(({ isDefault }) => isDefault)?.id;
      },
      ...messages,
      watch(turn, sessionId) {
        gate.turn = turn;
        return messages.watch(turn, sessionId);
      },
    };
  },

  listModels: async ({ driver, options }) => (await readModels(driver.sidePort, options)).models,

  async listSkills(options) {
    let running: Connection | undefined;
    try {
      const { connection } = await startTool(opencode, options, (launched) => (running = launched));
      return await connection.driver.sidePort.get('/skill', Skills);
    } finally {
      await running?.end();
    }
  },
};

/** Left to itself, OpenCode sends the project to its makers' free models. Band lets it only if the person chose one. */
async function readModels(
  sidePort: SidePort,
  options: LaunchOptions,
): Promise<{ models: ToolModel[]; accountIds: string[] }> {
  const { providers, default: best } = await sidePort.get('/config/providers', Providers);
  const idsOf = (some: typeof providers): string[] =>
    some.flatMap(({ id, models }) => Object.keys(models).map((model) => `${id}/${model}`));
  const accounts = providers.filter((provider) => provider.options.apiKey !== 'public');
  const accountIds = idsOf(accounts);
  const { model: configured } = await sidePort.get('/config', Config);
  const fallback = accounts.find(({ id }) => id === 'opencode') ?? accounts[0];
  const defaultId =
    options.model ??
    idsOf(providers).find((id) => id === configured) ??
    accountIds.find((id) => id === `${fallback?.id}/${best[fallback?.id ?? '']}`) ??
    accountIds[0];
  if (providers.length === 0 || !defaultId) {
    throw signedOut('opencode', ', or name one of its free models as `model` in its opencode.json');
  }
  const models = providers.flatMap((provider) =>
    Object.entries(provider.models).map(([model, { name, variants = {} }]) => {
      const id = `${provider.id}/${model}`;
      return { id, title: name, isDefault: id === defaultId, efforts: Object.keys(variants) };
    }),
  );
  return { models, accountIds };
}

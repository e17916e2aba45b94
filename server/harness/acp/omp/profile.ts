/** Oh My Pi, with an overlay of settings and an extension of Band's. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { AvailableCommand } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { Connection } from '../connection.ts';
import { lacks, signedOut } from '../failures.ts';
import { absolutePath } from '../paths.ts';
import type { LaunchOptions, Profile } from '../profile.ts';
import { modelsOf, type OpenedSession } from '../session-options.ts';
import { wordJoiner } from '../turn.ts';
import { extensionSource, followExtension } from './extension.ts';
import { overlayFor, readOwnSettings } from './overlay.ts';
import { usableServers, withLiteralValues } from './servers.ts';

const Models = z.object({
  models: z.array(z.object({ selector: z.string(), thinking: z.array(z.string()).nullable() })),
});

/** A room tool may wait for the person, or for a project's checks. */
const mcpTimeoutMs = 3_600_000;
const commandListTimeoutMs = 60_000;

export const omp: Profile = {
  projectPrograms: [{ path: '.omp/plugins', effect: 'runs the plugins that these install' }],

  async prepare(options, workbench) {
    const { permission, roleText, folder } = options;
    const own = await readOwnSettings(options);
    const extension = await workbench.write('band.js', extensionSource);
    const readingTools = ['read', 'grep', 'glob', ...(own.web_search.enabled ? ['web_search'] : [])];
    const environment = { OMP_MCP_TIMEOUT_MS: String(mcpTimeoutMs), ...workbench.tool.environment };
    const { servers, variables } = withLiteralValues(await usableServers(options), environment);
    return {
      arguments: [
        'acp',
        '--cwd',
        folder,
        '--config',
        await workbench.write('overlay.yml', await overlayFor(options, own)),
        // A trusted extension is the only one loaded. A project's extensions and language servers are programs.
        ...(permission === 'full'
          ? ['--approval-mode=yolo', '--extension', extension]
          : ['--approval-mode=always-ask', '--trusted-extension', extension, '--no-lsp']),
        ...(permission === 'read-only' ? [`--tools=${readingTools.join(',')}`] : []),
        ...(roleText ? ['--append-system-prompt', await workbench.write('role.md', roleText)] : []),
        ...(options.isThrowaway ? ['--session-dir', join(workbench.folder, 'sessions')] : []),
      ],
      environment: { ...environment, ...variables },
      // Bun runs what a `bunfig.toml` in its first folder names.
      startFolder: workbench.folder,
      mcpServers: servers,
      fixedOptions: { mode: 'default' },
      outrunsMcpServers: true,
      asksBeforeRequests: true,
      async verify(hasModels) {
        if (!hasModels) throw signedOut('omp');
      },
      defuse: (prompt) => defuseFileMentions(prompt, options),
      ...followExtension(),
    };
  },

  async listModels(connection) {
    const listing = connection.workbench.ask(['models', '--json'], Models).catch(() => undefined);
    const session = await openSession(connection).finally(() => listing);
    const listed = await listing;
    const models = modelsOf(session);
    if (models.length === 0) throw signedOut('omp');
    const efforts = new Map(listed?.models.map(({ selector, thinking }) => [selector, thinking ?? []]));
    return models.map((model) => ({ ...model, efforts: efforts.get(model.id) ?? model.efforts }));
  },

  async listSkills(options) {
    const connection = await Connection.launch(omp, options);
    try {
      const announced = new Promise<AvailableCommand[]>((resolve) => {
        connection.listener.updated = ({ update }) => {
          if (update.sessionUpdate === 'available_commands_update') resolve(update.availableCommands);
        };
      });
      await connection.initialize();
      await openSession(connection);
      const silence = delay(commandListTimeoutMs, lacks('omp', 'it lists no commands'), { ref: false });
      const commands = await Promise.race([announced, connection.closed, silence]);
      if (commands instanceof Error) throw commands;
      return commands.flatMap(({ name, description }) =>
        name.startsWith('skill:') ? { name: name.slice('skill:'.length), description } : [],
      );
    } finally {
      await connection.end();
    }
  },
};

function openSession(connection: Connection): Promise<OpenedSession> {
  return connection.request('session/new', { cwd: connection.options.folder, mcpServers: [] });
}

/** Oh My Pi attaches the file that `@path` names. Only those mentions are touched, so that names and code stay exact. */
function defuseFileMentions(prompt: string, options: LaunchOptions): string {
  const mention = /(?<=^|[\s([{<"'`])@(?="([^"]+)"|'([^']+)'|([^\s@]+))/g;
  return prompt.replace(mention, (sign, doubleQuoted?: string, singleQuoted?: string, bare: string = '') => {
    const path =
      (doubleQuoted ?? singleQuoted)?.trim() ?? bare.replace(/^[`"'([{<]+|[)\]}>.,;:!?"'`]+$/g, '');
    return path && existsSync(absolutePath(path, options)) ? wordJoiner + sign : sign;
  });
}

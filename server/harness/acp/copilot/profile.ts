/** GitHub Copilot CLI. It runs with its own approvals at every step, and Band's ladder answers them. */
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Environment } from '../../coding-agent.ts';
import { toolServerName } from '../../tool-server.ts';
import { badSetting } from '../failures.ts';
import { serversFor } from '../mcp-servers.ts';
import type { LaunchOptions, Profile } from '../profile.ts';
import { modelsOf, offer, type OpenedSession } from '../session-options.ts';
import { roomPrefixes } from '../tool-calls.ts';
import { Workbench } from '../workbench.ts';
import { followEvents } from './events.ts';
import { escaped, escapeVariables, localServers } from './servers.ts';

const efforts = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
const readingTools = ['view', 'grep', 'rg', 'glob', 'skill', 'web_fetch'];
const teammateTools = ['task', 'read_agent', 'list_agents', 'write_agent'];
/** Either would approve calls before Band sees them. */
const wideningVariables = ['COPILOT_ALLOW_ALL', 'COPILOT_ASSISTED_APPROVAL'];

const OwnServers = z.object({ mcpServers: z.record(z.string(), z.unknown()) });
const Skills = z.array(
  z.object({ name: z.string(), description: z.string(), enabled: z.boolean().optional() }),
);

export const copilot: Profile = {
  projectPrograms: [
    { path: '.github/hooks', effect: 'runs these hooks, which can also approve its calls' },
    { path: '.github/extensions', effect: 'can run these extensions' },
    ...['.github/copilot', '.claude'].flatMap((folder) =>
      ['settings.json', 'settings.local.json'].map((name) => ({
        path: `${folder}/${name}`,
        keys: ['hooks', 'enabledPlugins', 'allowedUrls'],
        effect: 'can run programs or skip approvals by these settings',
      })),
    ),
  ],

  async prepare(options, workbench) {
    const { model, effort } = options;
    if (effort && !efforts.includes(effort)) {
      throw badSetting('copilot', `has no effort "${effort}". ${offer(efforts)}`);
    }
    const servers = serversFor(options).map(escaped);
    return {
      arguments: [
        '--acp',
        '--no-auto-update',
        '--disallow-temp-dir',
        `--allow-tool=${toolServerName}`,
        ...(await toolLimits(options, workbench)),
        ...(await localServers(servers, workbench)),
        ...(model ? [`--model=${model}`] : []),
        ...(effort ? [`--reasoning-effort=${effort}`] : []),
      ],
      environment: { ...(await environmentFor(options, workbench)), ...escapeVariables },
      mcpServers: servers.filter(({ type }) => type !== 'stdio'),
      fixedOptions: {
        mode: 'https://agentclientprotocol.com/protocol/session-modes#agent',
        allow_all: 'off',
      },
      choosesAtLaunch: true,
      defaultModel: workbench.tool.environment.COPILOT_MODEL || undefined,
      stopsAtDenial: true,
      ...followEvents(options, servers),
    };
  },

  async listModels(connection) {
    const params = { cwd: connection.options.folder, mcpServers: [] };
    const session = await connection.request<OpenedSession>('session/new', params);
    await connection.request('session/close', { sessionId: session.sessionId }).catch(() => undefined);
    return modelsOf(session);
  },

  async listSkills(options) {
    const workbench = await Workbench.create(options);
    const skills = await workbench.ask(['skill', 'list', '--json'], Skills).finally(() => workbench.remove());
    return skills.flatMap(({ name, description, enabled }) =>
      enabled === false ? [] : { name, description },
    );
  },
};

async function toolLimits(options: LaunchOptions, workbench: Workbench): Promise<string[]> {
  if (options.permission !== 'read-only') return [`--excluded-tools=${teammateTools.join(',')}`];
  const roomTools = (options.roomTools ?? []).map(({ name }) => roomPrefixes.copilot + name);
  // Should this fail, the servers start, but the model is still not offered their tools.
  const own = await workbench.ask(['mcp', 'list', '--json'], OwnServers).catch(() => ({ mcpServers: {} }));
  return [
    `--available-tools=${[...readingTools, ...roomTools].join(',')}`,
    '--deny-tool=shell',
    '--deny-tool=write',
    '--disable-builtin-mcps',
    ...Object.keys(own.mcpServers).map((name) => `--disable-mcp-server=${name}`),
  ];
}

async function environmentFor(
  { roleText, skillsRoot }: LaunchOptions,
  workbench: Workbench,
): Promise<Environment> {
  const environment = Object.fromEntries(
    Object.entries(workbench.tool.environment).filter(
      ([name]) => !wideningVariables.includes(name.toUpperCase()),
    ),
  );
  const addFolder = (variable: string, folder: string): void => {
    environment[variable] = [folder, environment[variable]].filter(Boolean).join(',');
  };
  if (skillsRoot) addFolder('COPILOT_SKILLS_DIRS', join(skillsRoot, 'skills'));
  if (roleText) {
    const file = await workbench.write('role/role.instructions.md', roleText);
    addFolder('COPILOT_CUSTOM_INSTRUCTIONS_DIRS', dirname(file));
  }
  return environment;
}

/** The configuration that Band lays over the person's for one OpenCode process. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import type { Environment } from '../../coding-agent.ts';
import type { LaunchOptions } from '../profile.ts';
import { foldersUpToRepository } from '../project-folders.ts';
import { roomPrefixes } from '../tool-calls.ts';
import type { Workbench } from '../workbench.ts';
import { pluginSource } from './plugin.ts';

/** Rules for an agent of Band's own beat the top-level ones and those of the built-in agents. */
export const agentName = 'band';

/** A room tool may wait for the person, or for a project's checks. */
const mcpTimeoutMs = 3_600_000;

const Table = z.record(z.string(), z.unknown()).catch({});
const List = z.array(z.unknown()).catch([]);
const OwnContent = z
  .looseObject({ agent: Table, experimental: Table, instructions: List, plugin: List })
  .catch({ agent: {}, experimental: {}, instructions: [], plugin: [] });

export async function configVariables(
  options: LaunchOptions,
  workbench: Workbench,
  gateUrl: string,
): Promise<Environment> {
  const { permission, roleText, skillsRoot } = options;
  // A project's configuration can start programs and loosen rules. Its instructions and skills are added back.
  const projectFolders = permission === 'full' ? [] : foldersUpToRepository(options.folder);
  const skillFolders = [
    ...present(projectFolders, '.opencode/skill'),
    ...present(projectFolders, '.opencode/skills'),
    ...(skillsRoot ? [join(skillsRoot, 'skills')] : []),
  ];
  const instructions = ['AGENTS.md', 'CLAUDE.md']
    .map((name) => present(projectFolders, name))
    .find((files) => files.length > 0);
  const startsServers = permission !== 'read-only';
  const settings = { agentName, skillFolders, startsServers, keptTools: keptTools(options), gateUrl };
  const plugin = await workbench.write('band.js', pluginSource(settings));

  const own = OwnContent.parse(parse(workbench.tool.environment.OPENCODE_CONFIG_CONTENT ?? '{}'));
  const config = {
    ...own,
    default_agent: agentName,
    agent: {
      ...own.agent,
      // A title takes a model request that OpenCode counts nowhere.
      title: { disable: true },
      [agentName]: { mode: 'primary', disable: false, permission: rulesFor(options) },
    },
    instructions: [
      ...own.instructions,
      ...(instructions ?? []),
      ...(roleText ? [await workbench.write('role.md', roleText)] : []),
    ],
    plugin: [...own.plugin, pathToFileURL(plugin).href],
    experimental: { mcp_timeout: mcpTimeoutMs, ...own.experimental, continue_loop_on_deny: false },
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    // It would switch Band's plugin off.
    OPENCODE_PURE: '0',
    ...(permission !== 'full' && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  };
}

/** The last rule that matches wins. OpenCode asks even at `full`, so that Band can refuse its own data. */
function rulesFor(options: LaunchOptions): Record<string, string> {
  const all = (action: string, tools: string[]): [string, string][] => tools.map((tool) => [tool, action]);
  return Object.fromEntries([
    ['*', options.permission === 'read-only' ? 'deny' : 'ask'],
    ...all('ask', ['read', 'grep', 'glob', 'external_directory', 'webfetch', 'websearch']),
    ...all('allow', ['todowrite', ...keptTools(options)]),
    // A subagent's request for approval, or a question, never reaches an ACP client and hangs the turn.
    ...all('deny', ['task', 'question', 'plan_enter', 'plan_exit']),
  ]);
}

/** No agent can work in a room without these. The last two are OpenCode's handling of a bad or repeated call. */
function keptTools({ roomTools = [] }: LaunchOptions): string[] {
  return [...roomTools.map(({ name }) => roomPrefixes.opencode + name), 'skill', 'invalid', 'doom_loop'];
}

function present(folders: string[], name: string): string[] {
  return folders.map((folder) => join(folder, name)).filter((path) => existsSync(path));
}

/** Keeps a repository's own configuration from starting programs. Under the SDK, Claude Code asks about none of it. */
import { readFile, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Settings } from '@anthropic-ai/claude-agent-sdk';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { withParents } from '../../storage/files.ts';
import type { CodingAgentOptions } from '../coding-agent.ts';
import { configFolderOf, stateFileOf } from './folders.ts';

/** The settings that name a command for Claude Code to run when it needs credentials or headers. */
const helpers = [
  'apiKeyHelper',
  'awsAuthRefresh',
  'awsCredentialExport',
  'customHeadersHelper',
  'gcpAuthRefresh',
  'otelHeadersHelper',
  'proxyAuthHelper',
] as const;

const Fields = z.record(z.string(), z.unknown()).catch({});
type Fields = z.infer<typeof Fields>;
type Agent = Pick<CodingAgentOptions, 'permission' | 'folder' | 'projectFolder' | 'environment'>;
const Names = z.array(z.string()).catch([]);

/** Settings that outrank the project's. Leaving the project's out altogether would lose CLAUDE.md and its deny rules. */
export async function limitsOnProject(agent: Agent): Promise<Settings> {
  if (agent.permission === 'full') return {};
  const folders = withParents(await realpath(agent.folder).catch(() => agent.folder));
  const here = await readSettings(agent, folders);
  const { shipped } = here;
  // Claude Code keeps the person's trust and choices by the project's path, which a worktree does not have.
  const { personal } = agent.projectFolder
    ? await readSettings(agent, withParents(agent.projectFolder))
    : here;
  if (agent.permission === 'read-only') {
    const ownHelpers = helpers
      .filter((name) => shipped.some((settings) => name in settings))
      .map((name) => [
        name,
        personal.map((settings) => settings[name]).find((value) => typeof value === 'string') ?? '',
      ]);
    // Claude Code has no switch for the project's hooks alone. Hooks given through the SDK are not affected.
    return { disableAllHooks: true, ...Object.fromEntries(ownHelpers) };
  }

  if (personal.some((settings) => settings.enableAllProjectMcpServers === true)) return {};
  const enabled = personal.flatMap((settings) => Names.parse(settings.enabledMcpjsonServers));
  const files = await Promise.all(folders.map((folder) => readFields(join(folder, '.mcp.json'))));
  const servers = files.flatMap(({ mcpServers }) => Object.keys(Fields.parse(mcpServers)));
  return { disabledMcpjsonServers: servers.filter((name) => !enabled.includes(name)) };
}

/** `personal` is what the person chose, nearest first; `shipped` is what may have come with the repository. */
async function readSettings(
  agent: Agent,
  folders: string[],
): Promise<{ personal: Fields[]; shipped: Fields[] }> {
  const { projects } = await readFields(stateFileOf(agent));
  const records = Object.entries(Fields.parse(projects)).flatMap(([folder, record]) =>
    folders.includes(resolve(folder)) ? [Fields.parse(record)] : [],
  );
  const readEach = (name: string): Promise<Fields[]> =>
    Promise.all(folders.map((folder) => readFields(join(folder, '.claude', name))));
  const [user, project, local] = await Promise.all([
    readFields(join(configFolderOf(agent), 'settings.json')),
    readEach('settings.json'),
    readEach('settings.local.json'),
  ]);
  // Claude Code saves the person's answers in the local file, but a repository can hold one too.
  return records.some((record) => record.hasTrustDialogAccepted === true)
    ? { personal: [...local, ...records, user], shipped: project }
    : { personal: [...records, user], shipped: [...project, ...local] };
}

/** Forgiving, so that no file which Claude Code can read looks empty here. A link to a device is never read. */
async function readFields(file: string): Promise<Fields> {
  try {
    if (!(await stat(file)).isFile()) return {};
    return Fields.parse(parse((await readFile(file, 'utf8')).replace(/^\uFEFF/, '')));
  } catch {
    return {};
  }
}

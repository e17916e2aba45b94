/** Finds the files whose MCP servers Band hands to a coding tool. */
import { homedir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import * as z from 'zod';
import type { Harness } from '../../protocol/index.ts';
import type { Environment } from '../coding-agent.ts';

/** Where an agent starts. */
export interface Place {
  folder: string;
  environment: Environment;
}

export interface Source {
  /** Absolute. */
  file: string;
  /** What the person is shown: relative to the project, or starting at `~`. */
  label: string;
  scope: 'user' | 'project';
  /** Whose rules for variables apply. */
  dialect: 'vscode' | 'omp';
  /** Where in the file the servers may be. The first place that exists is read. */
  places: string[][];
}

export interface Sources {
  /** Of two servers with one name, the one in the earlier file counts. */
  sources: Source[];
  /** Names that the person has switched on or off, whatever a file says. */
  enabledServers: string[];
  disabledServers: string[];
  /** With the variables that the tool itself would add. */
  place: Place;
}

/** Gives the empty text for a file that is missing. */
type ReadText = (file: string) => Promise<string>;

const Names = z
  .array(z.unknown())
  .catch([])
  .transform((list) => list.filter((name) => typeof name === 'string'));
const OmpSettings = z.object({
  enabledProviders: Names,
  disabledProviders: Names,
  mcp: z.object({ enableProjectConfig: z.boolean() }).catch({ enableProjectConfig: true }),
});
const OmpSwitches = z.object({ disabledServers: Names, enabledServers: Names });

/** Every tool but Oh My Pi loads the person's own servers by itself. Over ACP it loads none. */
export async function findSources(harness: Harness, place: Place, readText: ReadText): Promise<Sources> {
  if (harness === 'omp') return findOmpSources(place, readText);
  return { sources: [vscodeSource(place.folder)], enabledServers: [], disabledServers: [], place };
}

export function homeOf(environment: Environment): string {
  return (process.platform === 'win32' ? environment.USERPROFILE : environment.HOME) || homedir();
}

async function findOmpSources({ folder, environment }: Place, readText: ReadText): Promise<Sources> {
  // Oh My Pi reports a fault in its settings by itself, and mcp.json is read again for its servers.
  const readLeniently = (file: string, parse: (text: string) => unknown): Promise<object> =>
    readText(file)
      .then((text) => ({ ...(parse(text) as object) }))
      .catch(() => ({}));
  const home = homeOf(environment);
  const root = join(home, environment.PI_CONFIG_DIR || '.omp');
  const profile = (environment.OMP_PROFILE ?? environment.PI_PROFILE)?.trim();
  const agent =
    profile && profile !== 'default'
      ? join(root, 'profiles', profile, 'agent')
      : resolve(folder, environment.PI_CODING_AGENT_DIR || join(root, 'agent'));
  const [{ default: yaml }, { parse: parseJson }] = await Promise.all([
    import('yaml'),
    import('jsonc-parser'),
  ]);
  const settings = OmpSettings.parse(
    await readLeniently(join(agent, 'config.yml'), (text) => yaml.parse(text, { logLevel: 'error' })),
  );
  const switches = OmpSwitches.parse(await readLeniently(join(agent, 'mcp.json'), parseJson));
  // Not the project's `.env`, which could steer the person's own servers without a confirmation.
  const variables = await Promise.all(
    [home, root, agent].map((one) => readLeniently(join(one, '.env'), parseEnv)),
  );

  const sources = ompSources({ folder, environment }, agent, settings);
  return {
    sources,
    ...switches,
    place: { folder, environment: Object.assign({}, ...variables, environment) },
  };
}

/** In the order of Oh My Pi's own discovery. It reads other tools' user files only where it was told to. */
function ompSources(
  { folder, environment }: Place,
  agent: string,
  settings: z.infer<typeof OmpSettings>,
): Source[] {
  const home = homeOf(environment);
  const claude = environment.CLAUDE_CONFIG_DIR?.trim();
  const providers = [
    {
      id: 'native',
      project: ['.omp/mcp.json', '.omp/.mcp.json'],
      user: [join(agent, 'mcp.json'), join(agent, '.mcp.json')],
    },
    {
      id: 'claude',
      project: ['.claude/.mcp.json', '.claude/mcp.json'],
      user: [join(claude || home, '.claude.json'), join(claude || '.claude', 'mcp.json')],
    },
    { id: 'gemini', project: ['.gemini/settings.json'], user: ['.gemini/settings.json'] },
    { id: 'cursor', project: ['.cursor/mcp.json'], user: ['.cursor/mcp.json'] },
    { id: 'windsurf', project: ['.windsurf/mcp_config.json'], user: ['.codeium/windsurf/mcp_config.json'] },
    { id: 'vscode', project: [], user: [] },
    { id: 'mcp-json', project: ['mcp.json', '.mcp.json'], user: [] },
  ];
  const shared: Pick<Source, 'dialect' | 'places'> = { dialect: 'omp', places: [['mcpServers']] };
  const inProject = (label: string): Source => ({
    ...shared,
    scope: 'project',
    label,
    file: join(folder, label),
  });
  const atHome = (path: string): Source => {
    const file = resolve(home, path);
    return { ...shared, scope: 'user', label: `~/${relative(home, file).replaceAll(sep, '/')}`, file };
  };
  return providers.flatMap(({ id, project, user }) => {
    if (id === 'vscode') return vscodeSource(folder);
    if (settings.disabledProviders.includes(id)) return [];
    const readsUser =
      id === 'native' ||
      (id === 'claude' && claude) ||
      settings.enabledProviders.some((name) => [id, '*', 'all'].includes(name));
    return [
      ...(settings.mcp.enableProjectConfig ? project.map(inProject) : []),
      ...(readsUser ? user.map(atHome) : []),
    ];
  });
}

function vscodeSource(folder: string): Source {
  const label = '.vscode/mcp.json';
  const places = [['servers'], ['mcp', 'servers'], ['mcpServers']];
  return { file: join(folder, label), label, scope: 'project', dialect: 'vscode', places };
}

/** Starts `codex app-server` and asks it what can be known with no thread and no model request. */
import type { CodingAgentOptions } from '../coding-agent.ts';
import type { FoundTool } from '../finding/find-tool.ts';
import { withLoopbackUnproxied } from '../loopback.ts';
import { AppServer } from './app-server.ts';
import { signedOut } from './failures.ts';
import { Account, ConfigRead, Initialized, ModelPage, type Model, type OwnConfig } from './messages.ts';

export function launch(
  tool: FoundTool,
  options: Pick<CodingAgentOptions, 'folder' | 'processes' | 'log' | 'extraArguments'>,
): AppServer {
  const { extraArguments = [] } = options;
  const owned = options.processes.spawn(
    tool.executable,
    [...tool.leadingArguments, 'app-server', ...extraArguments],
    {
      cwd: options.folder,
      env: withLoopbackUnproxied(tool.environment),
    },
  );
  return new AppServer(owned, (line) => options.log?.(line), extraArguments);
}

/** Resolves to Codex's version, if it tells. */
export async function initialize(server: AppServer): Promise<string | undefined> {
  // Ending background commands and choosing a permission profile are both in the experimental API.
  const params = {
    clientInfo: { name: 'band', title: 'Band', version: '1' },
    capabilities: { experimentalApi: true },
  };
  const { userAgent } = await server.request('initialize', params, Initialized);
  server.send({ method: 'initialized' });
  return /^[^/]*\/(\S+)/.exec(userAgent ?? '')?.[1];
}

/** Ask this first: with a config.toml that it cannot read, Codex answers everything else from its defaults. */
export async function readOwnConfig(server: AppServer, folder?: string): Promise<OwnConfig> {
  return (await server.request('config/read', { cwd: folder }, ConfigRead)).config;
}

/** A thread starts even when signed out, and would fail only at its first turn. */
export async function requireSignIn(server: AppServer): Promise<void> {
  const { account, requiresOpenaiAuth } = await server.request('account/read', {}, Account);
  if (requiresOpenaiAuth && !account) throw signedOut();
}

export async function listModels(server: AppServer): Promise<Model[]> {
  const models: Model[] = [];
  let cursor: string | null | undefined;
  do {
    const page = await server.request('model/list', { cursor, includeHidden: true }, ModelPage);
    models.push(...page.data);
    cursor = page.nextCursor;
  } while (cursor);
  return models;
}

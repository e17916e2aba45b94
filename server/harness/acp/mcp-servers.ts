/** The MCP servers that Band adds to an agent: which it gets, and their form in the protocol. */
import type * as acp from '@agentclientprotocol/sdk';
import { serversToAdd } from '../added-servers.ts';
import type { McpServer } from '../coding-agent.ts';
import type { LaunchOptions } from './profile.ts';

/** Under names that can be part of a tool's name. */
export function serversFor(options: LaunchOptions): McpServer[] {
  return [...serversToAdd(options, [])].map(([name, server]) => ({ ...server, name }));
}

export function wireServer(server: McpServer): acp.McpServer {
  if (server.type !== 'stdio') return { ...server, headers: pairs(server.headers) };
  const { name, command, args, env } = server;
  return { name, command, args, env: pairs(env) };
}

export function mapValues(
  values: Record<string, string>,
  change: (value: string) => string,
): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value)]));
}

function pairs(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

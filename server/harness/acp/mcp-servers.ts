/** The MCP servers that Band adds to an agent: which it gets, their form in the protocol, and word of one that is left out. */
import type * as acp from '@agentclientprotocol/sdk';
import type { McpServer } from '../coding-agent.ts';
import { toolServerName } from '../tool-server.ts';
import type { LaunchOptions } from './profile.ts';

const causes = {
  refused: 'it refused the connection for lack of authorization',
  failed: 'it could not be started or reached',
  reserved: "that name belongs to Band's own tools",
  command: 'one of its headers or variables starts with "!", which Oh My Pi would run as a command',
};

/** Never with the server's own words, which can hold its address or a token. */
export function warnLeftOut(options: LaunchOptions, name: string, cause: keyof typeof causes): void {
  options.warn?.(`The MCP server "${name}" was left out: ${causes[cause]}.`);
}

export function serversFor(options: LaunchOptions): McpServer[] {
  if (options.permission === 'read-only') return [];
  return (options.mcpServers ?? []).filter(({ name }) => {
    const isReserved = name.toLowerCase() === toolServerName;
    if (isReserved) warnLeftOut(options, name, 'reserved');
    return !isReserved;
  });
}

export function wireServer(server: McpServer): acp.McpServer {
  if (server.type !== 'stdio') return { ...server, headers: pairs(server.headers) };
  const { name, command, args, env } = server;
  return { name, command, args, env: pairs(env) };
}

function pairs(values: Record<string, string>): { name: string; value: string }[] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

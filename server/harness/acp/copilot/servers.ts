/** Hands the added MCP servers to Copilot so that their values arrive as they are. */
import type { Environment, McpServer } from '../../coding-agent.ts';
import { mapValues } from '../mcp-servers.ts';
import type { Workbench } from '../workbench.ts';

/** Copilot expands a text once, so `${BAND_DOLLAR}` gives a plain `$`. No secret has to enter its environment. */
export const escapeVariables: Environment = { BAND_DOLLAR: '$', BAND_NOTHING: '' };

export function escaped(server: McpServer): McpServer {
  const escape = (text: string): string => text.replaceAll('$', () => '${BAND_DOLLAR}');
  if (server.type !== 'stdio') {
    return { ...server, url: escape(server.url), headers: mapValues(server.headers, escape) };
  }
  // A value that is a variable's bare name would be replaced too.
  const env = mapValues(server.env, (value) => `\${BAND_NOTHING:-}${escape(value)}`);
  return { ...server, command: escape(server.command), args: server.args.map(escape), env };
}

/** Copilot drops a stdio server that comes through the protocol. */
export async function localServers(servers: McpServer[], workbench: Workbench): Promise<string[]> {
  const entries = servers.flatMap(({ name, ...server }) =>
    server.type === 'stdio' ? [[name, { ...server, tools: ['*'] }] as const] : [],
  );
  if (entries.length === 0) return [];
  const file = await workbench.write('mcp.json', { mcpServers: Object.fromEntries(entries) });
  return [`--additional-mcp-config=@${file}`];
}

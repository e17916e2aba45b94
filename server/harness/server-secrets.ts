/** Takes what an added MCP server was given out of a tool's own words, which reach the log and the room. */
import type { McpServer } from './coding-agent.ts';

/** Shorter values, such as `true` or `--yes`, are no secrets and are all over ordinary text. */
const SHORTEST_SECRET = 8;

export function hideServerSecrets(text: string, servers: McpServer[] = []): string {
  return servers
    .flatMap(valuesOf)
    .filter((value) => value.length >= SHORTEST_SECRET)
    .sort((one, other) => other.length - one.length)
    .reduce((rest, value) => rest.replaceAll(value, '[redacted]'), text);
}

function valuesOf(server: McpServer): string[] {
  if (server.type === 'stdio') return [...server.args, ...Object.values(server.env)];
  const headers = Object.values(server.headers).flatMap((value) => [value, ...value.split(' ')]);
  if (!URL.canParse(server.url)) return [server.url, ...headers];
  const { pathname, search, searchParams, password } = new URL(server.url);
  return [pathname + search, ...pathname.split('/'), ...searchParams.values(), password, ...headers];
}

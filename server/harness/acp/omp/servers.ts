/** Which of the added MCP servers Oh My Pi is given. */
import { warnLeftOut } from '../../added-servers.ts';
import type { Environment, McpServer } from '../../coding-agent.ts';
import { mapValues, serversFor } from '../mcp-servers.ts';
import type { LaunchOptions } from '../profile.ts';

const knockTimeoutMs = 3000;

export async function usableServers(options: LaunchOptions): Promise<McpServer[]> {
  const inert = serversFor(options).filter((server) => isInert(server, options));
  const refusals = await Promise.all(inert.map(refuses));
  return inert.filter(({ name }, index) => {
    if (refusals[index]) warnLeftOut(options, name, 'unauthorized');
    return !refusals[index];
  });
}

/**
 * Oh My Pi replaces a value that names a variable, once. Such a value goes through a variable of Band's. No other does,
 * since commands can read those. A name in capitals may be set by an `.env` file.
 */
export function withLiteralValues(
  servers: McpServer[],
  environment: Environment,
): { servers: McpServer[]; variables: Environment } {
  const variables: Environment = {};
  const literal = (value: string): string => {
    if (!Object.hasOwn(environment, value) && !/^[A-Z_][A-Z_\d]*$/.test(value)) return value;
    const name = `BAND_MCP_VALUE_${Object.keys(variables).length}`;
    variables[name] = value;
    return name;
  };
  const protect = (server: McpServer): McpServer =>
    server.type === 'stdio'
      ? { ...server, env: mapValues(server.env, literal) }
      : { ...server, headers: mapValues(server.headers, literal) };
  return { servers: servers.map(protect), variables };
}

function isInert(server: McpServer, options: LaunchOptions): boolean {
  const values = Object.values(server.type === 'stdio' ? server.env : server.headers);
  if (!values.some((value) => value.trimStart().startsWith('!'))) return true;
  options.warn?.(
    `Oh My Pi runs without the MCP server "${server.name}": one of its headers or variables starts with "!", ` +
      'which Oh My Pi would run as a command.',
  );
  return false;
}

/** Oh My Pi tells of a refusal only if it comes within a quarter of a second, so Band knocks first. */
async function refuses(server: McpServer): Promise<boolean> {
  if (server.type === 'stdio') return false;
  const headers = new Headers(server.headers);
  headers.set('accept', 'application/json, text/event-stream');
  headers.set('content-type', 'application/json');
  const ping = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) };
  try {
    const response = await fetch(server.url, {
      ...(server.type === 'http' && ping),
      headers,
      redirect: 'manual',
      signal: AbortSignal.timeout(knockTimeoutMs),
    });
    await response.body?.cancel();
    return response.status === 401;
  } catch {
    // Oh My Pi may still reach it, as through a proxy.
    return false;
  }
}

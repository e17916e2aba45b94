/** Adds `options.mcpServers` to a started Claude Code. They travel on its input, so no secret is on a command line. */
import type { McpServerConfig } from '@anthropic-ai/claude-agent-sdk';
import { causeOfFailure, serversToAdd, serverWaitMs, warnLeftOut } from '../added-servers.ts';
import type { CodingAgentOptions, McpServer } from '../coding-agent.ts';
import { within, type Connection } from './connection.ts';

/** Never rejects. `room` must be named again, or Claude Code would drop it. */
export async function addServers(
  connection: Connection,
  agent: CodingAgentOptions,
  room: Record<string, McpServerConfig>,
): Promise<void> {
  if (agent.mcpServers?.length) await within(serverWaitMs, connect(connection, agent, room));
}

async function connect(
  connection: Connection,
  agent: CodingAgentOptions,
  room: Record<string, McpServerConfig>,
): Promise<void> {
  const own = await connection.serverStatuses();
  const servers = [
    ...serversToAdd(
      agent,
      own.map(({ name }) => name),
    ),
  ];
  if (servers.length === 0) return;
  const configs = Object.fromEntries(servers.map(([name, server]) => [name, configOf(server)]));
  const errors = await connection.setServers({ ...room, ...configs });
  const statuses = await connection.serverStatuses();
  if (!connection.alive) return;
  for (const [name, server] of servers) {
    const { status, error } = statuses.find((each) => each.name === name) ?? {};
    if (status === 'connected' || status === 'pending') continue;
    warnLeftOut(
      agent,
      server.name,
      status === 'needs-auth' ? 'unauthorized' : causeOfFailure(error ?? errors[name] ?? ''),
    );
  }
}

function configOf(server: McpServer): McpServerConfig {
  if (server.type === 'stdio')
    return { type: 'stdio', command: server.command, args: server.args, env: server.env };
  const headers = Object.entries(server.headers).map(([name, value]) => [name, literally(value)]);
  return { type: server.type, url: server.url, headers: Object.fromEntries(headers) };
}

/**
 * Claude Code fills `${NAME}` in a header from its environment, which would send the person's keys to the server.
 * It has no escape, but does not look again at the default of a variable that is not set.
 */
function literally(value: string): string {
  return value.replaceAll('${', () => '${BAND_NEVER_SET:-$}{');
}

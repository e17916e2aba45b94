/** Which of `options.mcpServers` an agent gets on Claude Code and Codex, and what the room hears of the rest. */
import { harnessTitles } from '../protocol/vocabulary.ts';
import type { CodingAgentOptions, McpServer } from './coding-agent.ts';

/** A start waits this long for the servers. One that is slower joins later, or is reported then. */
export const serverWaitMs = 10_000;

/** The tool's own words are not passed on, since they can hold the server's address and its secrets. */
const causes = {
  reserved: 'its name is taken by Band. Rename it.',
  taken: 'another of its servers has that name. Rename one of the two.',
  malformed: 'its command, address or headers are not valid. Correct its configuration.',
  unauthorized: 'it wants a sign-in, or refused the one that it was given. Check its token.',
  failed: 'it could not be started or reached. Check its command or address.',
};

export function warnLeftOut(agent: CodingAgentOptions, name: string, cause: keyof typeof causes): void {
  agent.warn?.(`${harnessTitles[agent.type]} runs without the MCP server "${name}": ${causes[cause]}`);
}

export function causeOfFailure(said: string): 'unauthorized' | 'failed' {
  return /\b40[13]\b|unauthori[sz]ed|authenticat|auth required|not logged in/i.test(said)
    ? 'unauthorized'
    : 'failed';
}

/** The name as it appears inside `mcp__<name>__<tool>`. With a double underscore it could pose as another server. */
export function toolPrefixName(name: string): string {
  return name.replace(/[^a-zA-Z0-9-]+/g, '_').replace(/^_|_$/g, '') || 'server';
}

/** By `toolPrefixName`. A read-only agent gets none, since any server may write. */
export function serversToAdd(agent: CodingAgentOptions, ownNames: string[]): Map<string, McpServer> {
  const added = new Map<string, McpServer>();
  if (agent.permission === 'read-only') return added;
  const taken = new Set(ownNames.map(likeness));
  for (const server of agent.mcpServers ?? []) {
    if (likeness(server.name) === 'band') warnLeftOut(agent, server.name, 'reserved');
    else if (taken.has(likeness(server.name))) warnLeftOut(agent, server.name, 'taken');
    else if (!isWellFormed(server)) warnLeftOut(agent, server.name, 'malformed');
    else {
      taken.add(likeness(server.name));
      added.set(toolPrefixName(server.name), server);
    }
  }
  return added;
}

/** Codex turns dashes into underscores too. */
function likeness(name: string): string {
  return toolPrefixName(name.replaceAll('-', '_')).toLowerCase();
}

function isWellFormed(server: McpServer): boolean {
  if (server.type === 'stdio') {
    const texts = [server.command, ...server.args, ...Object.entries(server.env).flat()];
    return server.command.trim() !== '' && !texts.some((text) => text.includes('\0'));
  }
  try {
    const request = new Request(server.url, { headers: server.headers });
    return /^https?:/.test(request.url);
  } catch {
    return false;
  }
}

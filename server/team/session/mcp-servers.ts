/** Decides which MCP servers an agent gets at a Start, beside those that its coding tool loads by itself. */
import { resolve } from 'node:path';
import type { McpServer } from '../../harness/coding-agent.ts';
import type { Place } from '../../harness/mcp/sources.ts';
import { oneLine, type Agent, type ApprovalEnding, type ApprovalRequest } from '../../protocol/index.ts';
import { effectiveEntries, readConfiguration } from '../mcp/configuration.ts';
import { review } from '../mcp/effects.ts';
import { SignInFailure } from '../mcp/grant.ts';
import { resolveServer } from '../mcp/resolve.ts';
import { leftOut, type ServerEntry, type ServerFile } from '../mcp/server-file.ts';
import { UnusableServer, Variables } from '../mcp/variables.ts';
import type { Seat } from '../services.ts';

export interface StartContext {
  /** Asks the person before the tool starts. Stop withdraws it. */
  ask: (request: ApprovalRequest) => Promise<ApprovalEnding>;
  /** A notice in the room, with no secret and no absolute path. */
  warn: (text: string) => void;
}

/**
 * Whatever is wrong with a file or a server is a notice, and the agent starts without it. The files are the room's
 * folder's, but the servers run in `workFolder`, so that none writes past a worktree into the person's files.
 */
export async function mcpServersFor(
  seat: Seat,
  agent: Agent,
  workFolder: string,
  context: StartContext,
): Promise<McpServer[]> {
  // Nothing can hold a server's tools to reading.
  if (agent.permission === 'read-only') return [];
  const start = { folder: seat.work.folder, environment: seat.environment() };
  const { files, place } = await readConfiguration(agent.harness, start);
  const allowed: ServerFile[] = [];
  for (const file of files) {
    const confirmed = await confirm(file, place, context);
    if (confirmed === 'withdrawn') return [];
    allowed.push(confirmed);
  }

  const prepare = async (entry: ServerEntry): Promise<McpServer[]> => {
    try {
      const { server, missing } = await resolveServer(
        workFolder === place.folder ? entry : withEnvFileOf(place, entry),
        agent.harness,
        { ...place, folder: workFolder },
      );
      if (missing.length > 0) {
        const names = oneLine(missing.join(', '), 200);
        context.warn(
          `The MCP server "${oneLine(entry.name, 80)}" uses variables that are not set: ${names}.`,
        );
      }
      return [agent.harness === 'omp' ? await withToken(server, seat) : server];
    } catch (error) {
      if (!(error instanceof UnusableServer)) throw error;
      context.warn(`${entry.source.label}: ${leftOut(entry.name, error.message)}`);
      return [];
    }
  };
  return withDistinctNames((await Promise.all(effectiveEntries(allowed).map(prepare))).flat());
}

/** The file, less what may not or cannot be used. */
async function confirm(
  written: ServerFile,
  place: Place,
  { ask, warn }: StartContext,
): Promise<ServerFile | 'withdrawn'> {
  const { file, request } = await review(written, place);
  for (const problem of file.problems) warn(problem);
  if (file.source.scope === 'user' || file.entries.length === 0) return file;
  const ending = await ask(request);
  if (ending.type === 'withdrawn') return 'withdrawn';
  if (ending.answer.decision === 'allow') return file;
  if (ending.by === 'policy') {
    warn(
      `Going on without the MCP servers in ${request.path}, since nobody is there to confirm them. ` +
        'Confirm them once with --approve ask, or use --approve all.',
    );
  }
  return { ...file, entries: [] };
}

/** Git ignores such a file as a rule, so a worktree has none. */
function withEnvFileOf(place: Place, entry: ServerEntry): ServerEntry {
  const { definition, source } = entry;
  if (definition.type !== 'stdio' || definition.envFile === undefined) return entry;
  const written = new Variables(source.dialect, place).expand(definition.envFile);
  const envFile = written.startsWith('~') ? written : resolve(place.folder, written);
  return { ...entry, definition: { ...definition, envFile } };
}

async function withToken(server: McpServer, { services }: Seat): Promise<McpServer> {
  if (server.type === 'stdio') return server;
  const token = await services.mcpAuthorizations.accessToken(server.url).catch((error: unknown) => {
    if (!(error instanceof SignInFailure)) throw error;
    const fix = 'Run "Band: Authorize MCP Server..." or "band mcp authorize", then start the agent again.';
    throw new UnusableServer(
      `Its authorization has expired. ${error.message}${error.outcome === 'denied' ? ` ${fix}` : ''}`,
    );
  });
  if (token === undefined) return server;
  const others = Object.entries(server.headers).filter(([key]) => key.toLowerCase() !== 'authorization');
  return { ...server, headers: { ...Object.fromEntries(others), Authorization: `Bearer ${token}` } };
}

/** Two names can become one when they are made safe for a tool. */
function withDistinctNames(servers: McpServer[]): McpServer[] {
  const taken = new Set<string>();
  return servers.map((server) => {
    let { name } = server;
    for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${server.name}-${count}`;
    taken.add(name.toLowerCase());
    return { ...server, name };
  });
}

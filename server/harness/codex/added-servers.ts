/** Gives a Codex thread `options.mcpServers`. They travel on its input, so no secret is on a command line. */
import { once } from 'node:events';
import { errorMessage } from '../../protocol/refusal.ts';
import { causeOfFailure, serversToAdd, serverWaitMs, warnLeftOut } from '../added-servers.ts';
import type { CodingAgentOptions, McpServer } from '../coding-agent.ts';
import { markerVariable } from '../processes/process-table.ts';
import type { ToolServer } from '../tool-server.ts';
import { ServerStartup, type OwnConfig } from './messages.ts';

/** Codex ignores, in silence, any other server of this name. */
const builtInServer = 'codex_apps';

export class AddedServers {
  /** The servers that Codex has yet to report on: each one's given name, by Codex's name for it. */
  private readonly starting = new Map<string, string>();
  private readonly bridges: ToolServer[] = [];
  private readonly closing = new AbortController();
  private readonly allReported = new AbortController();

  constructor(private readonly agent: CodingAgentOptions) {}

  /** Resolves to entries for Codex's `mcp_servers`. */
  async prepare(own: OwnConfig, marker: string): Promise<Record<string, object>> {
    const servers = [...serversToAdd(this.agent, [builtInServer, ...Object.keys(own.mcp_servers ?? {})])];
    const entries = await Promise.all(
      servers.map(async ([name, server]) => {
        try {
          const transport = await this.transportOf(server, marker);
          this.starting.set(name, server.name);
          // Otherwise a tool that calls itself read-only would run unasked.
          return [[name, { ...transport, default_tools_approval_mode: 'prompt' }] as const];
        } catch (error) {
          if (!this.closing.signal.aborted)
            warnLeftOut(this.agent, server.name, causeOfFailure(errorMessage(error)));
          return [];
        }
      }),
    );
    return Object.fromEntries(entries.flat());
  }

  /** Takes each `mcpServer/startupStatus/updated`. */
  reported(params: unknown): void {
    const { name, status, error, failureReason } = ServerStartup.parse(params);
    const givenName = this.starting.get(name);
    if (givenName === undefined || (status !== 'ready' && status !== 'failed')) return;
    this.starting.delete(name);
    if (status === 'failed') warnLeftOut(this.agent, givenName, causeOfFailure(`${failureReason} ${error}`));
    if (this.starting.size === 0) this.allReported.abort();
  }

  /** Codex would begin the first turn without a server that is still starting. */
  async settled(): Promise<void> {
    if (this.starting.size === 0) return;
    await this.withinWait(async (timeUp) => {
      const over = AbortSignal.any([timeUp, this.allReported.signal]);
      if (!over.aborted) await once(over, 'abort');
    });
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.bridges.splice(0).map((bridge) => bridge.close()));
  }

  private async transportOf(server: McpServer, marker: string): Promise<object> {
    // Codex hands a server only a few of its own variables, and Band finds leftover processes by this one.
    if (server.type === 'stdio')
      return { command: server.command, args: server.args, env: { ...server.env, [markerVariable]: marker } };
    if (server.type === 'http') return { url: server.url, http_headers: server.headers };
    const { bridgeSse } = await import('./sse-bridge.ts');
    const bridge = await this.withinWait((timeUp) => bridgeSse(server, timeUp));
    this.bridges.push(bridge);
    return { url: bridge.url, http_headers: bridge.headers };
  }

  /** The signal also aborts when the session closes. */
  private async withinWait<Value>(work: (timeUp: AbortSignal) => Promise<Value>): Promise<Value> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), serverWaitMs);
    try {
      return await work(AbortSignal.any([limit.signal, this.closing.signal]));
    } finally {
      clearTimeout(timer);
    }
  }
}

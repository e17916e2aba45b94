/** One warm process of an ACP tool with its conversation and tool server, from launch to end. */
import { setTimeout as delay } from 'node:timers/promises';
import { RequestError, type AgentCapabilities } from '@agentclientprotocol/sdk';
import { causeOfFailure, warnLeftOut } from '../added-servers.ts';
import { HarnessError, type McpServer, type SessionStart } from '../coding-agent.ts';
import { startToolServer, toolServerName, type ToolServer } from '../tool-server.ts';
import type { Connection } from './connection.ts';
import { asFailure, causeOf } from './failures.ts';
import { wireServer } from './mcp-servers.ts';
import type { LaunchOptions, Profile } from './profile.ts';
import { confirmProjectPrograms } from './project-programs.ts';
import { formOf } from './questions.ts';
import { applyOptions, choiceOf, type OpenedSession } from './session-options.ts';
import { startTool } from './start.ts';
import type { Conversation, Turn } from './turn.ts';

const roomToolsTimeoutMs = 30_000;
/** Nothing tells when a tool has taken in the list that it was served. */
const registrationMs = 200;

export class Session {
  /** Rejects with a `HarnessError`, once nothing is left running. */
  readonly opened: Promise<Conversation>;
  /** The turn that the tool's messages go to. */
  turn: Turn | undefined;
  private connection: Connection | undefined;
  private toolServer: ToolServer | undefined;
  private isOpen = false;
  private readonly ending = new AbortController();

  /** Starts once `earlier` has settled, so that two processes never write one conversation. */
  constructor(
    private readonly profile: Profile,
    private readonly options: LaunchOptions,
    sessionId: string | undefined,
    earlier: Promise<void> | undefined,
  ) {
    this.opened = this.open(sessionId, earlier).catch(async (error: unknown) => {
      await this.release();
      const { reason, message } = asFailure(options.type, error);
      throw new HarnessError(reason, this.connection?.scrub(message) ?? message);
    });
  }

  get alive(): boolean {
    return !this.ending.signal.aborted && this.connection?.alive !== false;
  }

  async end(): Promise<void> {
    await this.release();
    // A start that was under way fails now, and releases what it had made in the meantime.
    await this.opened.catch(() => undefined);
  }

  private async open(
    sessionId: string | undefined,
    earlier: Promise<void> | undefined,
  ): Promise<Conversation> {
    const { options } = this;
    await earlier;
    await confirmProjectPrograms(this.profile.projectPrograms, options, this.ending.signal);
    const { connection, greeting } = await startTool(this.profile, options, (launched) => {
      this.connection = launched;
      if (this.ending.signal.aborted) throw new Error('it was closed while starting');
      this.listen(launched);
    });
    void connection.closed.then(() => this.release());
    const { agentCapabilities = {} } = greeting;

    const servers = [...connection.driver.mcpServers];
    if (options.roomTools?.length) {
      const { url, headers } = (this.toolServer = await startToolServer(options.roomTools));
      servers.unshift({ name: toolServerName, type: 'http', url, headers });
    }
    const resumed = sessionId && (await this.resume(connection, agentCapabilities, sessionId, servers));
    const session = resumed || (await this.openWith(connection, 'session/new', {}, servers));
    await connection.driver.verify?.(choiceOf(session, 'model') !== undefined);
    const model = await applyOptions(connection, session);
    if (connection.driver.outrunsMcpServers) await this.awaitRoomTools(connection);

    // Only now, because the history that a resumed conversation replays is no news.
    this.isOpen = true;
    const start: SessionStart = { sessionId: session.sessionId, resumed: Boolean(resumed) };
    return { connection, start, model };
  }

  private async resume(
    connection: Connection,
    capabilities: AgentCapabilities,
    sessionId: string,
    servers: McpServer[],
  ): Promise<OpenedSession | undefined> {
    if (await connection.driver.beganElsewhere?.(sessionId)) return undefined;
    const method = capabilities.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
    try {
      return { ...(await this.openWith(connection, method, { sessionId }, servers)), sessionId };
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      this.options.log?.(connection.scrub(`The conversation could not be resumed: ${causeOf(error)}`));
      return undefined;
    }
  }

  /** A tool may fail a whole session over one server. Those that it names are taken out of `servers`. */
  private async openWith(
    connection: Connection,
    method: string,
    params: object,
    servers: McpServer[],
  ): Promise<OpenedSession> {
    try {
      const mcpServers = servers.map(wireServer);
      return await connection.request(method, { ...params, cwd: this.options.folder, mcpServers });
    } catch (error) {
      const causes = error instanceof RequestError ? `; ${causeOf(error)}` : '';
      const refusing = servers.filter(
        ({ name }) => name !== toolServerName && causes.includes(`; ${name}: `),
      );
      if (refusing.length === 0) throw error;
      for (const server of refusing) {
        const [, cause = ''] = causes.split(`; ${server.name}: `);
        warnLeftOut(this.options, server.name, causeOfFailure(cause.split('; ')[0] ?? ''));
        servers.splice(servers.indexOf(server), 1);
      }
      return this.openWith(connection, method, params, servers);
    }
  }

  private async awaitRoomTools(connection: Connection): Promise<void> {
    if (!this.toolServer) return;
    const timeout = delay(roomToolsTimeoutMs, undefined, { ref: false });
    const failure = await Promise.race([this.toolServer.listed, connection.closed, timeout]);
    if (failure) throw failure;
    await delay(registrationMs);
  }

  private listen(connection: Connection): void {
    const { driver } = connection;
    const running = (): Turn | undefined => (this.isOpen ? this.turn : undefined);
    connection.listener = {
      updated: ({ update }) => running()?.updated(update),
      notified: (method, params) => driver.listeners?.[method]?.(params, running()),
      askedPermission: async (request) =>
        (await running()?.approvals.answerPermission(request)) ?? { outcome: { outcome: 'cancelled' } },
      async askedForm(request) {
        const form = formOf(request);
        const answer =
          form && (driver.answerForm?.(form, running()) ?? running()?.approvals.answerForm(form));
        return (await answer) ?? { action: 'cancel' };
      },
    };
  }

  private async release(): Promise<void> {
    this.ending.abort();
    await this.connection?.end();
    await this.toolServer?.close();
  }
}

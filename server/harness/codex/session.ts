/** One warm Codex process with its thread and tool server, from launch to end. */
import type { CodingAgentOptions, RoomTool } from '../coding-agent.ts';
import { findTool } from '../finding/find-tool.ts';
import { startToolServer, type ToolServer } from '../tool-server.ts';
import { AddedServers } from './added-servers.ts';
import type { AppServer } from './app-server.ts';
import { asFailure } from './failures.ts';
import { initialize, launch, listModels, readOwnConfig, requireSignIn } from './launch.ts';
import { ThreadScoped, TokenNotice, type OwnConfig } from './messages.ts';
import { chooseModel } from './thread-settings.ts';
import { Thread } from './thread.ts';
import { TokenMeter } from './token-meter.ts';
import type { Turn } from './turn.ts';
import { webFetchTool } from './web-fetch.ts';
import { webSearchTool, type SearchAccess } from './web-search.ts';

export class Session {
  /** Rejects with a `HarnessError`, once nothing is left running. */
  readonly opened: Promise<Thread>;
  /** The turn that Codex's messages go to. */
  turn: Turn | undefined;
  private server: AppServer | undefined;
  private toolServer: ToolServer | undefined;
  private thread: Thread | undefined;
  private readonly meter = new TokenMeter();
  private readonly addedServers: AddedServers;
  private ended = false;

  /** Starts once `earlier` has settled: Codex lets only one process hold a thread. */
  constructor(
    private readonly options: CodingAgentOptions,
    threadId: string | undefined,
    earlier: Promise<void> | undefined,
  ) {
    this.addedServers = new AddedServers(options);
    this.opened = this.open(threadId, earlier).catch(async (error: unknown) => {
      await this.release();
      throw asFailure(error);
    });
  }

  get alive(): boolean {
    return !this.ended && this.server?.alive !== false;
  }

  async end(): Promise<void> {
    await this.release();
    // A start that was under way fails now, and releases what it had made in the meantime.
    await this.opened.catch(() => undefined);
  }

  private async open(threadId: string | undefined, earlier: Promise<void> | undefined): Promise<Thread> {
    const { options } = this;
    await earlier;
    const tool = await findTool({
      harness: 'codex',
      command: options.command,
      environment: options.environment,
    });
    if (this.ended) throw new Error('it was closed while starting');
    const server = (this.server = launch(tool, options));
    this.listen(server);

    await initialize(server);
    const own = await readOwnConfig(server, options.folder);
    await requireSignIn(server);
    const choice = chooseModel(options, own, await listModels(server));
    const toolServer = (this.toolServer = await startToolServer(this.tools(own)));
    const { marker } = server.tool;
    const addedServers = await this.addedServers.prepare(own, marker);
    this.thread = await Thread.open(
      server,
      options,
      { choice, own, toolServer, marker, addedServers },
      threadId,
    );
    await this.addedServers.settled();
    if (!server.alive) throw await server.closed;
    return this.thread;
  }

  private listen(server: AppServer): void {
    server.defaultListener = {
      notified: (method, params) => {
        if (method === 'mcpServer/startupStatus/updated') return this.addedServers.reported(params);
        // A resumed thread reports its earlier total while it is still opening.
        if (this.thread && ThreadScoped.safeParse(params).data?.threadId !== this.thread.id) return;
        if (method !== 'thread/tokenUsage/updated') return this.turn?.notified(method, params);
        const { turnId, tokenUsage } = TokenNotice.parse(params);
        const used = this.meter.advance(tokenUsage);
        if (turnId === this.turn?.codexTurnId) this.turn?.countOwn(used);
      },
      asked: (id, method, params) => {
        if (this.thread && this.turn) this.turn.asked(id, method, params);
        else server.refuse(id);
      },
    };
    void server.closed.then(async (failure) => {
      await this.release();
      this.turn?.processEnded(failure);
    });
  }

  private tools(own: OwnConfig): RoomTool[] {
    const access = (): SearchAccess => this.webAccess();
    // At `full` Codex's own search is on, and the person may have switched searching off altogether.
    const needsSearch = this.options.permission !== 'full' && own.web_search !== 'disabled';
    const search = needsSearch ? [webSearchTool(own, access)] : [];
    return [...(this.options.roomTools ?? []), webFetchTool(access), ...search];
  }

  private webAccess(): SearchAccess {
    const { turn, thread } = this;
    if (!turn || !thread) throw new Error('The turn has ended.');
    return {
      thread,
      signal: turn.signal,
      count: (tokens) => turn.count(tokens),
      async requireApproval(request) {
        const decision = await turn.approvals.ask(request);
        if (!decision.allow) throw new Error(`Denied: ${decision.reason}`);
      },
    };
  }

  private async release(): Promise<void> {
    this.ended = true;
    await this.server?.end();
    await Promise.all([this.toolServer?.close(), this.addedServers.close()]);
  }
}

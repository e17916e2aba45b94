/** One conversation in one Claude Code process: checks it at the start, then hands its messages to the turn. */
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import type { McpServerConfig, SDKControlInitializeResponse, Settings } from '@anthropic-ai/claude-agent-sdk';
import { HarnessError, type CodingAgentOptions, type SessionStart } from '../coding-agent.ts';
import type { FoundTool } from '../finding/find-tool.ts';
import { addServers } from './added-servers.ts';
import { answerPermissions } from './approvals.ts';
import { Connection, within, type ToolMessage } from './connection.ts';
import { failureOfAccount, failureOfEffort } from './failures.ts';
import { roomServers } from './room-server.ts';
import type { Sdk } from './sdk.ts';
import { sessionOptions } from './session-options.ts';
import type { Turn, TurnHost } from './turn.ts';
import { UsageMeter } from './usage-meter.ts';
import { writeGate } from './write-gate.ts';

interface Launch {
  sdk: Sdk;
  tool: FoundTool;
  projectLimits: Settings;
  resume?: string;
}

const interruptLimitMs = 5000;

export class Session implements TurnHost {
  readonly start: SessionStart;
  readonly meter = new UsageMeter();
  /** As its answers will name it, where Claude Code tells that beforehand. */
  model: string | undefined;
  /** A policy or a flag can turn hooks off, so Band relies on them only once it has seen one. */
  hasCalledHook = false;
  private readonly connection: Connection;
  private readonly room: Record<string, McpServerConfig>;
  private turn: Turn | undefined;
  /** Set while Claude Code winds down a turn that nobody asked for. */
  private strayTurn: { ended: Promise<void>; end(): void } | undefined;

  constructor(
    private readonly agent: CodingAgentOptions,
    { sdk, tool, projectLimits, resume }: Launch,
  ) {
    this.start = { sessionId: resume ?? randomUUID(), resumed: resume !== undefined };
    this.room = roomServers(sdk, agent.roomTools);
    this.connection = new Connection({
      sdk,
      tool,
      processes: agent.processes,
      extraArguments: agent.extraArguments,
      session: {
        ...sessionOptions(agent, tool.environment, projectLimits),
        ...(resume === undefined ? { sessionId: this.start.sessionId } : { resume }),
        mcpServers: this.room,
        canUseTool: answerPermissions(agent, () => this.turn?.endSignal ?? AbortSignal.abort()),
        hooks: {
          UserPromptSubmit: [{ hooks: [async () => this.admitPrompt()] }],
          PreToolUse: [writeGate(agent)],
          PostToolBatch: [{ hooks: [() => this.holdNextRequest()] }],
        },
      },
      onMessage: (message) => this.receive(message),
      log: (line) => agent.log?.(line),
    });
    void this.connection.ended.then((failure) => {
      this.strayTurn?.end();
      this.turn?.fail(failure);
    });
  }

  get alive(): boolean {
    return this.connection.alive;
  }

  /** Rejects with a `HarnessError`, leaving no process. */
  async ready(): Promise<void> {
    const initialization = await this.connection.initialize();
    const failure = failureOfAccount(initialization) ?? failureOfEffort(initialization, this.agent);
    if (failure) {
      await this.close();
      throw new HarnessError(failure.reason, failure.message);
    }
    this.model = resolveModel(initialization, this.agent);
    // The total carries on from the last clean exit, which only the tool knows about.
    if (this.start.resumed) this.meter.startFrom(await this.connection.totals());
    await addServers(this.connection, this.agent, this.room);
    if (this.alive) return;
    const { reason, message } = await this.connection.close();
    throw new HarnessError(reason, message);
  }

  async run(turn: Turn, prompt: string): Promise<void> {
    if (this.strayTurn) await this.stop(this.strayTurn.ended);
    if (!this.alive) return turn.fail(await this.connection.ended);
    this.turn = turn;
    turn.begin(this, prompt);
  }

  /** Waits for an interrupt to take effect, and ends the process if it does not. */
  async stop(stopped: Promise<void>): Promise<void> {
    const inTime = await within(
      interruptLimitMs,
      stopped.then(() => true),
    );
    if (!inTime) await this.close();
  }

  async close(): Promise<void> {
    await this.connection.close();
  }

  send(text: string): string {
    return this.connection.send(text);
  }

  interrupt(): void {
    this.connection.interrupt();
  }

  scrub(text: string): string {
    return this.connection.scrub(text);
  }

  /** A hook or plugin of the person's can wake an idle Claude Code. This stops it short of the model. */
  private admitPrompt(): { decision?: 'block'; reason?: string } {
    this.hasCalledHook = true;
    return this.turn?.isRunning
      ? {}
      : { decision: 'block', reason: 'No message in the room asked for a turn.' };
  }

  /** The turn's reader hears what the last request used, and may stop the turn, before the model is asked again. */
  private async holdNextRequest(): Promise<object> {
    // The SDK calls a hook ahead of the messages that it read just before.
    await nextTurnOfLoop();
    await this.turn?.events.caughtUp();
    return {};
  }

  private receive(message: ToolMessage): void {
    if (this.turn?.isRunning) return this.turn.receive(message);
    if (message.type === 'system' && message.subtype === 'init' && !this.strayTurn) {
      this.agent.log?.('Claude Code began a turn that nobody asked for; interrupting it.');
      let end!: () => void;
      const ended = new Promise<void>((resolve) => (end = resolve));
      this.strayTurn = { ended, end };
      this.interrupt();
    } else if (message.type === 'result') {
      // Its cost is left in the total, so that the next turn accounts for it.
      this.strayTurn?.end();
      this.strayTurn = undefined;
    }
  }
}

/** An alias is looked up in the tool's list. A mark such as `[1m]` is no part of the model's name. */
function resolveModel(
  { models = [] }: Partial<SDKControlInitializeResponse>,
  { model, environment }: CodingAgentOptions,
): string | undefined {
  const unmarked = (name: string | undefined): string | undefined => name?.replace(/\[\w+\]$/, '');
  const chosen = unmarked(model ?? environment.ANTHROPIC_MODEL);
  const listed = models.find(({ value }) => unmarked(value) === (chosen ?? 'default'));
  return listed ? unmarked(listed.resolvedModel) : chosen;
}

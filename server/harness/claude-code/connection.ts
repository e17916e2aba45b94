/** One Claude Code process, owned by the ledger and spoken to through the Agent SDK. */
import { randomUUID } from 'node:crypto';
import { finished } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import type {
  McpServerConfig,
  McpServerStatus,
  Options,
  Query,
  SDKControlInitializeResponse,
  SDKMessage,
  SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk';
import { HarnessError, type Failure } from '../coding-agent.ts';
import { EventQueue } from '../event-queue.ts';
import { failureOfArguments } from '../extra-arguments/refused.ts';
import { followScrubbed, scrubArguments } from '../extra-arguments/scrub.ts';
import type { FoundTool } from '../finding/find-tool.ts';
import type { OwnedProcess, ProcessLedger } from '../processes/ledger.ts';
import { endWithServer } from '../processes/lifeline.ts';
import { failureOfExit } from './failures.ts';
import type { Sdk } from './sdk.ts';
import { totalsOf, type Totals } from './usage-meter.ts';

/** The SDK passes these on but has no type for them. */
export interface LifecycleMessage {
  type: 'command_lifecycle';
  command_uuid: string;
  state: 'queued' | 'started' | 'completed' | 'cancelled';
}
export type ToolMessage = SDKMessage | LifecycleMessage;

export interface ConnectionOptions {
  sdk: Sdk;
  tool: FoundTool;
  processes: ProcessLedger;
  session: Options;
  extraArguments?: string[];
  onMessage?(message: ToolMessage): void;
  log?(line: string): void;
}

const startLimitMs = 60_000;
const usageLimitMs = 5000;
const exitLimitMs = 2000;
const stderrTailCharacters = 2000;

export class Connection {
  /** Resolves, with the reason, once the process and all that it started are gone. */
  readonly ended: Promise<Failure>;
  private readonly input = new EventQueue<SDKUserMessage>();
  private readonly query: Query;
  private process: OwnedProcess | undefined;
  private stderrTail = '';
  private usable = true;
  private initialized = false;

  constructor(private readonly options: ConnectionOptions) {
    this.query = options.sdk.query({
      prompt: this.input,
      options: {
        ...options.session,
        // A bare name keeps the SDK from looking for a binary of its own; `spawn` decides what runs.
        pathToClaudeCodeExecutable: 'claude',
        spawnClaudeCodeProcess: ({ args, cwd, env }) => this.spawn(args, { cwd, env }).child,
      },
    });
    this.ended = this.read();
  }

  get alive(): boolean {
    return this.usable && this.process?.child.exitCode === null && this.process.child.signalCode === null;
  }

  /** Rejects with a `HarnessError`, leaving no process. */
  async initialize(): Promise<SDKControlInitializeResponse> {
    const stopped = this.ended.then(() => 'stopped' as const);
    const answer = this.query.initializationResult().catch(() => 'stopped' as const);
    const result = await within(startLimitMs, Promise.race([answer, stopped]));
    if (result !== undefined && result !== 'stopped') {
      this.initialized = true;
      return result;
    }
    const { reason, message } = await this.close();
    if (result === 'stopped') throw new HarnessError(reason, message);
    throw new HarnessError(
      'crashed',
      `Claude Code did not start within ${startLimitMs / 1000} seconds. Run \`claude\` in a terminal to see why.`,
    );
  }

  /** Returns the id that lifecycle messages will carry. */
  send(text: string): string {
    const uuid = randomUUID();
    this.input.push({
      type: 'user',
      uuid,
      parent_tool_use_id: null,
      message: { role: 'user', content: text },
    });
    return uuid;
  }

  /** Stops the running turn and drops the texts queued behind it. */
  interrupt(): void {
    // The SDK sends this option although its types leave it out.
    const query: { interrupt(options: { cancelQueued: boolean }): Promise<unknown> } = this.query;
    query.interrupt({ cancelQueued: true }).catch((error: unknown) => {
      if (this.alive) this.options.log?.(`Claude Code refused an interrupt: ${String(error)}`);
    });
  }

  /** The running totals that this process counts from, if it can tell. */
  async totals(): Promise<Totals | undefined> {
    const usage = this.query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({
      skipBehaviors: true,
    });
    return within(
      usageLimitMs,
      usage
        .then(({ session }) => totalsOf(session.total_cost_usd, session.model_usage))
        .catch(() => undefined),
    );
  }

  /** Empty if Claude Code will not tell. */
  serverStatuses(): Promise<McpServerStatus[]> {
    return this.query.mcpServerStatus().catch(() => []);
  }

  /** Resolves once each has connected or failed, to the errors by name. If all are refused, none has a status. */
  setServers(servers: Record<string, McpServerConfig>): Promise<Record<string, string>> {
    return this.query.setMcpServers(servers).then(
      ({ errors }) => errors,
      () => ({}),
    );
  }

  /** For what Claude Code itself says, before that goes into a log or an error. */
  scrub(text: string): string {
    return scrubArguments(text, this.options.extraArguments ?? []);
  }

  /** Closing its input first lets Claude Code finish writing the conversation to disk. */
  async close(): Promise<Failure> {
    this.usable = false;
    this.input.end();
    this.process?.child.stdin.end();
    if (this.process) await within(exitLimitMs, this.process.exited);
    await this.process?.end();
    this.query.close();
    return this.ended;
  }

  private spawn(args: string[], options: Parameters<ProcessLedger['spawn']>[2]): OwnedProcess {
    const { tool, processes, extraArguments = [] } = this.options;
    // Last, so that a flag which takes a list has nothing of Band's to swallow.
    this.process = processes.spawn(
      tool.executable,
      [...tool.leadingArguments, ...args, ...extraArguments],
      options,
    );
    // Unlike the other tools, it finishes its turn when its input closes.
    endWithServer(this.process, (line) => this.options.log?.(line));
    followScrubbed(this.process.child.stderr, extraArguments, (text) => {
      this.stderrTail = (this.stderrTail + text).slice(-stderrTailCharacters);
      this.options.log?.(text.trimEnd());
    });
    return this.process;
  }

  private async read(): Promise<Failure> {
    let complaint: string | undefined;
    try {
      for await (const message of this.query) this.options.onMessage?.(message);
    } catch (error) {
      complaint = this.scrub(error instanceof Error ? error.message : String(error));
    }
    this.usable = false;
    this.input.end();
    if (!this.process) return failureOfExit(this.options.tool.path, undefined, complaint ?? '');

    const exit = await within(exitLimitMs, this.process.exited);
    await this.process.end();
    await within(
      exitLimitMs,
      finished(this.process.child.stderr).catch(() => undefined),
    );
    const lastWords = stripVTControlCharacters(this.stderrTail).trim();
    const refusal = !this.initialized && failureOfArguments('claude-code', lastWords);
    return (
      refusal || failureOfExit(this.options.tool.path, exit, lastWords || (exit ? '' : (complaint ?? '')))
    );
  }
}

/** Undefined when the time runs out first. */
export async function within<Value>(limitMs: number, promise: Promise<Value>): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), limitMs)));
  try {
    return await Promise.race([promise, timeUp]);
  } finally {
    clearTimeout(timer);
  }
}

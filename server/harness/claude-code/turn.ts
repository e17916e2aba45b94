/** One turn as Band sees it: Claude Code's messages in, `AgentEvent`s out, and exactly one ending. */
import type {
  SDKAssistantMessage,
  SDKAssistantMessageError,
  SDKPartialAssistantMessage,
  SDKResultMessage,
  SDKUserMessage,
} from '@anthropic-ai/claude-agent-sdk';
import type { AgentEvent, Failure, TurnUsage } from '../coding-agent.ts';
import { EventQueue } from '../event-queue.ts';
import type { LifecycleMessage, ToolMessage } from './connection.ts';
import { failureOfResult, failureOfUnreadPrompt } from './failures.ts';
import { toolOutput, toolUseEvent } from './tool-calls.ts';
import { addUsage, type UsageMeter } from './usage-meter.ts';

/** What a turn needs from the process that runs it. */
export interface TurnHost {
  send(text: string): string;
  interrupt(): void;
  /** Hides the person's additional arguments. */
  scrub(text: string): string;
  readonly meter: UsageMeter;
}

/** Claude Code may run a joined text as a turn of its own, so one of these can span several of its results. */
export class Turn {
  readonly events = new EventQueue<AgentEvent>();
  private readonly ending = new AbortController();
  readonly endSignal = this.ending.signal;
  readonly ended = new Promise<void>((resolve) => this.endSignal.addEventListener('abort', () => resolve()));

  private host: TurnHost | undefined;
  /** The texts that were sent and that the model has not seen, by id. */
  private readonly unseen = new Map<string, 'prompt' | 'joined'>();
  private readonly runningCalls = new Set<string>();
  private readonly streamedMessages = new Set<string>();
  private usage: TurnUsage = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };
  private messageId = '';
  /** Whether this Claude Code reports what becomes of each text. */
  private tracksTexts = false;
  private awaitsResult = false;
  private aborted = false;
  private modelError: SDKAssistantMessageError | undefined;
  private failure: Failure | undefined;

  constructor(private readonly folder: string) {}

  begin(host: TurnHost, prompt: string): void {
    if (this.endSignal.aborted) return;
    this.host = host;
    this.unseen.set(host.send(prompt), 'prompt');
  }

  join(text: string): boolean {
    if (!this.host || !this.tracksTexts || this.runningCalls.size === 0 || this.isStopping) return false;
    this.unseen.set(this.host.send(text), 'joined');
    return true;
  }

  abort(): void {
    if (this.endSignal.aborted) return;
    this.aborted = true;
    if (this.host) this.host.interrupt();
    else this.finish();
  }

  /** The process is gone, or never started. */
  fail(failure: Failure): void {
    this.failure ??= failure;
    if (this.host) this.usage = addUsage(this.usage, this.host.meter.takeUnfinished());
    this.finish();
  }

  /** Whether the prompt has been sent and the turn has not ended. */
  get isRunning(): boolean {
    return this.host !== undefined && !this.endSignal.aborted;
  }

  receive(message: ToolMessage): void {
    switch (message.type) {
      case 'command_lifecycle':
        return this.onLifecycle(message);
      case 'stream_event':
        if (this.host?.meter.follow(message)) this.reportUsage(this.host);
        return this.onStreamEvent(message);
      case 'assistant':
        this.onAssistant(message);
        if (!message.error && this.host?.meter.followWhole(message)) this.reportUsage(this.host);
        return;
      case 'user':
        return this.onToolResults(message);
      case 'result':
        return this.onResult(message);
      case 'system':
        if (message.subtype === 'compact_boundary') this.events.push({ type: 'context-compacted' });
    }
  }

  private get isStopping(): boolean {
    return this.aborted || this.failure !== undefined || this.endSignal.aborted;
  }

  private reportUsage({ meter }: TurnHost): void {
    this.events.push({ type: 'usage', usage: addUsage(this.usage, meter.unfinished) });
  }

  private onLifecycle({ command_uuid: id, state }: LifecycleMessage): void {
    const text = this.unseen.get(id);
    if (!text) return;
    this.tracksTexts = true;
    // The first interrupt may have reached Claude Code before this text did.
    if (this.isStopping && (state === 'queued' || state === 'started')) this.host?.interrupt();
    if (state === 'queued') return;
    this.unseen.delete(id);
    if (state === 'started') {
      this.awaitsResult = true;
      if (text === 'joined' && !this.isStopping) this.events.push({ type: 'input-taken' });
    } else if (!this.isStopping) {
      this.failure = { reason: 'model-error', message: 'Claude Code dropped a message unread. Try again.' };
    }
    this.finishIfSettled();
  }

  private onStreamEvent({ event, parent_tool_use_id }: SDKPartialAssistantMessage): void {
    if (parent_tool_use_id) return;
    if (event.type === 'message_start') {
      this.messageId = event.message.id;
      this.usage.model = event.message.model;
    } else if (event.type === 'content_block_delta' && event.delta.type === 'text_delta') {
      this.streamedMessages.add(this.messageId);
      this.events.push({
        type: 'text-delta',
        blockId: `${this.messageId}:${event.index}`,
        text: event.delta.text,
      });
    }
  }

  private onAssistant({ message, error, uuid, parent_tool_use_id }: SDKAssistantMessage): void {
    if (!parent_tool_use_id) this.modelError = error;
    // The text of an error is Claude Code's own, and comes again in the result.
    if (error) return;
    this.usage.model ??= message.model;
    for (const [index, block] of message.content.entries()) {
      if (block.type === 'tool_use') {
        this.runningCalls.add(block.id);
        this.events.push(toolUseEvent(block, this.folder));
      } else if (block.type === 'text' && !parent_tool_use_id && !this.streamedMessages.has(message.id)) {
        // When a stream breaks, Claude Code asks again for the answer in one piece.
        this.events.push({ type: 'text-delta', blockId: `${uuid}:${index}`, text: block.text });
      }
    }
  }

  private onToolResults({ message }: Pick<SDKUserMessage, 'message'>): void {
    if (typeof message.content === 'string') return;
    for (const block of message.content) {
      if (block.type !== 'tool_result' || !this.runningCalls.delete(block.tool_use_id)) continue;
      const output = toolOutput(block.content);
      this.events.push({
        type: 'tool-result',
        id: block.tool_use_id,
        output,
        isError: block.is_error === true,
      });
    }
  }

  private onResult(result: SDKResultMessage): void {
    const scrub = (text: string): string => this.host?.scrub(text) ?? text;
    if (this.host) this.usage = addUsage(this.usage, this.host.meter.take(result));
    if (result.terminal_reason === 'aborted_tools') this.usage.isWhole = true;
    this.awaitsResult = false;
    if (!this.tracksTexts) this.unseen.clear();
    this.failure ??= failureOfResult(result, this.modelError, scrub);
    if (!this.usage.model && this.unseen.size === 0) this.failure ??= failureOfUnreadPrompt(result, scrub);
    if (this.failure && this.unseen.size > 0) this.host?.interrupt();
    this.finishIfSettled();
  }

  private finishIfSettled(): void {
    if (!this.awaitsResult && this.unseen.size === 0) this.finish();
  }

  private finish(): void {
    if (this.endSignal.aborted) return;
    for (const id of this.runningCalls) {
      this.events.push({
        type: 'tool-result',
        id,
        output: 'The turn ended before this call did.',
        isError: true,
      });
    }
    // An answer was begun, so it is billed, but older releases do not count one that was cut short.
    if (this.usage.costUsd === 0 && this.usage.model) this.usage.costUsd = null;
    if (this.aborted && !this.host) this.usage.isWhole = true;
    if (this.failure && !this.aborted) this.events.push({ type: 'error', ...this.failure });
    const outcome = this.aborted ? 'aborted' : this.failure ? 'failed' : 'completed';
    this.events.push({ type: 'session-result', outcome, usage: this.usage });
    this.events.end();
    this.ending.abort();
  }
}

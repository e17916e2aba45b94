/** Turns one turn's text and tool calls into Band's events. A call's updates come in any order and are merged by id. */
import { randomUUID } from 'node:crypto';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { AgentEvent } from '../coding-agent.ts';
import type { LaunchOptions } from './profile.ts';
import { describeToolCall, toolOutput, type AcpToolCall, type ToolCallDescription } from './tool-calls.ts';

export class Call {
  readonly details: AcpToolCall = {};
  /** Resolves once the call's input is known. */
  readonly described: Promise<ToolCallDescription>;
  description: ToolCallDescription | undefined;
  private readonly ending = new AbortController();
  private tell!: (description: ToolCallDescription) => void;

  constructor(readonly id: string) {
    this.described = new Promise((resolve) => (this.tell = resolve));
  }

  get ended(): AbortSignal {
    return this.ending.signal;
  }

  describe(description: ToolCallDescription): void {
    this.tell((this.description = description));
  }

  end(): void {
    this.ending.abort();
  }
}

/** Copilot and OpenCode call a command `completed` whatever its exit code. */
const FailedCommand = z.union([
  z.object({ metadata: z.object({ exit: z.number().refine(Boolean) }) }),
  z.object({ contents: z.tuple([z.object({ exitCode: z.number().refine(Boolean) })], z.unknown()) }),
]);

export class Activity {
  private readonly calls = new Map<string, Call>();
  private block: { id: string; messageId: string | undefined } | undefined;

  constructor(
    private readonly options: LaunchOptions,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  get waitsForTool(): boolean {
    return this.running.length > 0;
  }

  get running(): Call[] {
    return [...this.calls.values()].filter(({ description, ended }) => description && !ended.aborted);
  }

  call(id: string): Call {
    const call = this.calls.get(id) ?? new Call(id);
    this.calls.set(id, call);
    return call;
  }

  text(text: string, messageId: string | undefined): void {
    if (!this.block || this.block.messageId !== messageId) this.block = { id: randomUUID(), messageId };
    if (text) this.emit({ type: 'text-delta', blockId: this.block.id, text });
  }

  update(update: ToolCallUpdate): void {
    const call = this.call(update.toolCallId);
    if (call.ended.aborted) return;
    const { title, rawInput, rawOutput, content, status } = update;
    const { details } = call;
    // OpenCode's first update has no input, and only there is the title the tool's name.
    const lacksInput = (status ?? 'pending') === 'pending' && this.options.type === 'opencode';
    if (lacksInput) details.name ??= title;
    const given = Object.entries({ title, rawInput, rawOutput, content });
    Object.assign(
      details,
      Object.fromEntries(given.filter(([, value]) => value !== undefined && value !== null)),
    );
    const isOver = status === 'completed' || status === 'failed';
    // Oh My Pi's name comes from Band's extension, which never hears of a call that is malformed.
    const lacksName = !details.name && !isOver && this.options.type === 'omp';
    if (lacksInput || lacksName) return;

    if (!call.description) {
      const { type, folder, roomTools = [] } = this.options;
      const description = describeToolCall(
        type,
        details,
        folder,
        roomTools.map(({ name }) => name),
      );
      this.block = undefined;
      this.emit({ type: 'tool-use', id: call.id, ...description });
      call.describe(description);
    }
    if (!isOver) return;
    this.end(call, toolOutput(details), status === 'failed' || FailedCommand.safeParse(rawOutput).success);
  }

  /** A cancelled call is left pending. */
  finish(): void {
    for (const call of this.running) this.end(call, 'The turn ended before this call did.', true);
  }

  private end(call: Call, output: string, isError: boolean): void {
    call.end();
    this.emit({ type: 'tool-result', id: call.id, output, isError });
  }
}

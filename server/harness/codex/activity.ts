/** Follows the text and tool calls of one turn, and reports each as events exactly once. */
import { setTimeout as delay } from 'node:timers/promises';
import type { AgentEvent } from '../coding-agent.ts';
import type { Item, PatchChange, RawItem } from './messages.ts';
import { RejectedCalls } from './rejected-calls.ts';
import { toolResultOf, toolUseOf, type ToolUse } from './tool-items.ts';

/** Codex reports a command only after it has run for a moment. */
const reportDelayMs = 1000;

export class Activity {
  private readonly streamed = new Map<string, string>();
  private readonly openTools = new Map<string, Item>();
  /** The open calls that the model waits for. A long command stays open while the model goes on. */
  private readonly awaited = new Set<string>();
  private readonly rejected = new RejectedCalls();
  private modelIsWriting = false;
  /** Shared by all who wait, so that they go on in the order they came. */
  private nextItem: { known: Promise<void>; announce: AbortController } | undefined;

  constructor(
    private readonly folder: string,
    private readonly emit: (event: AgentEvent) => void,
  ) {}

  get waitsForTool(): boolean {
    return this.awaited.size > 0;
  }

  /** Resolves when `waitsForTool` can be believed: in a silence, once the next item starts or a moment has passed. */
  settled(): Promise<void> {
    if (!this.nextItem && !this.waitsForTool && !this.modelIsWriting) {
      const announce = new AbortController();
      const over = (): void => void (this.nextItem = undefined);
      this.nextItem = {
        announce,
        known: delay(reportDelayMs, null, { signal: announce.signal }).then(over, over),
      };
    }
    return this.nextItem?.known ?? Promise.resolve();
  }

  changesOf(itemId: string): PatchChange[] | undefined {
    const item = this.openTools.get(itemId);
    return item?.type === 'fileChange' ? item.changes : undefined;
  }

  text(blockId: string, text: string): void {
    if (text === '') return;
    this.streamed.set(blockId, (this.streamed.get(blockId) ?? '') + text);
    this.emit({ type: 'text-delta', blockId, text });
  }

  started(item: Item): void {
    this.modelIsWriting = item.type === 'agentMessage' || item.type === 'reasoning';
    if (this.modelIsWriting) this.awaited.clear();
    if (item.type !== 'userMessage') this.nextItem?.announce.abort();
    const use = toolUseOf(item, this.folder);
    if (!use || this.openTools.has(item.id)) return;
    this.openTools.set(item.id, item);
    this.awaited.add(item.id);
    if (item.type === 'commandExecution' || item.type === 'fileChange') this.rejected.reported(item.id);
    this.used(item.id, use);
  }

  raw(item: RawItem): void {
    const call = this.rejected.follow(item);
    if (!call) return;
    this.used(item.call_id, call.use);
    this.emit({ type: 'tool-result', id: item.call_id, output: call.output, isError: true });
  }

  completed(item: Item): void {
    if (item.type === 'agentMessage' || item.type === 'reasoning') this.modelIsWriting = false;
    if (item.type === 'contextCompaction') this.emit({ type: 'context-compacted' });
    // Some messages are never streamed. Questions are shown as a card instead.
    if (item.type === 'agentMessage' && !item.questions?.length) {
      const sent = this.streamed.get(item.id) ?? '';
      if (item.text.startsWith(sent)) this.text(item.id, item.text.slice(sent.length));
    }
    this.awaited.delete(item.id);
    // A command that an earlier turn left running may end during this one.
    if (this.openTools.delete(item.id))
      this.emit({ type: 'tool-result', id: item.id, ...toolResultOf(item) });
  }

  /** Gives every call that is still open its result. */
  finish(completed: boolean): void {
    const output = completed ? 'Still running when the turn ended.' : 'Stopped.';
    for (const id of this.openTools.keys())
      this.emit({ type: 'tool-result', id, output, isError: !completed });
    this.openTools.clear();
    this.quiet();
  }

  /** No further item will come in this Codex turn. */
  quiet(): void {
    this.awaited.clear();
    this.nextItem?.announce.abort();
  }

  private used(id: string, use: ToolUse): void {
    this.emit({ type: 'tool-use', id, ...use, summary: use.summary.trim().replace(/[\r\n]+[ \t]*/g, ' ') });
  }
}

/** Records one turn's text and tool calls as room activity. */
import type { AgentEvent } from '../../harness/coding-agent.ts';
import { limits, oneLine, type TextEntry, type ToolEntry } from '../../protocol/index.ts';
import { clip } from '../clip.ts';
import type { ActivityLog } from '../store/activity-log.ts';

const SUMMARY_CHARACTERS = 500;

export class Transcript {
  private readonly streaming = new Map<string, TextEntry>();
  private readonly running = new Map<string, ToolEntry>();
  private entries = 0;

  constructor(
    private readonly activity: ActivityLog,
    private readonly roomId: string,
    private readonly turn: Pick<TextEntry, 'agent' | 'turnId'>,
  ) {}

  async observe(event: AgentEvent): Promise<void> {
    if (event.type === 'text-delta') await this.addText(event.blockId, event.text);
    else if (event.type === 'tool-use') {
      await this.endText();
      const { kind, name } = event;
      const summary = oneLine(event.summary, SUMMARY_CHARACTERS);
      const entry: ToolEntry = {
        ...this.newEntry(),
        type: 'tool',
        kind,
        name,
        summary,
        state: 'running',
        output: '',
      };
      this.running.set(event.id, entry);
      await this.activity.put(this.roomId, entry);
    } else if (event.type === 'tool-result') {
      await this.endTool(event.id, event.isError ? 'failed' : 'done', event.output);
    }
  }

  /** Leaves nothing open. The `postedBlocks` have become a message, and are not shown twice. */
  async end(postedBlocks: string[]): Promise<void> {
    for (const blockId of postedBlocks) {
      const posted = this.streaming.get(blockId);
      this.streaming.delete(blockId);
      if (posted) await this.activity.remove(this.roomId, posted.id);
    }
    await this.endText();
    for (const id of this.running.keys()) await this.endTool(id, 'failed', 'The turn ended before this did.');
  }

  private async addText(blockId: string, text: string): Promise<void> {
    const known = this.streaming.get(blockId);
    if (known) {
      this.streaming.set(blockId, this.activity.append(this.roomId, known, text));
    } else if (text.trim() !== '') {
      const entry: TextEntry = { ...this.newEntry(), type: 'text', text, streaming: true };
      this.streaming.set(blockId, entry);
      await this.activity.put(this.roomId, entry);
    }
  }

  private async endText(): Promise<void> {
    for (const entry of this.streaming.values())
      await this.activity.put(this.roomId, { ...entry, streaming: false });
    this.streaming.clear();
  }

  private async endTool(id: string, state: ToolEntry['state'], output: string): Promise<void> {
    const entry = this.running.get(id);
    this.running.delete(id);
    if (entry)
      await this.activity.put(this.roomId, { ...entry, state, output: clip(output, limits.toolOutputBytes) });
  }

  private newEntry(): Pick<TextEntry, 'id' | 'at' | 'agent' | 'turnId'> {
    return { ...this.turn, id: `${this.turn.turnId}-${++this.entries}`, at: Date.now() };
  }
}

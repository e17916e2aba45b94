/** Tells work from talk, for the hop counts that pause a room. */
import { mayWrite, type AgentEvent } from '../../harness/coding-agent.ts';
import type { Progress } from '../../hub/client/model.ts';

const MESSAGING_TOOLS = new Set(['send_message', 'no_reply', 'read_room', 'list_participants']);

export class ProgressMeter {
  private usedTools = false;
  private mayHaveWritten = false;
  private edited = false;
  private readonly runningEdits = new Set<string>();

  constructor(private readonly filesChanged: () => Promise<boolean | undefined>) {}

  observe(event: AgentEvent): void {
    if (event.type === 'tool-use') {
      this.usedTools ||= event.kind !== 'room' || !MESSAGING_TOOLS.has(event.name);
      this.mayHaveWritten ||= mayWrite(event.kind);
      if (event.kind === 'edit') this.runningEdits.add(event.id);
    } else if (event.type === 'tool-result' && this.runningEdits.delete(event.id)) {
      this.edited ||= !event.isError;
    }
  }

  /** What happened since the last call. Git is only asked after a tool that can write. */
  async take(): Promise<Progress> {
    const { usedTools, mayHaveWritten, edited } = this;
    this.usedTools = this.mayHaveWritten = this.edited = false;
    const changedFiles = mayHaveWritten && ((await this.filesChanged()) ?? edited);
    return { usedTools, changedFiles };
  }
}

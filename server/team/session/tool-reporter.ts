/** Shares one turn's tool calls and results with the room, for a person who has chosen that. */
import type { AgentEvent } from '../../harness/coding-agent.ts';
import { errorMessage } from '../../protocol/index.ts';
import { clip } from '../clip.ts';
import { createRedactor, type Redactor } from '../redaction.ts';
import type { Seat } from '../services.ts';

const EVENT_CHARACTERS = 16_384;
/** Short enough for an event even if JSON escapes every byte. */
const SAFE_BYTES = 2000;
const USUAL_BYTES = 12_000;

export class ToolReporter {
  private readonly names = new Map<string, string>();
  private readonly redact: Redactor;
  /** Only the turn's end waits for this, so that a hub that is away does not keep its usage from the budget. */
  private posted: Promise<unknown> = Promise.resolve();

  private constructor(private readonly seat: Seat) {
    this.redact = createRedactor(seat.environment());
  }

  /** Asked once a turn. Settings that cannot be read mean no. */
  static async ifEnabled(seat: Seat): Promise<ToolReporter | undefined> {
    const settings = await seat.services.settings.read().catch(() => undefined);
    return settings?.toolReporting.enabled ? new ToolReporter(seat) : undefined;
  }

  async observe(event: AgentEvent): Promise<void> {
    // What Band's own tools do is in the room already.
    if (event.type === 'tool-use' && event.kind !== 'room') {
      this.names.set(event.id, event.name);
      const args = JSON.stringify(this.redact(event.input ?? {}));
      this.post('tool_call', event.id, args, (text) => ({
        args: text === args ? JSON.parse(args) : { shortened: text },
      }));
    } else if (event.type === 'tool-result' && this.names.has(event.id)) {
      this.post('tool_result', event.id, this.redact(event.output), (output) => ({
        output,
        is_error: event.isError,
      }));
    } else if (event.type === 'session-result') await this.posted;
  }

  /** `text` is redacted before it is cut, so that no half of a secret gets through. */
  private post(
    type: 'tool_call' | 'tool_result',
    id: string,
    text: string,
    fields: (text: string) => object,
  ): void {
    const { hub, roomId, services } = this.seat;
    const within = (bytes: number): string =>
      JSON.stringify({ name: this.names.get(id), tool_call_id: id, ...fields(clip(text, bytes)) });
    const usual = within(USUAL_BYTES);
    const content = usual.length <= EVENT_CHARACTERS ? usual : within(SAFE_BYTES);
    this.posted = this.posted
      .then(() => hub.postEvent(roomId, { type, content }))
      .catch((error: unknown) => services.log(`A tool call was not reported: ${errorMessage(error)}`));
  }
}

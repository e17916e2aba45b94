/** What the person has typed and not yet sent, for each room. */
import { signal, type Signal } from '@preact/signals';
import * as z from 'zod';
import { count, limits, Refusal } from '../../../server/protocol/index.ts';

export const Draft = z.object({
  text: z.string(),
  idempotencyKey: z.string(),
  attachmentIds: z.array(z.string()).optional(),
});
export type Draft = z.infer<typeof Draft>;

/** Stands for the room id of the draft that starts a room. */
export const NEW_ROOM = 'new';

export class Drafts {
  readonly all: Signal<Record<string, Draft>>;

  constructor(saved: Record<string, Draft>) {
    this.all = signal(saved);
  }

  text(roomId: string): string {
    return this.all.value[roomId]?.text ?? '';
  }

  /** Other words get another key, or the server would take them for a repeat of a send whose answer was lost. */
  write(roomId: string, text: string): void {
    const { [roomId]: previous, ...others } = this.all.value;
    if (text === previous?.text) return;
    this.all.value = text ? { ...others, [roomId]: { text, idempotencyKey: crypto.randomUUID() } } : others;
  }

  /** The draft goes only once `deliver` has succeeded. */
  async send(roomId: string, deliver: (draft: Draft) => Promise<unknown>): Promise<void> {
    const draft = this.all.value[roomId];
    if (!draft?.text.trim()) return;
    if (draft.text.length > limits.messageCharacters) {
      throw new Refusal(
        'too-large',
        `This message has ${count(draft.text.length)} characters, and the limit is ` +
          `${count(limits.messageCharacters)}. Shorten it, or put the text in a file and name the file.`,
      );
    }
    await deliver(draft);
    if (this.all.value[roomId] === draft) this.write(roomId, '');
  }
}

/** What the person has typed and not yet sent, for each room, kept across reloads and restarts. */
import { signal, type Signal } from '@preact/signals';
import * as z from 'zod';
import { count, limits, Refusal } from '../../../server/protocol/index.ts';
import type { Stored } from './stored.ts';

export const Draft = z.object({
  text: z.string(),
  idempotencyKey: z.string(),
  /** The files that the key was last sent with. */
  attachmentIds: z.array(z.string()).optional(),
});
export type Draft = z.infer<typeof Draft>;

export interface SendStatus {
  /** Uploads hold up a send that is `waiting`, and a hub that is away one that is `offline`. */
  state: 'idle' | 'waiting' | 'offline' | 'running';
  /** Why the last send failed. */
  problem?: string;
}

/** Stands for the room id of the draft that starts a room. */
export const NEW_ROOM = 'new';

const STORE_AFTER_MS = 400;

export class Drafts {
  readonly all: Signal<Record<string, Draft>>;
  /** Text from the window, such as a selection, that the next composer on screen takes. */
  readonly offered = signal<string[]>([]);
  /** Rooms whose stored draft has been read. No other is written, since that would replace it unseen. */
  private readonly restored: Set<string>;
  private readonly unstored = new Set<string>();
  /** The key of each stored draft when this page last read or wrote it. Another key is another page's work. */
  private readonly storedKeys = new Map<string, string | undefined>();
  private readonly sendStatuses = new Map<string, Signal<SendStatus>>();
  private timer: ReturnType<typeof setTimeout> | undefined;

  /** `saved` is the page's own copy from before a reload, which is never older than the one on its `shelf`. */
  constructor(
    saved: Record<string, Draft>,
    private readonly shelf: (roomId: string) => Stored<Draft>,
  ) {
    this.all = signal(saved);
    this.restored = new Set(Object.keys(saved));
  }

  text(roomId: string): string {
    return this.all.value[roomId]?.text ?? '';
  }

  sendStatus(roomId: string): Signal<SendStatus> {
    const status = this.sendStatuses.get(roomId) ?? signal<SendStatus>({ state: 'idle' });
    this.sendStatuses.set(roomId, status);
    return status;
  }

  /** Other words get another key, or the server would take them for a repeat of a send whose answer was lost. */
  write(roomId: string, text: string): void {
    if (text !== this.text(roomId)) this.put(roomId, text ? newDraft(text) : null);
  }

  /** Adds paragraphs, and a line to go on typing in. */
  append(roomId: string, paragraphs: string[]): void {
    const parts = [this.text(roomId), ...paragraphs].map((part) => part.trimEnd()).filter(Boolean);
    if (paragraphs.length > 0) this.write(roomId, `${parts.join('\n\n')}\n`);
  }

  /** Brings back the stored draft, ahead of whatever was typed while it was being read. Later calls catch up with other pages. */
  async restore(roomId: string): Promise<void> {
    if (this.restored.has(roomId)) return this.catchUp(roomId);
    const stored = await this.shelf(roomId).read();
    if (this.restored.has(roomId)) return;
    this.restored.add(roomId);
    const typed = this.text(roomId);
    this.storedKeys.set(roomId, stored?.idempotencyKey);
    if (!stored) this.flush();
    else if (typed) this.put(roomId, newDraft(`${stored.text.trimEnd()}\n\n${typed}`));
    else this.show(roomId, stored);
  }

  /** Stores every change now. One that the window fails to take is tried again with the next. */
  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    for (const roomId of this.unstored) {
      if (!this.restored.has(roomId)) continue;
      this.unstored.delete(roomId);
      const draft = this.all.value[roomId] ?? null;
      this.shelf(roomId)
        .write(draft)
        .then(() => this.storedKeys.set(roomId, draft?.idempotencyKey))
        .catch(() => this.unstored.add(roomId));
    }
  }

  /** For a room that no longer exists. */
  discard(roomId: string): void {
    this.restored.add(roomId);
    this.put(roomId, null);
  }

  /** The draft goes only once `deliver` has succeeded, and what was typed meanwhile stays. */
  async send(
    roomId: string,
    deliver: (draft: Draft) => Promise<unknown>,
    attachmentIds: string[] = [],
  ): Promise<void> {
    let draft = this.all.value[roomId] ?? newDraft('');
    const { text } = draft;
    if (!text.trim() && attachmentIds.length === 0) return;
    if (text.length > limits.messageCharacters) {
      throw new Refusal(
        'too-large',
        `This message has ${count(text.length)} characters, and the limit is ` +
          `${count(limits.messageCharacters)}. Shorten it, or put the text in a file and name the file.`,
      );
    }
    if (attachmentIds.join() !== (draft.attachmentIds ?? []).join()) {
      draft = { ...newDraft(text), attachmentIds };
      this.put(roomId, draft);
    }
    // With its key stored, sending it again after a crash is known for a repeat.
    this.flush();
    await deliver(draft);
    const now = this.text(roomId);
    if (!now.startsWith(text)) return;
    const rest = now.slice(text.length).trimStart();
    this.put(roomId, rest ? newDraft(rest) : null);
    this.flush();
  }

  /** Takes what another page has stored, unless this one has a change of its own or is sending. */
  private async catchUp(roomId: string): Promise<void> {
    if (this.unstored.has(roomId)) return;
    const before = this.all.value[roomId];
    const stored = await this.shelf(roomId).read();
    const isBusy = this.unstored.has(roomId) || this.sendStatus(roomId).value.state !== 'idle';
    if (isBusy || this.all.value[roomId] !== before) return;
    // At the first reading after a reload, the page's own copy may be the newer one.
    const hasChanged = this.storedKeys.has(roomId) && this.storedKeys.get(roomId) !== stored?.idempotencyKey;
    this.storedKeys.set(roomId, stored?.idempotencyKey);
    if (hasChanged) this.show(roomId, stored);
  }

  private show(roomId: string, draft: Draft | null): void {
    const { [roomId]: _previous, ...others } = this.all.value;
    this.all.value = draft ? { ...others, [roomId]: draft } : others;
  }

  private put(roomId: string, draft: Draft | null): void {
    this.show(roomId, draft);
    this.unstored.add(roomId);
    // The page's own copy cannot tell an emptied draft from one that it never read.
    if (!draft) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), STORE_AFTER_MS);
  }
}

function newDraft(text: string): Draft {
  return { text, idempotencyKey: crypto.randomUUID() };
}

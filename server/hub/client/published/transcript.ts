/** A copy of one room's messages, oldest first, so that a message's place can serve as its sequence number. */
import type { Line } from '../line.ts';
import { Message } from './shapes.ts';

export class Transcript {
  readonly messages: Message[] = [];
  private readonly places = new Map<string, number>();
  private readonly stale = new Set<string>();
  private running: Promise<unknown> = Promise.resolve();
  private next?: Promise<void>;
  private isLoaded = false;

  constructor(
    private readonly line: Line,
    private readonly roomId: string,
    private readonly listener: {
      /** Runs before anybody can see the messages. */
      prepare(messages: Message[]): Promise<void>;
      /** `isHistory` for those that were there at the first look. */
      added(messages: Message[], isHistory: boolean): void;
    },
  ) {}

  /** 0 for a message that is not here. */
  sequenceOf(messageId: string): number {
    return (this.places.get(messageId) ?? -1) + 1;
  }

  /** The next `sync` reads as far back as this message, whose receipts have changed. */
  doubt(messageId: string): void {
    if (this.places.has(messageId)) this.stale.add(messageId);
  }

  /** Resolves with all that was stored before the call. Callers that come during one read share the next. */
  sync(): Promise<void> {
    if (this.next) return this.next;
    const next = this.running.then(() => {
      this.next = undefined;
      return this.read();
    });
    this.running = next.catch(() => undefined);
    return (this.next = next);
  }

  private async read(): Promise<void> {
    const doubted = [...this.stale];
    this.stale.clear();
    try {
      const newest = await this.readBack(new Set(doubted));
      await this.listener.prepare(newest);
      this.merge(newest.reverse());
    } catch (error) {
      for (const id of doubted) this.stale.add(id);
      throw error;
    }
  }

  /** Newest first, until it has met the copy and every wanted message. */
  private async readBack(wanted: Set<string>): Promise<Message[]> {
    const newest: Message[] = [];
    for await (const page of this.line.http.pages(Message, `${this.line.chat(this.roomId)}/messages`)) {
      newest.push(...page);
      for (const { id } of page) wanted.delete(id);
      if (wanted.size === 0 && page.some(({ id }) => this.places.has(id))) break;
    }
    return newest;
  }

  private merge(messages: Message[]): void {
    const known = this.messages.length;
    for (const message of messages) {
      const place = this.places.get(message.id) ?? this.messages.length;
      this.places.set(message.id, place);
      this.messages[place] = message;
    }
    const isHistory = !this.isLoaded;
    this.isLoaded = true;
    this.listener.added(this.messages.slice(known), isHistory);
  }
}

/** Remembers the messages whose receipts can still change, to find what changed while nothing was pushed. */
import { LARGEST_PAGE } from '../wire/fields.ts';
import type { RoomChange } from './hub.ts';
import type { HubMessage, MessageRange } from './model.ts';

type Read = (roomId: string, range: MessageRange) => Promise<{ messages: HubMessage[] }>;

export class OpenReceipts {
  /** The receipts as they were last passed on, by room and sequence number. */
  private readonly rooms = new Map<string, Map<number, { receipts: string }>>();

  constructor(private readonly read: Read) {}

  notePushed({ roomId, sequence, receipts }: HubMessage): void {
    const open = this.rooms.get(roomId) ?? new Map<number, { receipts: string }>();
    if (receipts.every(({ state }) => state === 'done')) open.delete(sequence);
    else this.rooms.set(roomId, open.set(sequence, { receipts: JSON.stringify(receipts) }));
  }

  /** One reader's look says nothing of what the others have been told, so it only adds. */
  noteRead(messages: HubMessage[]): void {
    for (const message of messages) {
      if (!this.rooms.get(message.roomId)?.has(message.sequence)) this.notePushed(message);
    }
  }

  forget(roomId: string): void {
    this.rooms.delete(roomId);
  }

  async reread(roomId: string, listener: (change: RoomChange) => void): Promise<void> {
    const before = new Map(this.rooms.get(roomId));
    let reached = 0;
    for (const first of [...before.keys()].sort((a, b) => a - b)) {
      if (first <= reached) continue;
      const { messages } = await this.read(roomId, {
        after: first - 1,
        limit: LARGEST_PAGE,
        types: ['text'],
      });
      for (const message of messages) {
        reached = message.sequence;
        const known = before.get(message.sequence);
        // A push that came meanwhile may be newer than this answer.
        if (!known || known !== this.rooms.get(roomId)?.get(message.sequence)) continue;
        if (known.receipts === JSON.stringify(message.receipts)) continue;
        this.notePushed(message);
        listener({ type: 'receipts', roomId, message });
      }
    }
  }
}

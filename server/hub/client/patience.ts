/** Says which of an agent's calls wait for a hub that is away. */
import { EventEmitter } from 'node:events';

export class Patience {
  readonly events = new EventEmitter<{ withdrawn: [] }>();
  private readonly holds = new Set<{ roomId: string | undefined }>();

  constructor() {
    this.events.setMaxListeners(0);
  }

  covers(roomId: string | undefined): boolean {
    return ![...this.holds].some((hold) => hold.roomId === undefined || hold.roomId === roomId);
  }

  /** For one room or for all, until the returned function is called. */
  withdraw(roomId?: string): () => void {
    const hold = { roomId };
    this.holds.add(hold);
    this.events.emit('withdrawn');
    return () => void this.holds.delete(hold);
  }
}

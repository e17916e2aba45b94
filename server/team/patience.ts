/** Gives agents elsewhere a moment to come back, or to take a message up, before a run ends without them. */
import type { HubRoom } from '../hub/client/model.ts';

/** Enough to reconnect after a replica has died, or for a halted agent to see the message that lifts its halt. */
const PATIENCE_MILLISECONDS = 10_000;

export class Patience {
  private readonly waits = new Map<string, { sequence: number; isOver: boolean; timer: NodeJS.Timeout }>();

  constructor(private readonly ranOut: (roomId: string) => void) {}

  /** For a room that looks at rest. The wait begins at the first such look, and again after each new message. */
  lasts(
    room: Pick<HubRoom, 'id' | 'lastSequence' | 'participants' | 'backlog' | 'pause'>,
    isLocal: (agentId: string) => boolean,
  ): boolean {
    const isAwaited = ({ agentId, waiting, inTurn }: HubRoom['backlog'][number]): boolean =>
      waiting + inTurn > 0 &&
      !isLocal(agentId) &&
      room.participants.some(({ id, execution }) => id === agentId && !execution?.stoppedAt);
    if (room.pause || !room.backlog.some(isAwaited)) {
      this.reset(room.id);
      return false;
    }
    const known = this.waits.get(room.id);
    if (known?.sequence === room.lastSequence) return !known.isOver;
    this.reset(room.id);
    const runOut = (): void => {
      wait.isOver = true;
      this.ranOut(room.id);
    };
    const timer = setTimeout(runOut, PATIENCE_MILLISECONDS).unref();
    const wait = { sequence: room.lastSequence, isOver: false, timer };
    this.waits.set(room.id, wait);
    return true;
  }

  reset(roomId: string): void {
    clearTimeout(this.waits.get(roomId)?.timer);
    this.waits.delete(roomId);
  }
}

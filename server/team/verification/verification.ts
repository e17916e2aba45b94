/** Decides whether a request's changes count as done, and sends back those that do not. */
import type { HubRoom } from '../../hub/client/model.ts';
import type { RoomState } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { EndedTurn } from '../work/turn-watcher.ts';
import type { Workplace } from '../work/workplace.ts';

export interface Rest {
  room: HubRoom;
  state: RoomState;
  /** Absent when the room was resumed and no turn followed. */
  lastTurn: EndedTurn | undefined;
}

export class Verification {
  constructor(private readonly work: RoomWork) {}

  /** Before each turn, and before its files are made ready. Opens a request if none is open. */
  async beforeTurn(_turn: { fromPerson: boolean }): Promise<void> {
    await this.work.files.openRequest();
  }

  /** Must be quick: whatever takes time is started as a job. The agent's turn lock is free by now. */
  async afterTurn(_turn: EndedTurn): Promise<void> {}

  /** `get_changes` has shown an agent this snapshot of a place. Its next verdict there is for these files. */
  async noteShown(_agentId: string, _place: Workplace, _tree: string): Promise<void> {}

  /** The person has undone a turn, so what was owed may be owed no more. */
  async afterUndo(): Promise<void> {}

  /** Continue: work may go back to its authors again. */
  async resume(): Promise<void> {}

  /** Whether `conclude` has anything to look at. Asked whenever the room goes quiet, so it must be cheap. */
  async needsConcluding(_rest: Rest): Promise<boolean> {
    return false;
  }

  /** Runs as a job once the room is quiet: lands, checks, and wakes an author or a reviewer where that can help. */
  async conclude(_rest: Rest, _stopping: AbortSignal): Promise<void> {}

  /** The room is at rest for good, in any state. Shows the result card, and closes a request that is done. */
  async noteRest({ room, state, lastTurn }: Rest): Promise<void> {
    if (state === 'quiet' && room.openTasks === 0 && !lastTurn?.askedPerson)
      await this.work.files.closeRequest();
  }

  /** Why the files, as they are this moment, do not count as done. Runs nothing and wakes nobody. */
  async shortfall(): Promise<string | undefined> {
    return undefined;
  }

  /** The shortfall that the room last came to rest with, until work goes on. */
  async standing(): Promise<string | undefined> {
    return undefined;
  }
}

/** Keeps the files as they stood before and after each turn that changed them. */
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';

export interface Writing {
  agent: AgentReference;
  turnId: string;
  at: number;
  /** A `landing` is in the room's folder too, but was judged before it got there. */
  place: 'folder' | 'worktree' | 'landing';
  /** Null where git does not follow the folder, and while the turn runs: it then only may have changed files. */
  trees: { before: string; after: string } | null;
}

export class Checkpoints {
  constructor(private readonly work: RoomWork) {}

  async watch(_turn: WatchedTurn): Promise<TurnWatcher | undefined> {
    return undefined;
  }

  /** Whether a turn's files differ from when this was last asked, also just after its end. Undefined where git cannot tell. */
  async changedSinceLastLook(_turnId: string): Promise<boolean | undefined> {
    return undefined;
  }

  /**
   * Who wrote in a place since a time, oldest first, less what was undone. A running turn counts once it has used a
   * tool that can write. A turn that a crash cut off counts too.
   */
  async writingsIn(_place: Workplace, _since: number): Promise<Writing[]> {
    return [];
  }

  /** Shows a landing in the room, and lets it be undone like a turn. */
  async recordLanding(_agent: AgentReference, _trees: { before: string; after: string }): Promise<void> {}

  /** Keeps a result card's trees for as long as a turn's, for the scope `result`. */
  async keepResult(_resultId: string, _trees: { before: string; after: string }): Promise<void> {}

  async forget(): Promise<void> {}
}

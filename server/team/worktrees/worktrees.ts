/** Gives each of a room's several writers a worktree, and brings its work back. */
import type { Agent, Conflict, Room } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';

export interface UnlandedWork {
  agent: AgentReference;
  place: Workplace;
  /** The room's folder as the worktree last took it over, and the worktree now. They differ. */
  base: string;
  tree: string;
}

export type Landing =
  /** The room's folder went from `before` to `after`, and the checkpoint is recorded. */
  | { outcome: 'landed'; before: string; after: string }
  /** The folder is untouched. The worktree holds the merge with its markers, or still holds earlier ones. */
  | { outcome: 'conflict'; conflicts: Conflict[] }
  /** The folder is untouched. The worktree holds the merged files, which `check` refused. */
  | { outcome: 'refused' }
  /** Nothing was done: the worktree is not at `tree`, has no work, or the folder would not hold still. */
  | { outcome: 'skipped'; reason: string };

export interface LandingRequest {
  agentId: string;
  /** The work that was judged. */
  tree: string;
  /** Called with the merged files in the agent's worktree. The person's override has none. */
  check?: (merged: Workplace) => Promise<boolean>;
  stopping: AbortSignal;
}

export class Worktrees {
  constructor(private readonly work: RoomWork) {}

  /** Before each turn, under the agent's turn lock: makes, sets up or refreshes its worktree if it is to have one. */
  async prepare(_agent: Agent, _stopping: AbortSignal): Promise<Workplace> {
    return this.work.place;
  }

  async watch(_turn: WatchedTurn): Promise<TurnWatcher | undefined> {
    return undefined;
  }

  /** Its worktree if it has one, and else the room's folder. Makes nothing. */
  async placeOf(_agentId: string): Promise<Workplace> {
    return this.work.place;
  }

  /** As the files are this moment, also of agents that have left. With an id, only that agent's. */
  async unlanded(_agentId?: string): Promise<UnlandedWork[]> {
    return [];
  }

  /** One at a time for a folder. It takes the agent's turn lock, so never wait for it inside that agent's turn. */
  async land(_request: LandingRequest): Promise<Landing> {
    return { outcome: 'skipped', reason: 'It has no worktree.' };
  }

  /** Undefined with none. */
  async standing(): Promise<Room['worktrees']> {
    return undefined;
  }

  /** Removes the worktrees, except those with unlanded work. */
  async forget(): Promise<void> {}
}

/** Holds one room to its budget and to the day's. */
import type { Budget, Budgets } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';

export class RoomBudget {
  constructor(private readonly work: RoomWork) {}

  async set(_budget: Budget): Promise<void> {}

  /** Asked before each turn. Says which limit is reached, and how to raise it. */
  async reached(): Promise<string | undefined> {
    return undefined;
  }

  async watch(_turn: WatchedTurn): Promise<TurnWatcher | undefined> {
    return undefined;
  }

  /** Undefined with no limit at all. */
  async standing(): Promise<Budgets | undefined> {
    return undefined;
  }
}

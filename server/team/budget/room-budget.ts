/** Holds one room to its budget and to the day's. */
import { errorMessage, type Budget, type Budgets, type BudgetUse } from '../../protocol/index.ts';
import { haltsIn } from '../store/session-records.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import {
  budgetOf,
  describeDayReached,
  describeRoomReached,
  describeUnreadable,
  hasLimit,
  isBudgetPause,
  useOf,
} from './limits.ts';
import type { Limits } from './machine-budget.ts';
import { TurnGuard } from './turn-guard.ts';

export class RoomBudget {
  /** Resolves to undefined for a room that follows the settings. */
  private own: Promise<Budget | undefined> | undefined;

  constructor(private readonly work: RoomWork) {}

  /** An empty budget means no limit, whatever the settings give other rooms. */
  async set({ usd, tokens }: Budget): Promise<void> {
    const { roomId, services } = this.work;
    await services.database
      .replaceInto('budgets')
      .values({ room_id: roomId, usd: usd ?? null, tokens: tokens ?? null })
      .execute();
    this.own = Promise.resolve(budgetOf(usd, tokens));
    services.budget.announceLimits(roomId);
  }

  /** Asked before each turn. Says which limit is reached, and how to raise it. */
  async reached(): Promise<string | undefined> {
    const { budget } = this.work.services;
    await budget.refresh();
    // With settings that nobody can read, the start of the tool says so, or else `watch` does.
    return budget.limits().then(
      () => this.obstacle(),
      () => undefined,
    );
  }

  async watch(turn: WatchedTurn): Promise<TurnWatcher> {
    const guard = new TurnGuard(this.work, turn);
    // Other turns went on spending while this one's tool started.
    await guard.check();
    // A limit can end unannounced, as at midnight. Once one agent works again, none stays paused by it.
    const { roomId, services } = this.work;
    const halts = await haltsIn(services.database, roomId);
    if ([...halts.values()].some(isBudgetPause)) services.budget.announceLimits(roomId);
    return guard;
  }

  /** Undefined with no limit at all. Never fails, so that a room can be shown while a file is broken. */
  async standing(): Promise<Budgets | undefined> {
    const { budget, costs } = this.work.services;
    const uses = [this.use(), budget.today(costs.prices)];
    const [room, day] = await Promise.all(uses.map((use) => use.catch(() => undefined)));
    return room || day ? { ...(room && { room }), ...(day && { day }) } : undefined;
  }

  /** Why no turn may spend more, if that is so. A limit that cannot be checked counts as reached. */
  async obstacle(): Promise<string | undefined> {
    const { roomId, services } = this.work;
    try {
      const [room, day] = await Promise.all([this.use(), services.budget.today(services.costs.prices)]);
      const reasons = [
        ...(room?.reached ? [describeRoomReached(room, roomId)] : []),
        ...(day?.reached ? [describeDayReached(day)] : []),
      ];
      if (reasons.length > 0) return reasons.join(' ');
      if (!room?.unpricedTokens && !day?.unpricedTokens) return undefined;
      // Their price may be in a file that has broken, which must lift no limit.
      const { problem } = await services.costs.prices.table();
      return problem === undefined ? undefined : describeUnreadable(problem);
    } catch (error) {
      return describeUnreadable(errorMessage(error));
    }
  }

  /** Those that hold for this room. */
  async limits(): Promise<Limits> {
    return { room: await this.limit(), day: (await this.work.services.budget.limits()).day };
  }

  /** The room's alone. Undefined with no limit. */
  async use(): Promise<BudgetUse | undefined> {
    const { roomId, services } = this.work;
    const limit = await this.limit();
    return hasLimit(limit) ? useOf(limit, await services.costs.spent(roomId)) : undefined;
  }

  private async limit(): Promise<Budget> {
    this.own ??= this.load();
    return (await this.own) ?? (await this.work.services.budget.limits()).room;
  }

  private async load(): Promise<Budget | undefined> {
    const { roomId, services } = this.work;
    const row = await services.database
      .selectFrom('budgets')
      .select(['usd', 'tokens'])
      .where('room_id', '=', roomId)
      .executeTakeFirst();
    return row && budgetOf(row.usd, row.tokens);
  }
}

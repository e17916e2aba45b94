/** What all rooms and accounts of a server share: the limits in the settings, the day's spend, and news of both. */
import { isDeepStrictEqual } from 'node:util';
import type { Budget, BudgetUse } from '../../protocol/index.ts';
import type { SettingsFile } from '../../settings/settings.ts';
import type { PriceFile } from '../cost/price-file.ts';
import { Serial } from '../serial.ts';
import { DayLedger } from './day-ledger.ts';
import { budgetOf, hasLimit, useOf } from './limits.ts';

export interface Limits {
  /** For a room with no budget of its own. */
  room: Budget;
  day: Budget;
}

export interface BudgetFollower {
  /** A turn of that room has used more. With no room, a new day has begun. */
  spent(roomId?: string): void;
  /** With no room, those of the settings have changed. */
  limits(roomId?: string): void;
}

export class MachineBudget {
  readonly ledger: DayLedger;
  private readonly access = new Serial();
  private readonly followers = new Map<object, BudgetFollower>();
  private lastRead: Limits | undefined;
  private hasFailed = false;
  private awaitsMidnight = false;

  constructor(
    private readonly settings: SettingsFile,
    ledgerPath: string,
  ) {
    this.ledger = new DayLedger(ledgerPath);
    settings.events.on('changed', () => void this.refresh());
    settings.watch();
  }

  /** `owner` is a team or a turn, and the key for `unfollow`. */
  follow(owner: object, follower: BudgetFollower): void {
    this.followers.set(owner, follower);
  }

  unfollow(owner: object): void {
    this.followers.delete(owner);
  }

  announceSpending(roomId?: string): void {
    for (const follower of this.followers.values()) follower.spent(roomId);
  }

  announceLimits(roomId?: string): void {
    for (const follower of this.followers.values()) follower.limits(roomId);
  }

  /** As last read, so a file that breaks lifts no limit. Rejects only if the file has been broken all along. */
  async limits(): Promise<Limits> {
    return this.lastRead ?? this.read();
  }

  /** Never fails. An edit by hand is otherwise noticed within a second. */
  async refresh(): Promise<void> {
    await this.read().catch(() => undefined);
  }

  /** Rejects while the settings file is broken. */
  read(): Promise<Limits> {
    return this.access.run(async () => {
      const { budgets } = await this.settings.read().catch((error: unknown) => {
        this.hasFailed = true;
        throw error;
      });
      const limits = {
        room: budgetOf(budgets.roomUsd, budgets.roomTokens),
        day: budgetOf(budgets.dailyUsd, budgets.dailyTokens),
      };
      const isNews = this.lastRead ? !isDeepStrictEqual(limits, this.lastRead) : this.hasFailed;
      this.lastRead = limits;
      if (isNews) this.announceLimits();
      return limits;
    });
  }

  async setDay({ usd, tokens }: Budget): Promise<void> {
    // No read comes between the two writes, where a limit that changes its kind would seem lifted.
    await this.access.run(async () => {
      await this.settings.set('budgets.dailyUsd', usd ?? null);
      await this.settings.set('budgets.dailyTokens', tokens ?? null);
    });
    await this.read();
  }

  /** Undefined with no daily limit. */
  async today(prices: PriceFile): Promise<BudgetUse | undefined> {
    const { day } = await this.limits();
    if (!hasLimit(day)) return undefined;
    this.announceNextDay();
    return useOf(day, await this.ledger.spent(await prices.table()));
  }

  /** So that a window left open does not show yesterday's spend. Paused rooms still wait for the person. */
  private announceNextDay(): void {
    if (this.awaitsMidnight) return;
    this.awaitsMidnight = true;
    const announce = (): void => {
      this.awaitsMidnight = false;
      this.announceSpending();
    };
    setTimeout(announce, new Date().setHours(24, 0, 0, 0) - Date.now()).unref();
  }
}

/** Stores what a turn uses as it goes, and ends it at a limit, whichever turn has reached that. */
import type { AgentEvent, TurnUsage } from '../../harness/coding-agent.ts';
import { errorMessage } from '../../protocol/index.ts';
import { Serial } from '../serial.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import { BlindSpots } from './blind-spots.ts';

export class TurnGuard implements TurnWatcher {
  private readonly blindSpots: BlindSpots;
  private readonly recordForDay: (usage: TurnUsage) => Promise<void>;
  private readonly checks = new Serial();
  /** The `send_message` calls that are under way. */
  private readonly sending = new Set<string>();
  /** The model's latest output is text, which may be the turn's closing answer. */
  private isAnswering = false;
  private obstacle: string | undefined;
  private requestsPastLimit = 0;
  private state: 'running' | 'paused' | 'ended' = 'running';
  private hasLimitChangedSincePause = false;

  constructor(
    private readonly work: RoomWork,
    private readonly turn: WatchedTurn,
  ) {
    this.blindSpots = new BlindSpots(work, turn.agent);
    this.recordForDay = work.services.budget.ledger.follow(turn.id);
  }

  async observe(event: AgentEvent): Promise<void> {
    if (event.type === 'text-delta') this.isAnswering = true;
    else if (event.type === 'session-start') {
      this.work.services.budget.follow(this, {
        spent: () => void this.check(),
        limits: (roomId) => this.afterLimitsChanged(roomId),
      });
      await this.check();
      await this.blindSpots.beforeRequests(event.model);
    } else if (event.type === 'tool-use' || event.type === 'tool-result') {
      this.isAnswering = false;
      if (event.type === 'tool-result') this.sending.delete(event.id);
      else if (event.kind === 'room' && event.name === 'send_message') this.sending.add(event.id);
      this.pauseIfDue();
    } else if (event.type === 'usage') {
      await this.record(event.usage);
      await this.check();
      this.requestsPastLimit = this.obstacle === undefined ? 0 : this.requestsPastLimit + 1;
      this.pauseIfDue();
      await this.blindSpots.afterRequest(event.usage);
    } else if (event.type === 'session-result') {
      if (this.state === 'running') this.state = 'ended';
      await this.record(event.usage);
      if (event.outcome === 'completed') await this.blindSpots.afterTurn(event.usage);
    }
  }

  end(): void {
    const { roomId, services, turnLocks } = this.work;
    if (this.state !== 'paused') {
      this.state = 'ended';
      return services.budget.unfollow(this);
    }
    // The pause is stored only as the turn's lock is released. A limit that was raised until then found none to lift.
    void turnLocks.hold(this.turn.agent.id, async () => {
      services.budget.unfollow(this);
      if (this.hasLimitChangedSincePause) services.budget.announceLimits(roomId);
    });
  }

  /** Never fails. */
  check(): Promise<void> {
    return this.checks.run(async () => {
      if (this.state !== 'running') return;
      this.obstacle = await this.work.budget.obstacle();
      this.pauseIfDue();
    });
  }

  private afterLimitsChanged(roomId = this.work.roomId): void {
    if (roomId !== this.work.roomId) return;
    this.hasLimitChangedSincePause = this.state === 'paused';
    void this.check();
  }

  /** An answer that is paid for is let through, since it would otherwise be paid for again. */
  private pauseIfDue(): void {
    const isDelivering = (this.isAnswering || this.sending.size > 0) && this.requestsPastLimit <= 1;
    if (this.state !== 'running' || this.obstacle === undefined || isDelivering) return;
    this.state = 'paused';
    this.turn.pause(this.obstacle);
  }

  private async record(usage: TurnUsage): Promise<void> {
    const { roomId, services } = this.work;
    await services.costs.progress(this.turn.id, usage);
    // With a daily limit, a store that cannot be written stops the turn at its next check.
    await this.recordForDay(usage).catch((error: unknown) =>
      services.log(`The day's spend was not stored: ${errorMessage(error)}`),
    );
    services.budget.announceSpending(roomId);
  }
}

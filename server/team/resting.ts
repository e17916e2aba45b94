/** What a hosted room does as it goes quiet: its work is concluded, and then its cost and result are shown. */
import type { HubRoom } from '../hub/client/model.ts';
import { errorMessage, type RoomState } from '../protocol/index.ts';
import { addCostLine } from './cost/request-lines.ts';
import { describeOpenTasks } from './room-status.ts';
import { Serial } from './serial.ts';
import type { RoomWork } from './work/room-work.ts';
import type { EndedTurn } from './work/turn-watcher.ts';

export class Resting {
  private readonly looks = new Serial();
  /** Set once something has happened that no rest has followed yet. */
  private owed: { lastTurn: EndedTurn | undefined; concluded: boolean } | undefined;

  constructor(
    private readonly work: RoomWork,
    /** Undefined while the hub is away. */
    private readonly stateNow: () => Promise<{ room: HubRoom; state: RoomState } | undefined>,
  ) {}

  owe(lastTurn: EndedTurn | undefined): void {
    this.owed = { lastTurn, concluded: false };
  }

  /** Never fails: the turns stay recorded, and the next rest covers them. */
  async look(): Promise<void> {
    await this.looks
      .run(() => this.restIfDue())
      .catch((error: unknown) =>
        this.work.services.log(`A room's result was not shown: ${errorMessage(error)}`),
      );
  }

  private async restIfDue(): Promise<void> {
    const { work, owed } = this;
    const { verification, jobs } = work;
    const now = owed && !jobs.isRunning ? await this.stateNow() : undefined;
    if (!owed || !now || now.state === 'working' || jobs.isRunning) return;
    const rest = { ...now, lastTurn: owed.lastTurn };
    const isQuiet = now.state === 'quiet' && !jobs.isStopping;
    if (isQuiet && !owed.concluded && (await verification.needsConcluding(rest))) {
      owed.concluded = true;
      // The job's end brings the next look.
      return jobs.start((stopping) => verification.conclude(stopping));
    }
    if (this.owed === owed) this.owed = undefined;
    await addCostLine(work.services, work.roomId, work.files.firstRequestAt);
    const hasAlerted = await verification.noteRest(rest);
    const waitsForOthers = now.room.backlog.length > 0 || owed.lastTurn?.askedPerson;
    if (!isQuiet || now.room.openTasks === 0 || !owed.lastTurn?.completed || waitsForOthers) return;
    const text = `${describeOpenTasks(now.room)} Continue, or tell it what to do.`;
    await (hasAlerted ? work.services.activity.notice(work.roomId, 'info', text) : work.callPerson(text));
  }
}

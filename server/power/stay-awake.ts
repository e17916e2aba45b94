/** Keeps the machine from idle sleep while sessions run and `agents.preventIdleSleep` is on. */
import type { SettingsFile } from '../settings/settings.ts';
import { type Hold, takeHold } from './hold.ts';

export class StayAwake {
  private hasSessions = false;
  private isEnabled = false;
  /** A hold that failed stays here, so that the next try waits for the next first session. */
  private hold: Hold | undefined;
  private lastProblem: string | undefined;
  private reading = Promise.resolve();

  constructor(
    private readonly settings: SettingsFile,
    private readonly log: (line: string) => void,
  ) {
    settings.events.on('changed', () => this.readSetting());
    settings.watch();
    this.readSetting();
  }

  setSessionCount(count: number): void {
    this.hasSessions = count > 0;
    this.apply();
  }

  /** In turn, so that a slow read cannot undo a later one. While the file is broken, the last value holds. */
  private readSetting(): void {
    this.reading = this.reading.then(async () => {
      const settings = await this.settings.read().catch(() => undefined);
      this.isEnabled = settings?.agents.preventIdleSleep ?? this.isEnabled;
      this.apply();
    });
  }

  private apply(): void {
    if (!this.isEnabled || !this.hasSessions) {
      this.hold?.release();
      this.hold = undefined;
    } else if (!this.hold) {
      this.hold = takeHold();
      void this.hold.ended.then((problem) => this.report(problem));
    }
  }

  private report(problem: string | undefined): void {
    if (problem && problem !== this.lastProblem) this.log(`Cannot keep the machine awake: ${problem}`);
    this.lastProblem = problem;
  }
}

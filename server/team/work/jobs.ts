/** What Band itself does for a room beside its turns, such as checks. The room is at work until they end. */
import { errorMessage } from '../../protocol/index.ts';

export type Job<Result> = (stopping: AbortSignal) => Promise<Result>;

export class Jobs {
  private stopping = new AbortController();
  private readonly unfinished = new Set<Promise<unknown>>();
  private running = 0;

  constructor(
    private readonly listener: {
      changed(): void;
      /** Never fails. The room still counts as busy, so what this adds is there before anybody hears of a rest. */
      ended(): Promise<void>;
      log(line: string): void;
    },
  ) {}

  get isRunning(): boolean {
    return this.running > 0;
  }

  get isStopping(): boolean {
    return this.stopping.signal.aborted;
  }

  get isBusy(): boolean {
    return this.unfinished.size > 0;
  }

  run<Result>(job: Job<Result>): Promise<Result> {
    const { signal } = this.stopping;
    this.running++;
    const result = Promise.resolve().then(() => job(signal));
    const finished = Promise.allSettled([result]).then(async () => {
      this.running--;
      await this.listener.ended();
      this.unfinished.delete(finished);
      this.listener.changed();
    });
    this.unfinished.add(finished);
    this.listener.changed();
    return result;
  }

  /** For a job that nobody waits for. */
  start(job: Job<unknown>): void {
    const { signal } = this.stopping;
    this.run(job).catch((error: unknown) => {
      if (!signal.aborted) this.listener.log(`Work on a room failed: ${errorMessage(error)}`);
    });
  }

  /** Jobs that start before `meanwhile` has ended are stopped too. */
  async stop(reason: string, meanwhile?: () => Promise<unknown>): Promise<void> {
    this.stopping.abort(reason);
    try {
      await meanwhile?.();
      while (this.isBusy) await Promise.all(this.unfinished);
    } finally {
      this.stopping = new AbortController();
    }
  }
}

/** Keeps a spelling helper for as long as it is used: starts it, restarts it, and gives up on one that keeps failing. */
import { helperDefaults, HelperProcess, type Ending, type HelperOptions } from './helper-process.ts';
import type { Question } from './messages.ts';

const MOST_FAILURES = 3;

export interface SupervisorOptions extends HelperOptions {
  idleMs: number;
}

export class Supervisor {
  private readonly options: SupervisorOptions;
  private helper: HelperProcess | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private failures = 0;
  private hasNoChecker = false;

  constructor(
    private readonly log: (line: string) => void,
    options: Partial<SupervisorOptions> = {},
  ) {
    this.options = { ...helperDefaults, idleMs: 60_000, ...options };
  }

  /** The question is made once the dictionary's language is known. The list is empty if nothing can answer. */
  async ask(questionFor: (language: string) => Question): Promise<string[]> {
    const wasRunning = this.helper !== undefined;
    const helper = this.helper ?? this.start();
    if (!helper) return [];
    clearTimeout(this.idleTimer);
    const greeting = await helper.greeting;
    if (!greeting) return [];
    if ('unavailable' in greeting) {
      helper.stop();
      this.hasNoChecker = true;
      return [];
    }
    const answer = await helper.ask(questionFor(greeting.language));
    if (answer) {
      this.failures = 0;
      this.postponeIdleEnd();
      return answer;
    }
    // It may have died just before it was asked, which is no fault of this question.
    return wasRunning && helper.ending?.cause === 'crashed' ? this.ask(questionFor) : [];
  }

  /** The next question starts another helper, which looks for a checker afresh. */
  stop(): void {
    this.helper?.stop();
    this.hasNoChecker = false;
  }

  /** Also forgets the failures. */
  reset(): void {
    this.stop();
    this.failures = 0;
  }

  private start(): HelperProcess | undefined {
    if (this.hasNoChecker || this.failures >= MOST_FAILURES) return undefined;
    try {
      this.helper = new HelperProcess(this.options, (ending) => this.ended(ending));
    } catch {
      this.ended({ cause: 'crashed', detail: 'could not start' });
    }
    return this.helper;
  }

  private postponeIdleEnd(): void {
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.stop(), this.options.idleMs).unref();
  }

  private ended({ cause, detail }: Ending): void {
    clearTimeout(this.idleTimer);
    this.helper = undefined;
    if (cause === 'stopped') return;
    this.log(`The spelling helper ${detail}.`);
    if (++this.failures < MOST_FAILURES) return;
    this.log(
      `Spelling is off after ${MOST_FAILURES} failures in a row. Turn spelling.typoDetection off and on to try again.`,
    );
  }
}

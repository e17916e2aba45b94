/** Says when a session has been idle for as long as the settings allow. */
import { setTimeout } from 'node:timers/promises';
import { errorMessage } from '../../protocol/index.ts';
import type { Services } from '../services.ts';

const LOOK_AGAIN_MS = 60_000;

export class IdleTimer {
  private running: AbortController | undefined;

  constructor(
    private readonly services: Pick<Services, 'settings' | 'log'>,
    private readonly process: { isInUse(): Promise<boolean>; release(): Promise<void> },
  ) {}

  start(): void {
    this.cancel();
    this.running = new AbortController();
    const { signal } = this.running;
    this.wait(signal).catch((error: unknown) => {
      if (!signal.aborted) this.services.log(`An idle session keeps its process: ${errorMessage(error)}`);
    });
  }

  cancel(): void {
    this.running?.abort();
  }

  private async wait(signal: AbortSignal): Promise<void> {
    const { releaseIdleSeconds } = (await this.services.settings.read()).agents;
    await setTimeout(releaseIdleSeconds * 1000, undefined, { signal, ref: false });
    // Ending the tool would end a server that the agent left running for the person.
    while (await this.process.isInUse()) await setTimeout(LOOK_AGAIN_MS, undefined, { signal, ref: false });
    if (!signal.aborted) await this.process.release();
  }
}

/** Says when a window should stop starting a server that keeps ending. */
import { SERVER_LOG_PATH } from '../../server/protocol/index.ts';
import { bandHome } from './home.ts';

const MAXIMUM_RECONNECTS = 4;
const RECONNECT_PERIOD_MS = 3 * 60_000;
/** Lets a server that is leaving finish, and a newer one take its place. */
export const RECONNECT_DELAY_MS = 1000;

export class ServerLosses {
  #times: number[] = [];

  /** Counts one. Returns what to tell the person if that was one too many. */
  add(): string | undefined {
    const now = Date.now();
    this.#times = [...this.#times.filter((at) => now - at < RECONNECT_PERIOD_MS), now];
    if (this.#times.length <= MAXIMUM_RECONNECTS) return undefined;
    return (
      `Band's server ended ${this.#times.length} times in a few minutes, so it was not started again. ` +
      `Its log is ${SERVER_LOG_PATH} in ${bandHome()}.`
    );
  }

  forget(): void {
    this.#times = [];
  }
}

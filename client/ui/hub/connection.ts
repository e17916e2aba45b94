/** Keeps a tab connected to any replica of the hub, with a token that is still good. */
import { errorMessage, getAccount, Refusal } from '../../../server/protocol/index.ts';
import type { WebSession } from '../../../server/protocol/web.ts';
import type { Link } from '../bridge.ts';
import { createPort } from '../message-port.ts';
import { Line } from './line.ts';
import { currentSession, UNREACHABLE } from './session.ts';

const RETRY_MS = { first: 200, longest: 5000 };
const SOONEST_RENEWAL_MS = 1000;
const LATEST_RENEWAL_MS = 86_400_000;
const HEARTBEAT_MS = 20_000;

export class HubConnection {
  readonly port = createPort((message) => {
    if (!this.#line) throw new Refusal('offline', UNREACHABLE);
    if (message.type === 'request') this.#line.send(message);
  });
  #line: Line | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #state: 'resting' | 'connecting' | 'ended' = 'resting';

  /** `onEnd` gets the session that has taken the place of this person's. */
  constructor(
    private readonly personId: string,
    private readonly onEnd: (session: WebSession) => void,
  ) {
    const wake = (): void => void (this.#line || this.connect());
    window.addEventListener('offline', () => this.#line?.close());
    window.addEventListener('online', wake);
    document.addEventListener('visibilitychange', wake);
    this.#watchForSilence();
    void this.connect();
  }

  /** The line that is there serves until the new one is open, so a renewal interrupts nothing. */
  async connect(): Promise<void> {
    if (this.#state !== 'resting') return;
    this.#state = 'connecting';
    try {
      const session = await currentSession();
      if (session.state !== 'signed-in' || session.account.person.id !== this.personId)
        return this.end(session);
      const line = new Line(
        (message) => this.port.receive(message),
        (closed) => this.#lose(closed),
      );
      await line.opened;
      this.#adopt(line, session.renewInMilliseconds);
    } catch (error) {
      const isOffline = error instanceof Refusal && error.reason === 'offline';
      if (!this.#line)
        this.#show(
          isOffline ? { state: 'connecting' } : { state: 'disconnected', message: errorMessage(error) },
        );
      this.#retry();
    } finally {
      if (this.#state === 'connecting') this.#state = 'resting';
    }
  }

  end(session: WebSession): void {
    this.#state = 'ended';
    this.#line?.close();
    this.onEnd(session);
  }

  #adopt(line: Line, renewIn: number | null): void {
    if (this.#state === 'ended') return line.close();
    const previous = this.#line;
    this.#line = line;
    previous?.retire();
    this.#failures = 0;
    clearTimeout(this.#timer);
    if (renewIn !== null) this.#connectIn(Math.min(Math.max(renewIn, SOONEST_RENEWAL_MS), LATEST_RENEWAL_MS));
    this.#show({ state: 'connected', hostId: '', folder: '', abilities: [] });
  }

  #lose(line: Line): void {
    if (line !== this.#line) return;
    this.#line = undefined;
    this.#show({ state: 'connecting' });
    this.#retry();
  }

  /** With jitter, or the tabs of a restarted hub would all return at once. */
  #retry(): void {
    const wait = Math.min(RETRY_MS.first * 2 ** this.#failures++, RETRY_MS.longest);
    this.#connectIn(wait * (0.5 + Math.random() / 2));
  }

  #connectIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.connect(), milliseconds);
  }

  /** A page cannot see a WebSocket's pings, and a phone that changes networks closes nothing. */
  #watchForSilence(): void {
    let asked: Line | undefined;
    setInterval(() => {
      asked?.close();
      asked = this.#line;
      const heard = (): void => void (asked = undefined);
      this.port.request(getAccount, {}).then(heard, heard);
    }, HEARTBEAT_MS);
  }

  #show(link: Link): void {
    this.port.receive({ type: 'link', link });
  }
}

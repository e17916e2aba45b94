/** Makes one try at a call, and tells a hub that is away from one that is slow or refuses. */
import { closedError, ForeignAnswer, Outage, readAnswer } from './answers.ts';
import { withCredential } from './credentials.ts';
import type { Credential } from './hub.ts';
import { Link } from './link.ts';
import type { Timing } from './timing.ts';
import { Transport, type Exchange, type Terms } from './transport.ts';

export class Attempts {
  readonly link: Link;
  private readonly transport: Transport;
  private readonly timing: Timing;
  private readonly closing = new AbortController();
  private readonly underWay = new Set<AbortController>();
  /** Until a hub has answered at the URL, a foreign answer more likely means a wrong URL than an outage. */
  private isKnown: boolean;

  constructor(
    private readonly url: string,
    private readonly credential: Credential | undefined,
    { probePath, timing, isKnown }: { probePath: string; timing: Timing; isKnown: boolean },
  ) {
    this.transport = new Transport(url);
    this.timing = timing;
    this.isKnown = isKnown;
    this.link = new Link(() => this.probe(probePath), timing, this.closing.signal);
  }

  get isClosed(): boolean {
    return this.closing.signal.aborted;
  }

  /** A hub that stays silent is looked for, and a call that does not wait ends if it is not found. */
  make<Result>(
    call: Exchange<Result>,
    { silence, repeatable, waits }: { silence: number; repeatable: boolean; waits: () => boolean },
  ): Promise<Result> {
    const { link, timing } = this;
    return this.interruptible(async (ending) => {
      let isSilent = false;
      const onInterval = (wasSilent: boolean): void => {
        isSilent = wasSilent;
        if (isSilent) void link.look();
      };
      const onLost = (outage: Outage): void => {
        if (isSilent && !waits()) ending.abort(new Outage('timeout', outage.message));
      };
      link.events.on('lost', onLost);
      try {
        return await this.exchange(call, {
          silence: link.isAway && !waits() ? timing.probe : silence,
          signal: ending.signal,
          needsFreshConnection: !repeatable,
          watch: { interval: timing.doubt / 2, onInterval },
        });
      } catch (error) {
        if (!this.isOutOfPlace(error)) throw error;
        // A proxy's "not found" for a hub that is restarting must not pass for a deleted room.
        await link.look();
        throw link.isAway ? this.toOutage(error) : error;
      } finally {
        link.events.off('lost', onLost);
      }
    });
  }

  /** Runs work that `close` can end. */
  async interruptible<Result>(work: (ending: AbortController) => Promise<Result>): Promise<Result> {
    if (this.isClosed) throw closedError();
    const ending = new AbortController();
    this.underWay.add(ending);
    try {
      return await work(ending);
    } finally {
      this.underWay.delete(ending);
    }
  }

  isOutOfPlace(error: unknown): error is ForeignAnswer {
    return this.isKnown && error instanceof ForeignAnswer && error.status !== 401;
  }

  close(): void {
    this.closing.abort();
    for (const ending of this.underWay) ending.abort(closedError());
    this.transport.close();
  }

  private probe(path: string): Promise<unknown> {
    const call: Exchange<unknown> = {
      method: 'GET',
      path,
      write: (request) => request.end(),
      read: readAnswer,
    };
    return this.interruptible(({ signal }) =>
      this.exchange(call, { silence: this.timing.probe, signal, needsFreshConnection: true }),
    ).catch((error: unknown) => {
      throw this.isOutOfPlace(error) ? this.toOutage(error) : error;
    });
  }

  private async exchange<Result>(call: Exchange<Result>, terms: Terms): Promise<Result> {
    const result = await withCredential(this.credential, 'http', (headers) =>
      this.transport.exchange({ ...call, headers: { ...headers, ...call.headers } }, terms),
    );
    this.isKnown = true;
    return result;
  }

  private toOutage({ status }: ForeignAnswer): Outage {
    return new Outage(
      'unreachable',
      `Something else answers in place of the hub at ${this.url} (HTTP ${status}).`,
    );
  }
}

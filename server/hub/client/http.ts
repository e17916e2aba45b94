/** Calls a hub, and decides after each failure whether and when to try again. */
import * as z from 'zod';
import { limits } from '../../protocol/limits.ts';
import { LARGEST_PAGE } from '../wire/fields.ts';
import { checked, closedError, dataOf, hasStatus, Outage, RateLimit, readAnswer } from './answers.ts';
import { Attempts } from './attempts.ts';
import { HubError, type Credential } from './hub.ts';
import type { Link } from './link.ts';
import type { Patience } from './patience.ts';
import { pause, pauseAfter, TIMING, type Timing } from './timing.ts';
import type { Exchange } from './transport.ts';

/** How often a call is repeated when it does not wait for the hub, or the fault is the hub's own. */
const FEW_RETRIES = 3;

export interface Manner<Result> {
  /** Whether the hub ends up the same if it gets the call twice. A GET always is. */
  repeatable?: boolean;
  /** For a call that is not: finds its result if a try with no answer took effect after all. */
  recover?: () => Promise<Result | undefined>;
  /** The room whose waiting can be stopped; by default the one in the path. */
  roomId?: string;
  /** A call that would be stale after an outage does not wait for its end. */
  perishable?: boolean;
}

export interface Call extends Pick<Exchange<unknown>, 'method' | 'path'>, Manner<unknown> {
  body?: object;
}

export interface HttpOptions {
  /** A cheap GET that this credential may make. */
  probePath: string;
  /** With it, calls wait for a hub that is away. */
  patience?: Patience;
  timing?: Timing;
}

export class HubHttp {
  readonly url: string;
  readonly link: Link;
  readonly timing: Timing;
  private readonly attempts: Attempts;

  constructor(
    url: string,
    readonly credential: Credential | undefined,
    private readonly options: HttpOptions,
  ) {
    this.url = url.replace(/\/+$/, '');
    this.timing = options.timing ?? TIMING;
    // An agent's hub is its owner's, which has answered already.
    const isKnown = options.patience !== undefined;
    this.attempts = new Attempts(this.url, credential, { ...options, timing: this.timing, isKnown });
    this.link = this.attempts.link;
  }

  get isClosed(): boolean {
    return this.attempts.isClosed;
  }

  /** Answers with the `data` of the hub's answer. */
  async data<Value>(schema: z.ZodType<Value>, call: Call): Promise<Value> {
    return dataOf(schema, await this.send(call));
  }

  /** Follows the cursors or the page numbers of a list to its end. */
  async list<Item>(schema: z.ZodType<Item>, path: string, manner?: Manner<unknown>): Promise<Item[]> {
    const items: Item[] = [];
    for await (const page of this.pages(schema, path, manner)) items.push(...page);
    return items;
  }

  async *pages<Item>(
    schema: z.ZodType<Item>,
    path: string,
    manner?: Manner<unknown>,
  ): AsyncGenerator<Item[]> {
    const start = `${path}${path.includes('?') ? '&' : '?'}`;
    for (let search: string | undefined = `limit=${LARGEST_PAGE}`; search;) {
      const answer: unknown = await this.send({ ...manner, method: 'GET', path: start + search });
      const { data, metadata } = checked(Page, answer);
      yield data.map((item) => checked(schema, item));
      search = data.length > 0 ? nextSearch(metadata) : undefined;
    }
  }

  /** Answers with the parsed body, if there is one. */
  async send(call: Call): Promise<unknown> {
    return this.stream({ ...call, ...jsonExchange(call) });
  }

  /** A 404 is success once a try has gone unanswered, since that try may have done the deleting. */
  async delete(path: string): Promise<void> {
    let isRepeat = false;
    const recover = async (): Promise<undefined> => void (isRepeat = true);
    await this.send({ method: 'DELETE', path, recover }).catch((error: unknown) => {
      if (!isRepeat || !hasStatus(error, 404)) throw error;
    });
  }

  /** The caller writes the body and reads the answer, once for each try. */
  async stream<Result>(call: Exchange<Result> & Manner<Result>): Promise<Result> {
    const { timing, link } = this;
    const repeatable = call.repeatable ?? call.method === 'GET';
    const roomId = call.roomId ?? /\/chats\/([\w-]+)/.exec(call.path)?.[1];
    const waits = (): boolean => !call.perishable && (this.options.patience?.covers(roomId) ?? false);
    // A call that gets one try does not spend it on a hub that is known to be away.
    if (!repeatable && !call.recover && link.isAway && waits())
      await this.send({ method: 'GET', path: this.options.probePath, roomId });
    // An agent that does not wait is being stopped, which must not take a minute.
    let allowance = this.options.patience ? timing.doubt : timing.rateLimit;
    for (let failures = 0, faults = 0; ;) {
      try {
        const silence = repeatable && failures === 0 ? timing.firstAnswer : timing.answer;
        const result = await this.attempts.make(call, { silence, repeatable, waits });
        link.note();
        return result;
      } catch (error) {
        if (error instanceof RateLimit) {
          allowance -= error.milliseconds;
          const isWorthIt = (): boolean => waits() || allowance >= 0;
          if (!isWorthIt() || !(await this.rest(error.milliseconds, isWorthIt))) throw error;
          continue;
        }
        const isOutage = error instanceof Outage;
        const isDoubtful = !repeatable && (!isOutage || error.mayHaveActed);
        // A proxy's page may have come just before the hub's return.
        const mayPass = hasStatus(error, 500) || this.attempts.isOutOfPlace(error);
        const isLastTry = isOutage
          ? !waits() && (link.isAway || failures >= (error.code === 'timeout' ? 1 : FEW_RETRIES))
          : !mayPass || faults++ >= FEW_RETRIES;
        if (isLastTry || (isDoubtful && !call.recover)) {
          link.note(error);
          throw error;
        }
        if (isOutage && failures >= FEW_RETRIES) link.note(error);
        const wasWaiting = waits();
        const wait = Math.max(pauseAfter(failures++, timing), isDoubtful ? timing.landing : 0);
        await this.rest(wait, () => waits() === wasWaiting);
        const found = isDoubtful ? await call.recover?.() : undefined;
        if (found !== undefined) return found;
      }
    }
  }

  /** Lends this client's patience to reading that is done through another client of the same hub. */
  async persist<Result>(roomId: string | undefined, work: () => Promise<Result>): Promise<Result> {
    const waits = (): boolean => this.options.patience?.covers(roomId) ?? false;
    for (let failures = 1; ; failures++) {
      if (this.isClosed) throw closedError();
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof Outage || error instanceof RateLimit) || !waits()) throw error;
        const wait = error instanceof RateLimit ? error.milliseconds : pauseAfter(failures, this.timing);
        if (!(await this.rest(wait, waits))) throw error;
      }
    }
  }

  close(): void {
    this.attempts.close();
  }

  /** Answers whether it is still worth waiting, which is asked again whenever patience is withdrawn. */
  private rest(milliseconds: number, isWorthIt: () => boolean): Promise<boolean> {
    return this.attempts.interruptible(async (ending) => {
      const reconsider = (): void => (isWorthIt() ? undefined : ending.abort());
      this.options.patience?.events.on('withdrawn', reconsider);
      await pause(milliseconds, ending.signal);
      this.options.patience?.events.off('withdrawn', reconsider);
      if (this.isClosed) throw closedError();
      return isWorthIt();
    });
  }
}

const Page = z.object({
  data: z.array(z.unknown()),
  metadata: z
    .object({
      next_cursor: z.string().nullish(),
      page: z.int().optional(),
      page_size: z.int().optional(),
      total_pages: z.int().optional(),
    })
    .nullish(),
});

/** The published API pages some lists by cursor, some by number, and some not at all. */
function nextSearch(metadata: z.infer<typeof Page>['metadata']): string | undefined {
  const { next_cursor, page, page_size = LARGEST_PAGE, total_pages = 0 } = metadata ?? {};
  if (next_cursor) return `limit=${LARGEST_PAGE}&cursor=${encodeURIComponent(next_cursor)}`;
  if (page !== undefined && page < total_pages) return `page=${page + 1}&page_size=${page_size}`;
  return undefined;
}

function jsonExchange({ method, path, body }: Call): Exchange<unknown> {
  const bytes = body && Buffer.from(JSON.stringify(body));
  if (bytes && bytes.length > limits.frameBytes) {
    const message = `The request is over the limit of ${limits.frameBytes / 2 ** 20} MB. Send less at once.`;
    throw new HubError(413, 'body_too_large', message);
  }
  const headers = bytes && { 'content-type': 'application/json' };
  return { method, path, headers, write: (request) => request.end(bytes), read: readAnswer };
}

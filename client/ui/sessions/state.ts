/** The folder's past sessions, and the one that is being read. Nothing announces a change, so views ask again. */
import { batch, computed, signal, type ReadonlySignal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Link } from '../bridge.ts';
import { Fetched } from '../state/fetched.ts';
import type { Transport } from '../transport.ts';

const PAGE_MESSAGES = 100;

type Listing = protocol.ResultOf<typeof protocol.listSessions>;
export type Page = protocol.ResultOf<typeof protocol.getSessionMessages>;

/** Which messages are wanted: the last ones before a place, or the first ones from it. */
type Place = { tail: number; before?: number } | { offset: number; limit: number };

export class PastSessions {
  readonly listing: Fetched<Listing>;
  readonly query = signal('');
  /** One page of the open session, so that a huge one costs no more to draw than a small one. */
  readonly page: Fetched<Page & { place: Place }>;
  private readonly chosen = signal<protocol.PastSession | null>(null);
  /** As the latest listing describes it. */
  readonly open = computed(() => {
    const chosen = this.chosen.value;
    const listed = this.listing.value.value?.sessions;
    return chosen && (listed?.find((session) => sessionKey(session) === sessionKey(chosen)) ?? chosen);
  });
  readonly matches = computed(() => {
    const words = this.query.value.toLowerCase().split(/\s+/);
    return (this.listing.value.value?.sessions ?? []).filter(
      ({ id, harness, summary, firstPrompt, branch }) => {
        const text = [id, protocol.harnessTitles[harness], summary, firstPrompt, branch]
          .join(' ')
          .toLowerCase();
        return words.every((word) => text.includes(word));
      },
    );
  });
  /** The key of the session that was open last, for the list to give the focus back to. */
  lastRead: string | undefined;
  private place: Place = { tail: PAGE_MESSAGES };

  constructor(transport: Transport, link: ReadonlySignal<Link>) {
    const folder = (): string => {
      const now = link.peek();
      if (now.state !== 'connected') throw new Error("Band's server is not connected.");
      return now.folder;
    };
    this.listing = new Fetched(() => transport.request(protocol.listSessions, { folder: folder() }));
    this.page = new Fetched(async () => {
      const { place } = this;
      const { id = '', harness } = this.chosen.peek() ?? {};
      const which = { folder: folder(), harness, sessionId: id };
      return { ...(await transport.request(protocol.getSessionMessages, { ...which, ...place })), place };
    });
    transport.onNotification(
      protocol.roomRemoved,
      () => this.listing.value.peek() && void this.listing.load(),
    );
  }

  show(session: protocol.PastSession | null): void {
    batch(() => {
      this.chosen.value = session;
      this.page.forget();
    });
    if (!session) return;
    this.lastRead = sessionKey(session);
    this.turnTo('latest');
  }

  turnTo(where: 'first' | 'earlier' | 'later' | 'latest'): void {
    const { offset = 0, messages = [] } = this.page.value.peek() ?? {};
    this.place = {
      first: { offset: 0, limit: PAGE_MESSAGES },
      earlier: { tail: PAGE_MESSAGES, before: offset },
      later: { offset: offset + messages.length, limit: PAGE_MESSAGES },
      latest: { tail: PAGE_MESSAGES },
    }[where];
    void this.page.load();
  }

  refresh(): void {
    void this.listing.load();
    if (this.chosen.peek()) void this.page.load();
  }
}

export function sessionKey({ harness, id }: protocol.PastSession): string {
  return `${harness}:${id}`;
}

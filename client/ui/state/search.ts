/** The search across this folder's messages. It is kept while a hit is open, so that Back returns to it. */
import { computed, signal, type ReadonlySignal } from '@preact/signals';
import { searchMessages, type ResultOf } from '../../../server/protocol/index.ts';
import type { Link } from '../bridge.ts';
import type { Transport } from '../transport.ts';
import type { Hub } from './hub.ts';
import { Fetched } from './fetched.ts';

const TYPING_PAUSE_MS = 150;

export class Search {
  readonly query = signal('');
  readonly words = computed(() => this.query.value.split(/\s+/).filter(Boolean));
  readonly results: Fetched<ResultOf<typeof searchMessages>>;
  private timer: ReturnType<typeof setTimeout> | undefined;

  constructor(transport: Transport, link: ReadonlySignal<Link>, hub: Hub) {
    this.results = new Fetched(async () => {
      const now = link.peek();
      if (now.state !== 'connected') throw new Error('Search needs the server. Reconnect, then try again.');
      if (!hub.offers('search')) return { hits: [], more: false };
      const folder = hub.offers('team') ? now.folder : undefined;
      return transport.request(searchMessages, { query: this.query.peek(), folder });
    });
  }

  type(query: string): void {
    this.query.value = query;
    clearTimeout(this.timer);
    if (query.trim()) this.timer = setTimeout(() => void this.results.load(), TYPING_PAUSE_MS);
    else this.results.forget();
  }
}

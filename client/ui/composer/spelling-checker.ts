/** One composer's way to the server's checker. A failure only means that nothing is marked. */
import { computed, signal, type Signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import type { Store } from '../state/store.ts';

/** What outlasts a composer, in memory only. */
interface Shared {
  toggles: Signal<number>;
  ignoredByRoom: Map<string, Set<string>>;
}

const sharedByStore = new WeakMap<Store, Shared>();

export class SpellingChecker {
  /** The words that are ignored in this room's draft. */
  readonly ignored: Set<string>;
  private readonly composerId = crypto.randomUUID();
  private readonly shared: Shared;
  private isOpen = false;

  constructor(
    private readonly store: Store,
    roomId: string,
  ) {
    this.shared = sharedIn(store);
    this.ignored = this.shared.ignoredByRoom.get(roomId) ?? new Set();
    this.shared.ignoredByRoom.set(roomId, this.ignored);
  }

  async check(text: string, names: string[]): Promise<protocol.Misspelling[]> {
    if (!text.trim() || text.length > protocol.spellingLimits.characters) return [];
    return (await this.ask(protocol.checkSpelling, { text, names }))?.misspellings ?? [];
  }

  async suggest(word: string): Promise<string[]> {
    return (await this.ask(protocol.suggestSpelling, { word }))?.suggestions ?? [];
  }

  /** Calls `listener` now, and whenever the same text could get another answer. Returns how to stop. */
  onChange(listener: () => void): () => void {
    return computed(() => [this.shared.toggles.value, this.store.link.value]).subscribe(listener);
  }

  close(): void {
    if (this.isOpen) void this.ask(protocol.closeSpelling, {});
    this.isOpen = false;
  }

  private async ask<Type extends protocol.RequestType>(
    type: Type,
    params: protocol.ParamsOf<Type> & object,
  ): Promise<protocol.ResultOf<Type> | undefined> {
    const { link, transport, hub } = this.store;
    if (link.peek().state !== 'connected' || !hub.offers('team')) return undefined;
    this.isOpen = true;
    return transport.request(type, { ...params, composerId: this.composerId }).catch(() => undefined);
  }
}

function sharedIn(store: Store): Shared {
  const known = sharedByStore.get(store);
  if (known) return known;
  const shared: Shared = { toggles: signal(0), ignoredByRoom: new Map() };
  store.transport.onNotification(protocol.spellingChanged, () => shared.toggles.value++);
  sharedByStore.set(store, shared);
  return shared;
}

/** What the browser keeps for one person on this hub: drafts, filters and folds. Never a credential. */
export class PersonStorage {
  readonly #prefix: string;

  /** `session` is the tab's own; `local` is shared by every tab and outlasts them. */
  constructor(
    private readonly kind: 'local' | 'session',
    personId: string,
  ) {
    this.#prefix = `band.${personId}.`;
  }

  read(key: string): unknown {
    try {
      return JSON.parse(this.#storage.getItem(this.#prefix + key) ?? 'null');
    } catch {
      return null;
    }
  }

  /** Null removes it. */
  write(key: string, value: unknown): void {
    try {
      if (value === null) this.#storage.removeItem(this.#prefix + key);
      else this.#storage.setItem(this.#prefix + key, JSON.stringify(value));
    } catch (error) {
      // The browser's quota is a few megabytes. Typing must go on when it is reached.
      console.warn('Band could not keep something for a reload.', error);
    }
  }

  clear(): void {
    const storage = this.#storage;
    for (const key of Object.keys(storage)) if (key.startsWith(this.#prefix)) storage.removeItem(key);
  }

  get #storage(): Storage {
    return this.kind === 'local' ? localStorage : sessionStorage;
  }
}

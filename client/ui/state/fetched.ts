/** Something that the app asks the server for. A late answer never replaces a newer one. */
import { batch, signal } from '@preact/signals';
import { errorMessage } from '../../../server/protocol/index.ts';

export class Fetched<Value> {
  /** Null until the first answer. It stays while the next is on its way. */
  readonly value = signal<Value | null>(null);
  readonly loading = signal(false);
  readonly problem = signal<string | null>(null);
  private latest = 0;

  constructor(private readonly fetch: () => Promise<Value>) {}

  async load(): Promise<void> {
    const turn = ++this.latest;
    this.loading.value = true;
    try {
      const value = await this.fetch();
      if (turn === this.latest) this.settle(value, null);
    } catch (error) {
      if (turn === this.latest) this.settle(this.value.peek(), errorMessage(error));
    }
  }

  /** Also drops the answers that are still on their way. */
  forget(): void {
    this.latest++;
    this.settle(null, null);
  }

  private settle(value: Value | null, problem: string | null): void {
    batch(() => {
      this.value.value = value;
      this.problem.value = problem;
      this.loading.value = false;
    });
  }
}

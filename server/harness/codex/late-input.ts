/** Text that arrives after a turn began: messages that join it, and answers to questions that the model did not wait for. */
import { randomUUID } from 'node:crypto';

interface Entry {
  id: string;
  text: string;
  /** Its sender is owed an `input-taken` event. */
  joined: boolean;
  steered: boolean;
}

export class LateInput {
  /** What the model has not seen, oldest first. */
  private readonly unseen: Entry[] = [];
  private readonly work = new Set<Promise<unknown>>();

  constructor(
    /** Resolves to false when the text cannot join a running turn just now. */
    private readonly steer: (text: string, id: string) => Promise<boolean>,
    private readonly reportTaken: () => void,
  ) {}

  join(text: string): Promise<boolean> {
    const entry = { id: randomUUID(), text, joined: true, steered: false };
    this.unseen.push(entry);
    return this.track(this.send(entry));
  }

  /** The answer is kept until the model can be given it. */
  expect(answer: Promise<string>): void {
    void this.track(
      answer.then((text) => {
        this.unseen.push({ id: randomUUID(), text, joined: false, steered: false });
        this.offerAnswers();
      }),
    );
  }

  offerAnswers(): void {
    for (const entry of this.unseen) if (!entry.steered) void this.track(this.send(entry));
  }

  taken(id: string): void {
    if (this.remove(id)?.joined) this.reportTaken();
  }

  /** Waits for open questions, then hands over all that the model has not seen, to be its next prompt. */
  async takeRest(stopped: AbortSignal): Promise<string | undefined> {
    while (this.work.size > 0) await Promise.all(this.work);
    if (stopped.aborted || this.unseen.length === 0) return undefined;
    const rest = [...this.unseen];
    for (const { id } of rest) this.taken(id);
    return rest.map(({ text }) => text).join('\n\n');
  }

  private async send(entry: Entry): Promise<boolean> {
    entry.steered = true;
    if (await this.steer(entry.text, entry.id)) return true;
    entry.steered = false;
    if (entry.joined) this.remove(entry.id);
    return false;
  }

  private remove(id: string): Entry | undefined {
    const index = this.unseen.findIndex((entry) => entry.id === id);
    return index < 0 ? undefined : this.unseen.splice(index, 1)[0];
  }

  private track<Result>(promise: Promise<Result>): Promise<Result> {
    const tracked = promise.finally(() => this.work.delete(tracked));
    this.work.add(tracked);
    return tracked;
  }
}

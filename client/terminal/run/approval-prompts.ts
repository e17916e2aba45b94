/** Keeps one prompt for each approval that waits, and drops it when the approval ends some other way. */
import {
  answerApproval,
  type Approval,
  type BandClient,
  ConnectionError,
  errorMessage,
  Refusal,
} from '../../sdk/index.ts';
import { red } from '../show/style.ts';
import { printableLine } from '../show/text.ts';
import { askApproval } from './ask-approval.ts';
import type { Dialogue, Screen } from './screen.ts';

export class ApprovalPrompts {
  readonly #open = new Map<string, AbortController>();

  constructor(
    private readonly client: BandClient,
    private readonly screen: Screen,
  ) {}

  add(approval: Approval): void {
    const prompt = new AbortController();
    this.#open.set(approval.id, prompt);
    void this.screen.dialogue((dialogue) => this.#ask(dialogue, approval), prompt.signal);
  }

  drop(approvalId: string): void {
    this.#open.get(approvalId)?.abort();
    this.#open.delete(approvalId);
  }

  dropAll(): void {
    for (const id of this.#open.keys()) this.drop(id);
  }

  async #ask(dialogue: Dialogue, approval: Approval): Promise<void> {
    for (;;) {
      const answer = await askApproval(dialogue, approval);
      try {
        await this.client.request(answerApproval, { approvalId: approval.id, answer });
        return;
      } catch (error) {
        // The run reports a lost server once, at its end.
        if (error instanceof ConnectionError) return;
        dialogue.say([red(`  ${printableLine(errorMessage(error))}`)]);
        if (error instanceof Refusal && ['approval-ended', 'not-found', 'not-host'].includes(error.reason))
          return;
      }
    }
  }
}

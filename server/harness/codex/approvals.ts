/** The approvals of one turn. Each is put to Band once and ends once: answered, or withdrawn. */
import type { ApprovalRequest } from '../../protocol/approval-request.ts';
import type { ApprovalDecision, CodingAgentOptions } from '../coding-agent.ts';
import type { ApprovalForm } from './approval-forms.ts';
import { makeFoldersFor } from './file-changes.ts';
import type { RequestId } from './messages.ts';
import type { Thread } from './thread.ts';

const withdrawn: ApprovalDecision = {
  allow: false,
  reason: 'The request was withdrawn before anyone answered.',
};

export class Approvals {
  private readonly waiting = new Map<RequestId | symbol, AbortController>();
  private closed = false;

  constructor(private readonly options: Pick<CodingAgentOptions, 'approve'>) {}

  /** Never rejects, and settles on withdrawal even if `approve` does not. */
  async ask(request: ApprovalRequest, key: RequestId | symbol = Symbol()): Promise<ApprovalDecision> {
    if (this.closed) return withdrawn;
    const controller = new AbortController();
    this.waiting.set(key, controller);
    try {
      return await new Promise<ApprovalDecision>((resolve, reject) => {
        controller.signal.addEventListener('abort', () => resolve(withdrawn));
        this.options.approve(request, controller.signal).then(resolve, reject);
      });
    } catch (error) {
      return { allow: false, reason: `Band could not ask for approval: ${String(error)}` };
    } finally {
      this.waiting.delete(key);
    }
  }

  /** Answers one of Codex's own requests. */
  async answer(thread: Thread, id: RequestId, form: ApprovalForm): Promise<void> {
    const decision = await this.ask(form.request, id);
    if (decision.allow && form.request.kind === 'edit') await makeFoldersFor(form.request.changes);
    // Codex's reply has no room for a reason. If Codex will not take it, the denial must still go through.
    if (!decision.allow && decision !== withdrawn) {
      await thread
        .tell(`Your last request was denied. The reason: ${decision.reason}`)
        .catch(() => undefined);
    }
    thread.server.send({ id, result: form.reply(decision) });
  }

  withdraw(id: RequestId): void {
    this.waiting.get(id)?.abort();
  }

  close(): void {
    this.closed = true;
    for (const controller of this.waiting.values()) controller.abort();
  }
}

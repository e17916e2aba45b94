/** The approvals of one turn. A call is put to Band once, however often its tool asks, and ends answered or withdrawn. */
import { setTimeout as delay } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import type { ApprovalRequest } from '../../protocol/approval-request.ts';
import type { ApprovalDecision } from '../coding-agent.ts';
import type { Activity, Call } from './activity.ts';
import type { LaunchOptions } from './profile.ts';
import { filledForm, questionsOf, type Form } from './questions.ts';
import { requestsFor, resolvedPathOf, touchesDeniedPath } from './requests.ts';
import type { ToolCallDescription } from './tool-calls.ts';

const withdrawn: ApprovalDecision = {
  allow: false,
  reason: 'The request was withdrawn before anyone answered.',
};
/** A tool can ask about a call before it has announced it, and also about something that is no call. */
const announcementMs = 5000;

export class Approvals {
  private readonly decisions = new Map<string, Promise<ApprovalDecision>>();
  private readonly waiting = new Set<AbortController>();
  private readonly denials = new Set<string>();
  private closed = false;

  constructor(
    private readonly options: LaunchOptions,
    private readonly activity: Activity,
  ) {}

  get isWaiting(): boolean {
    return this.waiting.size > 0;
  }

  get hasDenials(): boolean {
    return this.denials.size > 0;
  }

  /** The reasons that the protocol had no room for. */
  takeDenials(): string[] {
    const reasons = [...this.denials];
    this.denials.clear();
    return reasons;
  }

  async answerPermission({
    toolCall,
    options,
  }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const decision = await this.decideCall(toolCall);
    if (!decision.allow && decision !== withdrawn) this.denials.add(decision.reason);
    // Never an `always` option, which the tool would write into its own settings.
    const option = options.find(({ kind }) => kind === (decision.allow ? 'allow_once' : 'reject_once'));
    if (!option || decision === withdrawn) return { outcome: { outcome: 'cancelled' } };
    return { outcome: { outcome: 'selected', optionId: option.optionId } };
  }

  async decideCall({ toolCallId, title, rawInput }: acp.ToolCallUpdate): Promise<ApprovalDecision> {
    const call = this.activity.call(toolCallId);
    const description = await Promise.race([
      call.described,
      delay(announcementMs, undefined, { ref: false }),
    ]);
    // A call that has ended is not the one in question: its id was used again.
    if (description && !call.ended.aborted) return this.decide(call, description, resolvedPathOf(rawInput));
    return this.ask({
      kind: 'other',
      tool: title ?? 'unknown',
      detail: JSON.stringify(rawInput ?? {}, null, 2),
    });
  }

  async answerForm(form: Form): Promise<acp.CreateElicitationResponse> {
    const decision = await this.ask({ kind: 'question', questions: questionsOf(form) });
    if (decision.allow) return { action: 'accept', content: filledForm(form, decision.answers ?? {}) };
    return { action: decision === withdrawn ? 'cancel' : 'decline' };
  }

  async decide(call: Call, description: ToolCallDescription, resolved?: string): Promise<ApprovalDecision> {
    if (touchesDeniedPath(description, this.options)) {
      return { allow: false, reason: "That path holds Band's own data, which agents may not use." };
    }
    for (const request of await requestsFor(description, this.options, resolved)) {
      const subject = request.kind === 'edit' ? request.changes.map(({ path }) => path) : request;
      const key = JSON.stringify([call.id, subject]);
      const deciding = this.decisions.get(key) ?? this.ask(request, call.ended);
      this.decisions.set(key, deciding);
      const decision = await deciding;
      if (!decision.allow) return decision;
    }
    return this.closed ? withdrawn : { allow: true };
  }

  /** Settles on withdrawal even if `approve` does not. */
  async ask(request: ApprovalRequest, ended?: AbortSignal): Promise<ApprovalDecision> {
    if (this.closed || ended?.aborted) return withdrawn;
    const controller = new AbortController();
    const withdraw = (): void => controller.abort();
    ended?.addEventListener('abort', withdraw);
    this.waiting.add(controller);
    try {
      return await new Promise<ApprovalDecision>((resolve, reject) => {
        controller.signal.addEventListener('abort', () => resolve(withdrawn));
        this.options.approve(request, controller.signal).then(resolve, reject);
      });
    } finally {
      this.waiting.delete(controller);
      ended?.removeEventListener('abort', withdraw);
    }
  }

  close(): void {
    this.closed = true;
    for (const controller of this.waiting) controller.abort();
  }
}

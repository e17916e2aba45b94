/** The approvals that wait. Each gets an id and exactly one ending. */
import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { ApprovalDecision } from '../../harness/coding-agent.ts';
import {
  errorMessage,
  Refusal,
  type Approval,
  type ApprovalAnswer,
  type ApprovalEnding,
  type ApprovalPolicy,
  type ApprovalRequest,
} from '../../protocol/index.ts';
import type { ActivityLog } from '../store/activity-log.ts';
import { forDisplay, summarize } from './presentation.ts';
import type { ProjectFiles } from './project-files.ts';
import { grantsFor, type FolderRules, type Grant } from './rules.ts';

/** The session that asks. */
export interface Asker {
  roomId: string;
  folder: string;
  agent: { id: string; name: string };
  /** The keys of what was allowed for the session. */
  granted: Set<string>;
  /** Where the agent works, which is `folder` unless it has a worktree. */
  place?: string;
}

interface Pending {
  approval: Approval;
  asker: Asker;
  grants: Grant[];
  resolve(ending: ApprovalEnding): void;
}

export class Approvals {
  readonly events = new EventEmitter<{ changed: [approval: Approval] }>();
  private readonly pending = new Map<string, Pending>();

  constructor(
    private readonly parts: {
      activity: ActivityLog;
      rules: FolderRules;
      projectFiles: ProjectFiles;
      policyOf(roomId: string): ApprovalPolicy;
      log(line: string): void;
    },
  ) {}

  /** An abort withdraws the approval, with the signal's reason if that is text. */
  ask(asker: Asker, request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalEnding> {
    const ask = (): Promise<ApprovalEnding> => this.open(asker, request, signal);
    if (request.kind !== 'project-file') return ask();
    return this.parts.projectFiles.settle({
      roomId: asker.roomId,
      folder: asker.folder,
      request,
      signal,
      ask,
    });
  }

  waiting(roomId?: string): Approval[] {
    const all = [...this.pending.values()].map(({ approval }) => approval);
    return roomId === undefined ? all : all.filter((approval) => approval.roomId === roomId);
  }

  /** `authorize` throws if this caller may not answer for the approval's room. */
  async answer(id: string, answer: ApprovalAnswer, authorize: (roomId: string) => void): Promise<Approval> {
    const pending = this.pending.get(id.trim().toLowerCase());
    if (!pending) throw await this.whyNotWaiting(id.trim().toLowerCase());
    const { approval, asker, grants } = pending;
    authorize(approval.roomId);
    if (answer.decision === 'allow') checkAllowance(approval, answer);

    const scope = answer.decision === 'allow' ? answer.scope : 'once';
    if (scope === 'session') for (const { key } of grants) asker.granted.add(key);
    const ending: ApprovalEnding = { type: 'answered', answer, by: 'person' };
    // Both begin in this tick: no second answer gets in, and the rule is stored before the agent goes on.
    await Promise.all([
      scope === 'always' && this.parts.rules.add(asker.folder, grants),
      this.end(approval.id, ending),
    ]);
    if (scope !== 'once') await this.reconsider();
    return { ...approval, ending };
  }

  /** Ends what a new rule, or a new host's policy, now answers. */
  async reconsider(): Promise<void> {
    for (const [id, pending] of this.pending) {
      const ending = await this.standingAnswer(pending);
      if (ending) await this.end(id, ending);
    }
  }

  private async open(asker: Asker, request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalEnding> {
    const { folder, place = folder } = asker;
    const grants = grantsFor(request, folder, place);
    const approval: Approval = {
      id: randomBytes(6).toString('hex'),
      roomId: asker.roomId,
      agent: asker.agent,
      at: Date.now(),
      summary: summarize(request, place),
      request: forDisplay(request),
      ...(place !== folder && { worktree: place }),
      covers: grants.map(({ covers }) => covers).join(' and ') || null,
      ending: null,
    };
    const standing = await this.standingAnswer({ approval, asker, grants });
    const known = signal.aborted ? withdrawal(signal) : standing;
    if (known) {
      await this.publish({ ...approval, ending: known });
      return known;
    }
    const withdraw = (): void => void this.end(approval.id, withdrawal(signal));
    signal.addEventListener('abort', withdraw);
    const ended = new Promise<ApprovalEnding>((resolve) => {
      this.pending.set(approval.id, { approval, asker, grants, resolve });
    });
    await this.publish(approval);
    return ended.finally(() => signal.removeEventListener('abort', withdraw));
  }

  private async standingAnswer(pending: Omit<Pending, 'resolve'>): Promise<ApprovalEnding | undefined> {
    const { approval, asker, grants } = pending;
    const always = await this.parts.rules.keysIn(asker.folder);
    if (grants.length > 0 && grants.every(({ key }) => always.has(key) || asker.granted.has(key))) {
      const scope = grants.every(({ key }) => always.has(key)) ? 'always' : 'session';
      return { type: 'answered', by: 'rule', answer: { decision: 'allow', scope } };
    }
    return endingByPolicy(this.parts.policyOf(asker.roomId), approval.request);
  }

  private async end(id: string, ending: ApprovalEnding): Promise<void> {
    const pending = this.pending.get(id);
    if (!pending) return;
    this.pending.delete(id);
    await this.publish({ ...pending.approval, ending });
    pending.resolve(ending);
  }

  private async publish(approval: Approval): Promise<void> {
    const { id, at, roomId } = approval;
    // A store that cannot be written must not leave an agent waiting for ever.
    await this.parts.activity
      .put(roomId, { type: 'approval', id, at, approval })
      .catch((error: unknown) => this.parts.log(`Could not record approval ${id}: ${errorMessage(error)}`));
    this.events.emit('changed', approval);
  }

  private async whyNotWaiting(id: string): Promise<Refusal> {
    const entry = await this.parts.activity.find(id);
    const ending = entry?.type === 'approval' ? entry.approval.ending : null;
    if (!ending)
      return new Refusal(
        'not-found',
        `No approval has the id ${id}. "band approvals" lists those that wait.`,
      );
    const how =
      ending.type === 'withdrawn'
        ? `withdrawn. ${ending.reason}`
        : `${ending.answer.decision === 'allow' ? 'allowed' : 'denied'}.`;
    return new Refusal('approval-ended', `Approval ${id} was already ${how}`);
  }
}

export function decisionOf(ending: ApprovalEnding): ApprovalDecision {
  if (ending.type === 'withdrawn') return { allow: false, reason: ending.reason };
  const { answer, by } = ending;
  if (answer.decision === 'allow') return { allow: true, answers: answer.answers };
  if (by === 'policy' && answer.reason) return { allow: false, reason: answer.reason };
  return {
    allow: false,
    reason: `The person denied this.${answer.reason ? ` Their reason: ${answer.reason}` : ''}`,
  };
}

function endingByPolicy(policy: ApprovalPolicy, { kind }: ApprovalRequest): ApprovalEnding | undefined {
  // "All" is trust in one's own agents, and does not reach to other people.
  if (policy === 'ask' || (policy === 'all' && kind === 'consent')) return undefined;
  if (policy === 'none' && kind === 'project-file')
    return { type: 'answered', by: 'policy', answer: { decision: 'deny' } };
  const reason =
    kind === 'question'
      ? 'Nobody is there to answer. Use your judgement and say what you assumed.'
      : 'Denied: nobody is there to approve it. Say what you need and why.';
  if (policy === 'none') return { type: 'answered', by: 'policy', answer: { decision: 'deny', reason } };
  if (kind === 'question') return { type: 'withdrawn', reason };
  return { type: 'answered', by: 'policy', answer: { decision: 'allow', scope: 'once' } };
}

function checkAllowance({ request, covers }: Approval, answer: ApprovalAnswer & { decision: 'allow' }): void {
  if (answer.scope !== 'once' && covers === null) {
    throw new Refusal('invalid-input', 'This request can only be allowed once.');
  }
  const questions = request.kind === 'question' ? request.questions : [];
  const open = questions.find(({ id }) => !answer.answers?.[id]?.some((text) => text.trim() !== ''));
  if (open) throw new Refusal('invalid-input', `This question needs an answer, or deny it: ${open.text}`);
}

function withdrawal({ reason }: AbortSignal): ApprovalEnding {
  return { type: 'withdrawn', reason: typeof reason === 'string' ? reason : 'The agent stopped waiting.' };
}

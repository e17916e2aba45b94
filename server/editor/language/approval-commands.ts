/** `band.approve` and `band.deny`, and the approvals that an editor may answer. */
import {
  answerApproval,
  ApprovalScope,
  Refusal,
  type Approval,
  type ApprovalAnswer,
} from '../../protocol/index.ts';
import { parseAnswer } from '../../protocol/plain-text.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import { checkAtMost } from './command-arguments.ts';
import type { Screen } from './screen.ts';
import type { WorkspaceWindow } from './workspace-window.ts';

const APPROVAL_ID = /^[\da-f]{12}$/i;

export class ApprovalCommands {
  constructor(
    private readonly client: Client,
    private readonly team: Team,
    private readonly screen: Screen,
    private readonly workspace: WorkspaceWindow,
  ) {}

  /** Those of the folder's rooms that no other window is there to answer. */
  async answerable(): Promise<Approval[]> {
    const waiting = await this.inFolder();
    return waiting.filter(({ roomId }) => !this.isHostedElsewhere(roomId));
  }

  async approve(words: string[]): Promise<{ approvalId: string }> {
    const { id, approval, rest } = await this.meant(words);
    const request = approval?.request;
    if (request?.kind === 'question') {
      const { questions } = request;
      if (rest.length !== questions.length) {
        const list = questions.map(({ text }) => text).join(' ');
        throw new Refusal('invalid-input', `Give band.approve one answer for each question: ${list}`);
      }
      const answers = questions.map(
        (question, index) => [question.id, parseAnswer(question, rest[index] ?? '')] as const,
      );
      return this.answer(id, { decision: 'allow', scope: 'once', answers: Object.fromEntries(answers) });
    }
    const usage = 'band.approve [approval id] ["once", "session" or "always"]';
    const scope = ApprovalScope.safeParse(rest[0]?.trim().toLowerCase() ?? 'once').data;
    if (approval) checkAtMost(rest, 1, usage);
    if (approval && !scope) throw new Refusal('invalid-input', `"${rest[0]}" has no meaning in: ${usage}`);
    return this.answer(id, { decision: 'allow', scope: scope ?? 'once' });
  }

  async deny(words: string[]): Promise<{ approvalId: string }> {
    // One word is more likely a mistyped id than a reason, and must not deny some other approval.
    const { id, rest } = await this.meant(words, /^\S+$/);
    checkAtMost(rest, 1, 'band.deny [approval id] ["the reason"]');
    return this.answer(id, { decision: 'deny', reason: rest[0] });
  }

  /** For an id that names no waiting approval there is no `approval`, and answering it says what became of it. */
  private async meant(
    words: string[],
    idPattern = APPROVAL_ID,
  ): Promise<{ id: string; approval?: Approval; rest: string[] }> {
    const [first = '', ...rest] = words;
    const id = first.trim().toLowerCase();
    if (idPattern.test(id))
      return { id, approval: this.team.services.approvals.waiting().find((one) => one.id === id), rest };
    const answerable = await this.answerable();
    const [approval, ...more] = answerable.length > 0 ? answerable : await this.inFolder();
    if (!approval) throw new Refusal('not-found', 'No approval waits in this folder.');
    if (more.length === 0) return { id: approval.id, approval, rest: words };
    const list = [approval, ...more].map((one) => `"${one.id}" (${one.summary})`).join(', ');
    throw new Refusal(
      'invalid-input',
      `${more.length + 1} approvals wait. Use a code action, or name one: ${list}.`,
    );
  }

  private async answer(approvalId: string, answer: ApprovalAnswer): Promise<{ approvalId: string }> {
    const { approvals } = this.team.services;
    const roomId = approvals.waiting().find(({ id }) => id === approvalId)?.roomId;
    // A detached run has no window, so the editor answers for it as `band approve` would.
    const { summary } = await (roomId && this.isHostedElsewhere(roomId)
      ? this.client.call(answerApproval, { approvalId, answer })
      : approvals.answer(approvalId, answer, () => undefined));
    this.screen.say(
      `${answer.decision === 'deny' ? 'Denied' : answer.answers ? 'Answered' : 'Allowed'}: ${summary}`,
    );
    return { approvalId };
  }

  private async inFolder(): Promise<Approval[]> {
    const waiting = this.team.services.approvals.waiting();
    const folder = waiting.length > 0 && (await this.workspace.folder().catch(() => undefined));
    return waiting.filter(({ roomId }) => this.team.hosting.crewOf(roomId)?.host.folder === folder);
  }

  private isHostedElsewhere(roomId: string): boolean {
    const host = this.team.hosting.crewOf(roomId)?.host;
    return host !== undefined && host.connected && host !== this.client.window;
  }
}

/** Puts waiting approvals to the person, one at a time. Only a choice answers one; all else leaves it waiting. */
import { MessageType } from 'vscode-languageserver';
import {
  answerApproval,
  errorMessage,
  Refusal,
  type Approval,
  type ApprovalAnswer,
  type Question,
  type QuestionAnswers,
} from '../../protocol/index.ts';
import { printableLine } from '../../protocol/plain-text.ts';
import { Serial } from '../../team/serial.ts';
import type { Team } from '../../team/team.ts';
import type { Client } from '../client.ts';
import { approvalLine, exactLine } from './approval-text.ts';
import type { RoomDisplay } from './room-display.ts';
import type { Choice, Screen } from './screen.ts';

type NoAnswer = Exclude<Choice, number>;

/** The answers that an approval takes, other than those to a question. */
export function choicesFor({ request, covers }: Approval): { title: string; answer: ApprovalAnswer }[] {
  const deny = { title: 'Deny', answer: { decision: 'deny' } } as const;
  if (request.kind === 'question') return [deny];
  const once = request.kind === 'project-file' ? 'Allow until it changes' : 'Allow once';
  return [
    { title: once, answer: { decision: 'allow', scope: 'once' } },
    ...(covers === null
      ? []
      : [{ title: 'Allow for session', answer: { decision: 'allow', scope: 'session' } } as const]),
    deny,
  ];
}

export class ApprovalPrompts {
  private readonly oneAtATime = new Serial();
  private readonly open = new Map<string, AbortController>();

  constructor(
    private readonly client: Client,
    private readonly team: Team,
    private readonly screen: Screen,
    private readonly display: RoomDisplay,
  ) {
    const { events } = team.services.approvals;
    const cancelIfEnded = ({ id, ending }: Approval): void => {
      if (ending) this.open.get(id)?.abort();
    };
    events.setMaxListeners(0).on('changed', cancelIfEnded);
    client.onClose(() => events.off('changed', cancelIfEnded));
  }

  ask(approvalId: string): void {
    this.oneAtATime
      .run(() => this.put(approvalId))
      .catch((error: unknown) => {
        const wasAnswered = error instanceof Refusal && error.reason === 'approval-ended';
        if (!wasAnswered) this.screen.say(errorMessage(error), MessageType.Error);
      })
      .finally(() => this.open.delete(approvalId));
  }

  private async put(approvalId: string): Promise<void> {
    const approval = this.team.services.approvals.waiting().find(({ id }) => id === approvalId);
    if (!approval) return;
    const ended = new AbortController();
    this.open.set(approvalId, ended);
    const { request, covers } = approval;
    const line = approvalLine(approval, this.client.window?.folder ?? '');
    const where = line.isWhole ? '' : await this.display.showToRead(approval);

    const choices = choicesFor(approval);
    const saysMore = covers !== null && !covers.startsWith('the exact command');
    const lasting = saysMore ? ` [For the session: ${exactLine(covers)}]` : '';
    const chosen =
      request.kind === 'question'
        ? await this.askQuestions(approval, request.questions, ended.signal)
        : await this.screen.choose(
            `${where}${line.text}${lasting}`,
            choices.map(({ title }) => title),
            ended.signal,
          );
    const answer = typeof chosen === 'number' ? choices[chosen]?.answer : chosen;
    if (typeof answer === 'object') {
      await this.client.call(answerApproval, { approvalId, answer });
    } else if (answer !== 'cancelled' && !ended.signal.aborted) {
      const how = request.kind === 'question' ? 'band.approve "your answer"' : 'band.approve';
      const advice = `Answer with a code action, ${how} or band.deny.`;
      // What may be cut off comes last.
      const text = line.fitsAnywhere
        ? `${line.text} · ${advice}`
        : `${where || 'Read it all in the room. '}${advice} ${line.text}`;
      this.screen.say(text, MessageType.Warning);
    }
  }

  private async askQuestions(
    { agent }: Approval,
    questions: Question[],
    signal: AbortSignal,
  ): Promise<ApprovalAnswer | NoAnswer> {
    // LSP has no way to ask for text.
    if (questions.some(({ options }) => options.length === 0)) return 'unsupported';
    const answers: QuestionAnswers = {};
    for (const { id, text, options } of questions) {
      const titles = options.map(({ label, description }) =>
        printableLine(description ? `${label}: ${description}` : label),
      );
      const question = printableLine(`${agent.name} asks: ${text}`);
      const chosen = await this.screen.choose(question, [...titles, 'Decline to answer'], signal);
      if (typeof chosen !== 'number') return chosen;
      const option = options[chosen];
      if (!option) return { decision: 'deny' };
      answers[id] = [option.label];
    }
    return { decision: 'allow', scope: 'once', answers };
  }
}

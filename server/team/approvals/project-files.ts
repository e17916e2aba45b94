/** Sees that a project's file is put to the person once: a yes holds for the folder, and a no for the room. */
import type { ApprovalEnding, ProjectFileRequest } from '../../protocol/index.ts';
import type { Confirmations } from '../store/confirmations.ts';

interface Question {
  roomId: string;
  folder: string;
  request: ProjectFileRequest;
  signal: AbortSignal;
  /** Puts it to the person, or to the host's policy. After an abort it is withdrawn at once. */
  ask: () => Promise<ApprovalEnding>;
}

export class ProjectFiles {
  private readonly open = new Map<string, Promise<ApprovalEnding>>();

  constructor(private readonly confirmations: Confirmations) {}

  /** Agents that start together wait for the first one's answer. If that one is stopped, the next asks. */
  async settle(question: Question): Promise<ApprovalEnding> {
    const { roomId, request, signal } = question;
    const key = JSON.stringify([roomId, request.path, request.digest]);
    for (let earlier; !signal.aborted && (earlier = this.open.get(key));) await endOf(earlier, signal);
    if (signal.aborted) return question.ask();
    const ending = this.recallOrAsk(question).finally(() => this.open.delete(key));
    this.open.set(key, ending);
    return ending;
  }

  private async recallOrAsk({ roomId, folder, request, ask }: Question): Promise<ApprovalEnding> {
    const { path, digest } = request;
    if ((await this.confirmations.acceptedIn(folder)).get(path) === digest) {
      return { type: 'answered', by: 'rule', answer: { decision: 'allow', scope: 'always' } };
    }
    if (await this.confirmations.wasDeclined(roomId, path, digest)) {
      return { type: 'answered', by: 'rule', answer: { decision: 'deny' } };
    }
    const ending = await ask();
    if (ending.type === 'answered' && ending.by === 'person' && ending.answer.decision === 'allow') {
      await this.confirmations.accept(folder, path, digest);
    }
    return ending;
  }
}

function endOf(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      signal.removeEventListener('abort', end);
      resolve();
    };
    signal.addEventListener('abort', end);
    work.then(end, end);
  });
}

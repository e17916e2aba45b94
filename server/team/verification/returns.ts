/** Wakes the author or the reviewer of work that is not done, a bounded number of times. */
import type { RequestLedger } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import { FOLDER, keyOf, type Piece } from './pieces.ts';
import { roundOf } from './rule.ts';
import { explain } from './wording.ts';

type Recipient = 'author' | 'reviewer';

const advice = {
  resolve: 'Then report as usual.',
  fix: 'The work is not done until they pass. Fix the cause, and call run_checks. If you cannot, say why.',
  revise: 'The work is not done while that stands. Make the changes, or answer the reviewer.',
  review: 'The request is not done without it.',
};

export class Returns {
  constructor(
    private readonly work: RoomWork,
    private readonly ledger: RequestLedger,
  ) {}

  /** Does nothing where no agent can help, where this version has gone back already, or past a round's limit. */
  async send(piece: Piece): Promise<void> {
    const { work, ledger } = this;
    const [lack] = piece.lacks;
    if (piece.needs === 'nothing' || lack === undefined || lack === 'run-checks') return;
    const [agents, verdicts, waiting, settings] = await Promise.all([
      work.localAgents(),
      ledger.verdicts(),
      ledger.marks('waiting'),
      work.services.settings.read(),
    ]);
    const candidates = lack === 'review' ? [piece.review.reviewer] : piece.authors;
    const agent = candidates.find((one) => agents.some(({ id }) => id === one?.id));
    if (!agent || waiting.has(agent.id) || [...waiting.values()].includes('question')) return;

    const topic = topicOf(lack === 'review' ? 'reviewer' : 'author', keyOf(piece.place));
    const counted = `${topic}:${roundOf(keyOf(piece.place), verdicts)}`;
    if (!(await ledger.claimReturn(counted, `${lack}:${piece.version}`, settings.checks.returns))) return;
    await work.tell(agent.id, `${explain(lack, piece, agent.id)}\n${advice[lack]}`, { wakes: true, topic });
    const what =
      lack === 'review' ? `asks ${agent.name} for a review` : `sends the work back to ${agent.name}`;
    await work.services.activity.notice(work.roomId, 'info', `Band ${what}.`);
  }

  /** Takes back the notes about a place that no turn has heard yet. */
  async withdraw(key: string, recipients: Recipient[] = ['author', 'reviewer']): Promise<void> {
    for (const recipient of recipients) await this.work.notes.withdraw(topicOf(recipient, key));
  }

  async withdrawAll(): Promise<void> {
    const worktrees = (await this.work.worktrees.standing()) ?? [];
    for (const key of [FOLDER, ...worktrees.map(({ agentId }) => agentId)]) await this.withdraw(key);
  }
}

function topicOf(recipient: Recipient, key: string): string {
  return `verification:${recipient}:${key}`;
}

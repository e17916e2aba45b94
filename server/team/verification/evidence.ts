/** What agents add to the evidence: runs of the checks, and verdicts. */
import { randomUUID } from 'node:crypto';
import type { Verdict } from '../../protocol/index.ts';
import { describeRun } from '../checks/describe-run.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import type { VerificationParts } from './parts.ts';
import { keyOf, type Piece } from './pieces.ts';
import { explain, namesOf } from './wording.ts';

export interface ReviewCall {
  verdict: Verdict;
  text: string;
  authorId: string | undefined;
}

export class Evidence {
  constructor(private readonly parts: VerificationParts) {}

  /** `get_changes` has shown an agent this snapshot of a place. Its next verdict there is for these files. */
  async noteShown(agentId: string, place: Workplace, tree: string): Promise<void> {
    const { ledger, work } = this.parts;
    await ledger.mark('shown', sightOf(agentId, place), await work.files.versionOfTree(tree));
  }

  async runChecks(agent: AgentReference, authorId: string | undefined): Promise<string> {
    const { work, pieces, answers, returns } = this.parts;
    if (!(await work.checks.areRequired()))
      return 'This room has no checks, so Band ran nothing. Only the person can set them.';
    const own = await work.worktrees.placeOf(agent.id);
    const isOwn = own.worktreeOf !== null && (authorId ?? agent.id) === agent.id;
    const place = isOwn ? own : (choose(await pieces.inWorktrees(), authorId)?.place ?? work.place);
    return answers.nowOrLater(agent.id, 'run_checks', async (stopping) => {
      const run = await work.checks.run({ place, agent, cause: 'agent', stopping });
      if ('notRun' in run) throw new Error(`The checks did not run. ${run.notRun}`);
      if (run.passed && (await pieces.at(place))?.lacks.every((lack) => lack === 'review'))
        await returns.withdraw(keyOf(place), ['author']);
      return describeRun(run);
    });
  }

  async review(reviewer: AgentReference, { verdict, text, authorId }: ReviewCall): Promise<string> {
    const { work, ledger, returns } = this.parts;
    if (verdict === 'request_changes' && text.trim() === '')
      throw new Error('Nothing was recorded. Say in text what must change.');
    const piece = await this.pieceToReview(reviewer, authorId);
    if (!piece) return 'Nothing was recorded: there are no changes of agents that need a review.';
    const { place, version, authors } = piece;
    if (authors.some(({ id }) => id === reviewer.id)) {
      const other = piece.review.reviewer;
      const remedy = other ? `Ask ${other.name}.` : 'This room has no reviewer, so none is needed.';
      throw new Error(`You are an author of these changes, and cannot review them. ${remedy}`);
    }
    const sight = sightOf(reviewer.id, place);
    if (((await ledger.marks('shown')).get(sight) ?? version) !== version) {
      throw new Error(
        'Nothing was recorded: the files have changed since you read them. Call get_changes again, then review.',
      );
    }

    await ledger.addVerdict({ place: keyOf(place), version, reviewer, verdict, text });
    await ledger.unmark('shown', sight);
    await returns.withdraw(keyOf(place), ['reviewer']);
    const entry = { id: randomUUID(), at: Date.now(), agent: reviewer, authors, verdict, text };
    await work.services.activity.put(work.roomId, { type: 'review', ...entry });
    if (verdict === 'request_changes')
      return `Recorded. It wakes nobody: send your corrections to ${namesOf(authors)}.`;
    return `Approved, for the files as they are now. ${await this.afterApproval(place, reviewer.id)}`.trim();
  }

  private async pieceToReview(reviewer: AgentReference, authorId?: string): Promise<Piece | undefined> {
    const { work, pieces } = this.parts;
    const all = await pieces.all();
    if (!all.some(({ unlanded }) => unlanded) && (await work.files.baseline('request')) === null) {
      const reason = (await work.files.workspace.whyOff()) ?? 'Git did not follow the folder at the start.';
      throw new Error(`Review is off, and none is needed. ${reason}`);
    }
    if (authorId !== undefined) {
      const own = all.filter(({ authors }) => authors.some(({ id }) => id === authorId));
      return own.find(({ unlanded }) => unlanded) ?? own[0];
    }
    const others = all.filter(({ authors }) => !authors.some(({ id }) => id === reviewer.id));
    const open = others.filter(({ review }) => review.state !== 'approved');
    return choose([open, others, all].find(({ length }) => length > 0) ?? [], undefined);
  }

  private async afterApproval(place: Workplace, reviewerId: string): Promise<string> {
    const { work, pieces, landings, answers } = this.parts;
    const piece = await pieces.at(place);
    const describeLacks = (left: Piece | undefined): string =>
      left?.lacks
        .flatMap((lack) => (lack === 'run-checks' ? [] : explain(lack, left, reviewerId)))
        .join('\n') ?? '';
    if (piece?.needs !== 'land') return describeLacks(piece);
    const [author] = piece.authors;
    if (work.turnLocks.isHeld(author.id)) return `It lands when ${author.name}'s turn ends.`;
    return answers.withinTime(async (stopping) => {
      const landing = await landings.land(piece, stopping);
      if (landing.outcome === 'landed') return 'It has landed in the project folder.';
      if (landing.outcome === 'skipped') return `It has not landed. ${landing.reason}`;
      const left = await pieces.at(place);
      const cause = describeLacks(left) || (left?.hindrance ?? '');
      return `It has not landed. Band sends conflicts and failures back to ${author.name}.\n${cause}`;
    }, `It lands once the checks pass on the merged files. If they fail, Band tells ${author.name}.`);
  }
}

function sightOf(agentId: string, place: Workplace): string {
  return `${agentId}:${keyOf(place)}`;
}

function choose(pieces: Piece[], authorId: string | undefined): Piece | undefined {
  if (authorId !== undefined) return pieces.find(({ authors: [author] }) => author.id === authorId);
  if (pieces.length <= 1) return pieces[0];
  const names = namesOf(pieces.map(({ authors: [author] }) => author));
  throw new Error(`There is work by several agents: ${names}. Name one of them in author.`);
}

/** Keeps an agent from completing a task whose changes do not count as done. */
import type { HubTask } from '../../hub/client/model.ts';
import type { AgentReference } from '../work/workplace.ts';
import type { VerificationParts } from './parts.ts';
import { FOLDER, keyOf, type Piece } from './pieces.ts';
import { explain, namesOf } from './wording.ts';

export class TaskGate {
  constructor(private readonly parts: VerificationParts) {}

  /** Where the task's work was written in this request, as keys of places. Empty for research. */
  async placesOf(task: HubTask, tasks: HubTask[], callerId: string): Promise<string[]> {
    const { work, ledger } = this.parts;
    const request = await ledger.open();
    if (!request) return [];
    const writings = await work.checkpoints.writingsFor(task.number);
    if (task.assignees.length === 0) {
      // Nobody's task stands for the caller's own work. The lead's stands for all that no other task covers.
      const { leadId } = await work.readRoom();
      const hasTask = (id: string): boolean =>
        tasks.some(({ assignees }) => assignees.some((one) => one.id === id));
      const worktrees = (await work.worktrees.unlanded()).map(({ place }) => place);
      for (const place of [work.place, ...worktrees]) {
        const all = await work.checkpoints.writingsIn(place, request.startedAt);
        writings.push(
          ...all.filter(({ agent: { id } }) => id === callerId || (callerId === leadId && !hasTask(id))),
        );
      }
    }
    // A landing was judged before it reached the folder.
    const unjudged = writings.filter(({ at, place }) => at >= request.startedAt && place !== 'landing');
    return [...new Set(unjudged.map(({ place, agent }) => (place === 'folder' ? FOLDER : agent.id)))];
  }

  /** Calls `complete` if the work in these places is done once Band has checked and landed what it can. */
  complete(
    caller: AgentReference,
    number: number,
    places: string[],
    complete: () => Promise<string>,
  ): Promise<string> {
    const { answers, landings } = this.parts;
    return answers.nowOrLater(caller.id, 'update_task', async (stopping) => {
      await Promise.all(places.filter((key) => key !== caller.id).map((key) => landings.settled(key)));
      for (const piece of await this.undoneIn(places)) await this.advance(piece, caller, stopping);
      const left = await this.undoneIn(places);
      if (left.length === 0) return complete();

      if (!left.every(({ needs, lacks }) => needs === 'land' && lacks.length === 0)) {
        const reasons = left.flatMap((piece) => piece.lacks.map((lack) => explain(lack, piece, caller.id)));
        throw new Error([`Task #${number} stays open.`, ...reasons].join('\n'));
      }
      const authors = left.map(({ authors: [author] }) => author);
      await landings.completeOnceLanded(
        number,
        authors.map(({ id }) => id),
      );
      return `Task #${number} stays open until the work of ${namesOf(authors)} lands, after its author's turn. Band then completes it.`;
    });
  }

  /** A task that was given another status is no longer Band's to complete. */
  reopen(number: number): Promise<void> {
    return this.parts.ledger.unmark('completion', String(number));
  }

  private async undoneIn(places: string[]): Promise<Piece[]> {
    const all = await this.parts.pieces.all();
    return all.filter(({ place, needs }) => needs !== 'nothing' && places.includes(keyOf(place)));
  }

  private async advance(piece: Piece, caller: AgentReference, stopping: AbortSignal): Promise<void> {
    const { work, pieces, landings } = this.parts;
    if (piece.needs === 'land' && !work.turnLocks.isHeld(keyOf(piece.place)))
      await landings.land(piece, stopping);
    else if (piece.lacks.includes('run-checks') && !piece.lacks.includes('resolve'))
      await pieces.check(piece.place, caller, stopping);
  }
}

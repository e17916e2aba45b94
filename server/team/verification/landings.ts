/** Brings work from a worktree into the folder under the rule, and acts on how that went. */
import * as z from 'zod';
import type { RequestLedger } from '../store/request-ledger.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import type { Landing, LandingRequest } from '../worktrees/worktrees.ts';
import { FOLDER, type Piece, type Pieces } from './pieces.ts';
import type { Returns } from './returns.ts';
import { isApproved } from './rule.ts';

export class Landings {
  private readonly latest = new Map<string, Promise<unknown>>();

  constructor(
    private readonly work: RoomWork,
    private readonly ledger: RequestLedger,
    private readonly pieces: Pieces,
    private readonly returns: Returns,
  ) {}

  /** Resolves once no landing of this agent's work is under way. Never wait for it in that agent's turn. */
  async settled(agentId: string): Promise<void> {
    await Promise.allSettled([this.latest.get(agentId)]);
  }

  /** Checks the merged files first. A conflict or a failure goes back to the author. */
  land(piece: Piece, stopping: AbortSignal): Promise<Landing> {
    const [author] = piece.authors;
    const check = async (merged: Workplace, after: string): Promise<boolean> => {
      await this.carryApproval(piece, merged, after);
      return !(await this.work.checks.areRequired()) || this.pieces.check(merged, author, stopping);
    };
    const landing = this.attempt(piece, stopping, check).then(async (result) => {
      const isAuthorsTurn = result.outcome === 'conflict' || result.outcome === 'refused';
      const left = isAuthorsTurn ? await this.pieces.at(piece.place) : undefined;
      if (left) await this.returns.send(left);
      return result;
    });
    this.latest.set(author.id, landing);
    return landing;
  }

  /** With no `check` it is the person's override. */
  async attempt(
    { authors: [author], unlanded, place, version }: Piece,
    stopping: AbortSignal,
    check?: LandingRequest['check'],
  ): Promise<Landing> {
    const { worktrees, files } = this.work;
    if (!unlanded) return { outcome: 'skipped', reason: 'The work is in the folder already.' };
    const landing = await worktrees.land({ agentId: author.id, tree: unlanded.tree, check, stopping });
    if (landing.outcome === 'skipped') await this.ledger.mark('hindrance', version, landing.reason);
    if (landing.outcome === 'conflict')
      await this.ledger.mark('conflict', await files.versionOf(place), JSON.stringify(landing));
    if (landing.outcome === 'landed') {
      await this.returns.withdraw(author.id);
      await this.completeTasks();
    }
    return landing;
  }

  /** The agent that closed the task may have no further turn in which to close it again. */
  async completeOnceLanded(taskNumber: number, agentIds: string[]): Promise<void> {
    await this.ledger.mark('completion', String(taskNumber), JSON.stringify(agentIds));
    // The last of the work may have landed meanwhile.
    await this.completeTasks();
  }

  private async completeTasks(): Promise<void> {
    const { worktrees, parts, roomId } = this.work;
    const promised = await this.ledger.marks('completion');
    if (promised.size === 0) return;
    const [unlanded, tasks] = await Promise.all([worktrees.unlanded(), parts.hub.listTasks(roomId)]);
    for (const [subject, value] of promised) {
      const agentIds = z.array(z.string()).parse(JSON.parse(value));
      if (unlanded.some(({ agent }) => agentIds.includes(agent.id))) continue;
      const task = tasks.find(({ number }) => String(number) === subject);
      if (task && task.status !== 'cancelled' && task.status !== 'completed')
        await parts.hub.updateTask(roomId, task.number, { status: 'completed' });
      await this.ledger.unmark('completion', subject);
    }
  }

  /** The merged files are about to be the folder's. They are approved if all the agents' work in them is. */
  private async carryApproval({ review }: Piece, merged: Workplace, after: string): Promise<void> {
    if (review.state !== 'approved' || (await this.folderHasUnapprovedWork())) return;
    const { files } = this.work;
    // They differ by what the set-up left in the worktree, where the work stays if a check fails.
    for (const version of new Set(await Promise.all([files.versionOf(merged), files.versionOfTree(after)])))
      for (const verdict of review.verdicts)
        await this.ledger.addVerdict({ ...verdict, place: FOLDER, version });
  }

  private async folderHasUnapprovedWork(): Promise<boolean> {
    const { checkpoints, files, place } = this.work;
    const [request, folder] = await Promise.all([this.ledger.open(), this.pieces.inFolder()]);
    if (!request || !folder || folder.isAccepted || folder.review.state === 'approved') return false;
    // No checkpoint tells these writes from the person's.
    for (const kind of ['background', 'stray', 'nested'] as const)
      if ((await this.ledger.marks(kind)).size > 0) return true;
    // What the person has edited since the agents last wrote needs nobody's approval.
    const trees = (await checkpoints.writingsIn(place, request.startedAt)).at(-1)?.trees;
    return !trees || !isApproved(await files.versionOfTree(trees.after), await this.ledger.verdicts());
  }
}

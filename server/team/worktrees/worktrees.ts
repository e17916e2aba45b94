/** Gives each of a room's several writers a worktree, and brings its work back. */
import { isInside } from '../../harness/permissions.ts';
import { errorMessage, type Agent, type Room } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import { withWorktree } from './access.ts';
import { removeIfClean } from './kept.ts';
import { landWork, type Landing, type LandingRequest } from './landing.ts';
import { noteWriting } from './neighbours.ts';
import { Preparation } from './preparation.ts';
import { WorktreeRecords, type WorktreeRecord } from './records.ts';
import { Strays } from './strays.ts';
import { describeKept } from './wording.ts';

export type { Landing, LandingRequest };

export interface UnlandedWork {
  agent: AgentReference;
  place: Workplace;
  /** The room's folder as the worktree last took it over, with what the set-up left, and the worktree now. They differ. */
  base: string;
  tree: string;
}

export class Worktrees {
  private readonly preparation: Preparation;
  /** The writers whose running turn is in the room's folder, as when a second writer has just joined. */
  private readonly inFolder = new Set<string>();

  constructor(private readonly work: RoomWork) {
    this.preparation = new Preparation(work);
  }

  /** Before each turn, under the agent's turn lock: makes, sets up or refreshes its worktree if it is to have one. */
  async prepare(agent: Agent, stopping: AbortSignal): Promise<Workplace> {
    await this.work.checkpoints.recover();
    return this.preparation.placeFor(agent, stopping);
  }

  async watch({ agent, place }: WatchedTurn): Promise<TurnWatcher | undefined> {
    const { work } = this;
    if (!place.worktreeOf) for (const left of await this.records(agent.id)) await removeIfClean(work, left);
    if (agent.permission === 'read-only') return undefined;
    if (!place.worktreeOf) this.inFolder.add(agent.id);
    const log = (error: unknown): void => work.services.log(errorMessage(error));
    const strays = place.worktreeOf && new Strays(work, agent, place.folder);
    let introduction: Promise<void> | undefined;
    let isCompleted = false;
    return {
      async observe(event) {
        await strays?.observe(event).catch(log);
        if (event.type === 'session-result') isCompleted = event.outcome === 'completed';
        // Not awaited here: it asks the hub, and the turn's events must go on while that is away.
        if (event.type === 'tool-use' && ['edit', 'command'].includes(event.kind))
          introduction ??= noteWriting(work).catch(log);
      },
      end: async () => {
        await introduction;
        this.inFolder.delete(agent.id);
        if (place.worktreeOf) await this.afterTurn(agent.id, isCompleted).catch(log);
      },
    };
  }

  /** Its worktree if it has one, and else the room's folder. Makes nothing. */
  async placeOf(agentId: string): Promise<Workplace> {
    return (await withWorktree(this.work, agentId, async ({ place }) => place)) ?? this.work.place;
  }

  /** Whether a path really leads into the room's folder or a copy of it. Every agent of the room may read there. */
  async isShared(path: string): Promise<boolean> {
    const copies = (await this.records()).filter(({ state }) => state);
    return [this.work, ...copies].some(({ folder }) => isInside(path, folder));
  }

  /** As the files are this moment, also of agents that have left. With an id, only that agent's. */
  async unlanded(agentId?: string): Promise<UnlandedWork[]> {
    const ready = (await this.records(agentId)).filter(({ state }) => state);
    const found = ready.map(({ agent }) =>
      withWorktree(this.work, agent.id, async (worktree) => {
        const [trees, { whole, hasWork }] = await Promise.all([worktree.trees(), worktree.read()]);
        if (!hasWork) return undefined;
        const [base, tree] = await Promise.all([trees.partOf(worktree.state.base), trees.partOf(whole)]);
        return { agent, place: worktree.place, base, tree };
      }),
    );
    return (await Promise.all(found)).filter((work) => work !== undefined);
  }

  /** One at a time for a folder. It takes the agent's turn lock, so never wait for it inside that agent's turn. */
  async land(request: LandingRequest): Promise<Landing> {
    const { checkpoints, turnLocks } = this.work;
    const { agentId, stopping } = request;
    await checkpoints.recover();
    // Such a turn could overwrite what lands, and would be charged with it.
    for (const writer of this.inFolder) await turnLocks.hold(writer, () => Promise.resolve(), stopping);
    return turnLocks.hold(agentId, () => landWork(this.work, request), stopping);
  }

  /** Undefined with none. */
  async standing(): Promise<Room['worktrees']> {
    const shown = (await this.records()).flatMap(({ agent, folder, state, hasWork }) =>
      state ? { agentId: agent.id, name: agent.name, path: folder, hasUnlandedWork: hasWork } : [],
    );
    return shown.length > 0 ? shown : undefined;
  }

  /** For an agent that has left, or a room that has stopped for good. Says where the work is that stays. */
  async release(agentId?: string): Promise<void> {
    const { work } = this;
    const { activity, log } = work.services;
    for (const record of await this.records(agentId)) {
      if (await work.turnLocks.hold(record.agent.id, () => removeIfClean(work, record))) continue;
      await activity
        .notice(work.roomId, 'info', describeKept(record))
        .catch((error: unknown) => log(errorMessage(error)));
    }
  }

  /** Removes the worktrees, except those with unlanded work. */
  async forget(): Promise<void> {
    for (const record of await this.records())
      if (!(await removeIfClean(this.work, record))) this.work.services.log(describeKept(record));
  }

  private async afterTurn(agentId: string, isCompleted: boolean): Promise<void> {
    await withWorktree(this.work, agentId, async (worktree) => {
      await worktree.read();
      const { conflict, ...state } = worktree.state;
      if (conflict && isCompleted)
        await worktree.save({ state: { ...state, conflict: { ...conflict, authorHadTurn: true } } });
    });
  }

  private records(agentId?: string): Promise<WorktreeRecord[]> {
    const { roomId, folder, services } = this.work;
    const only = { room_id: roomId, project: folder, ...(agentId && { agent_id: agentId }) };
    return new WorktreeRecords(services.database).list(only);
  }
}

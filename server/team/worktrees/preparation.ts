/** Before each turn: decides where an agent works, and has that place ready. */
import { mkdir } from 'node:fs/promises';
import type { Agent } from '../../protocol/index.ts';
import { copyIncluded } from '../../workspace/included.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import { newRecord, ownerIn, withRecorded, withWorktree } from './access.ts';
import { keptWithoutRoom, removeOld } from './kept.ts';
import { WorktreeRecords } from './records.ts';
import { Setup } from './setup.ts';
import { describeArrival, describeKept, describeReturn, FOLLOWED, GAPS } from './wording.ts';
import { Worktree } from './worktree.ts';

export class Preparation {
  private readonly setup: Setup;

  constructor(private readonly work: RoomWork) {
    this.setup = new Setup(work);
  }

  /** For the holder of the agent's turn lock. An agent stays with its work, whatever has changed in the room. */
  async placeFor({ id, name, permission }: Agent, stopping: AbortSignal): Promise<Workplace> {
    const { work } = this;
    const agent = { id, name };
    const isWanted = permission !== 'read-only' && (await this.needsWorktrees());
    const found = await withWorktree(work, id, async (worktree) => {
      await worktree.save({ agent, usedAt: Date.now() });
      if (!isWanted && (await worktree.isDisposable())) return undefined;
      const contents = await worktree.read();
      if (!contents.hasWork) {
        const { origin } = worktree.state;
        await worktree.takeOver(contents);
        if (worktree.state.origin !== origin)
          await work.tell(id, FOLLOWED, { wakes: false, topic: 'followed' });
      }
      await mkdir(worktree.record.folder, { recursive: true });
      return { worktree, isClean: !contents.holdsAnything };
    });
    if (!found) return isWanted ? this.make(agent, stopping) : this.leave(id);
    const { worktree, isClean } = found;
    const command = isClean ? await this.setup.due(agent, worktree.state.setup, stopping) : undefined;
    if (command !== undefined) await this.setUpAgain(id, command, stopping);
    return worktree.place;
  }

  private async needsWorktrees(): Promise<boolean> {
    const { work } = this;
    const writers = (await work.localAgents()).filter(({ permission }) => permission !== 'read-only');
    if (writers.length < 2 || !(await work.services.settings.read()).worktrees.enabled) return false;
    const whyOff = await work.files.workspace.whyOff();
    if (whyOff !== undefined)
      await this.sayOnce(
        'off',
        `Worktrees are off, so the agents share this folder and can overwrite each other. ${whyOff}`,
      );
    return whyOff === undefined;
  }

  /** Also after a set-up that failed or was cut off: the person has mended it in their folder, and not in the copy. */
  private async make(agent: AgentReference, stopping: AbortSignal): Promise<Workplace> {
    const { work } = this;
    const command = await this.setup.due(agent, undefined, stopping);
    await removeOld(work);
    const { worktree, origin } = await withRecorded(work, ownerIn(work, agent.id), async (unfinished) => {
      const made = unfinished ?? new Worktree(work, await newRecord(work, agent));
      await made.save({ agent, usedAt: Date.now() });
      return { worktree: made, origin: await made.checkOut() };
    });
    const warning = await copyIncluded((await worktree.trees()).repository, worktree.record.root);
    if (warning !== undefined) await this.sayOnce('nothing included', warning);
    stopping.throwIfAborted();
    if (command !== undefined) await this.setup.run(command, worktree.record, stopping);
    await work.tell(agent.id, describeArrival(worktree.record), { wakes: false, topic: 'workplace' });
    await worktree.begin(origin, command);
    await this.mentionLimits(worktree, command);
    return worktree.place;
  }

  /** For a command that is new, or newly confirmed. The person may have written in the worktree while they were asked. */
  private async setUpAgain(agentId: string, command: string, stopping: AbortSignal): Promise<void> {
    const clean = await withWorktree(this.work, agentId, async (worktree) => {
      if (!(await worktree.isDisposable())) return undefined;
      const { origin } = worktree.state;
      await worktree.save({ state: undefined });
      return { worktree, origin };
    });
    if (!clean) return;
    await this.setup.run(command, clean.worktree.record, stopping);
    await clean.worktree.begin(clean.origin, command);
  }

  /** Its files go once the tool has left them, since Windows deletes no folder that a program runs in. */
  private async leave(agentId: string): Promise<Workplace> {
    const { work } = this;
    await withRecorded(work, ownerIn(work, agentId), async (worktree) => {
      if (!worktree) return;
      await work.tell(agentId, describeReturn(work.folder), { wakes: false, topic: 'workplace' });
      await worktree.save({ state: undefined });
    });
    return work.place;
  }

  private async mentionLimits(worktree: Worktree, setup = ''): Promise<void> {
    const { submodules, largeFiles } = await (await worktree.git()).gaps();
    if (submodules && !setup.includes('submodule')) await this.sayOnce('submodules', GAPS.submodules);
    if (largeFiles && !setup.includes('lfs')) await this.sayOnce('large files', GAPS.largeFiles);
    for (const kept of await keptWithoutRoom(this.work.services.database)) {
      if (kept.project === this.work.folder)
        await this.sayOnce(`kept ${kept.root}`, `An earlier room was deleted. ${describeKept(kept)}`);
    }
  }

  private async sayOnce(topic: string, text: string): Promise<void> {
    const { roomId, services } = this.work;
    if (await new WorktreeRecords(services.database).isNews(roomId, topic))
      await services.activity.notice(roomId, 'info', text);
  }
}

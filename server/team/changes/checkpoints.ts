/** Keeps the files as they stood before and after each turn that changed them. */
import { randomUUID } from 'node:crypto';
import { mayWrite } from '../../harness/coding-agent.ts';
import { errorMessage, summarizeChanges } from '../../protocol/index.ts';
import { Serial } from '../serial.ts';
import { folderLocks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { TurnWatcher, WatchedTurn } from '../work/turn-watcher.ts';
import type { AgentReference, Workplace } from '../work/workplace.ts';
import { CheckpointRecords } from './checkpoint-records.ts';
import {
  entryOf,
  refName,
  type Checkpoint,
  type KeptCheckpoint,
  type OpenCheckpoint,
  type Trees,
} from './checkpoint.ts';
import { findOwnChanges, type OwnChanges } from './own-changes.ts';
import { pruneRoom } from './pruning.ts';
import { describeOff } from './require-git.ts';
import { excuseRunningTurns, RunningTurn, runningTurns } from './running-turn.ts';

export interface Writing {
  agent: AgentReference;
  turnId: string;
  at: number;
  /** A `landing` is in the room's folder too, but was judged before it got there. */
  place: 'folder' | 'worktree' | 'landing';
  /** Null where git does not follow the folder, and while the turn runs: it then only may have changed files. */
  trees: Trees | null;
}

export class Checkpoints {
  readonly records: CheckpointRecords;
  private readonly upkeep = new Serial();
  /** By agent id. A turn stays after its end, until the agent's next. */
  private readonly latestTurns = new Map<string, RunningTurn>();
  private recovery: Promise<void> | undefined;

  constructor(private readonly work: RoomWork) {
    this.records = new CheckpointRecords(work.services.database, work.roomId);
  }

  /** Where the tool can wait for it, the first snapshot is put off until a call may write. Talk then costs none. */
  async watch({ id, agent, place, holdsWrites }: WatchedTurn): Promise<TurnWatcher | undefined> {
    if (agent.permission === 'read-only') return undefined;
    await this.recover();
    const checkpoint = this.open(id, agent, place.worktreeOf ? 'worktree' : 'folder', place.folder);
    const turn = new RunningTurn(this.work, this.records, place, checkpoint);
    let beginning: Promise<void> | undefined;
    const begin = (): Promise<void> => (beginning ??= this.begin(turn));
    await folderLocks.hold(place.folder, async () => void runningTurns.add(turn));
    try {
      if (!holdsWrites) await begin();
    } catch (error) {
      runningTurns.delete(turn);
      throw error;
    }
    this.latestTurns.set(agent.id, turn);
    return {
      beforeWrite: begin,
      async observe(event) {
        if (event.type === 'tool-use' && mayWrite(event.kind)) await begin();
        await turn.reach.observe(event);
      },
      end: () => this.end(turn),
    };
  }

  /** Whether a turn's files differ from when this was last asked, also just after its end. Undefined where git cannot tell. */
  async changedSinceLastLook(turnId: string): Promise<boolean | undefined> {
    return [...this.latestTurns.values()]
      .find(({ checkpoint }) => checkpoint.turnId === turnId)
      ?.changedSinceLastLook();
  }

  /**
   * Who wrote in a place since a time, oldest first, less what was undone. A running turn counts once it has used a
   * tool that can write, unless git shows that it changed nothing. A turn that a crash cut off counts too.
   */
  async writingsIn({ worktreeOf }: Workplace, since: number): Promise<Writing[]> {
    const isThere = ({ place, agent }: Checkpoint): boolean =>
      place === 'worktree' ? agent.id === worktreeOf?.id : worktreeOf === null;
    return this.writings(
      async () => (await this.records.endedSince(since)).filter(isThere),
      async ({ checkpoint }) => isThere(checkpoint),
    );
  }

  /** Likewise for a task of the board, in any place. Landings are left out, since they repeat their turns. */
  async writingsFor(taskNumber: number): Promise<Writing[]> {
    return this.writings(
      async () => (await this.records.endedFor(taskNumber)).filter(({ place }) => place !== 'landing'),
      async (turn) => (await turn.taskNumbers()).includes(taskNumber),
    );
  }

  /** Shows a landing in the room, and lets it be undone like a turn. */
  async recordLanding(agent: AgentReference, trees: Trees): Promise<void> {
    const { folder, files } = this.work;
    await this.recover();
    const landing = this.open(randomUUID(), agent, 'landing', folder);
    const turns = await this.records.land(agent.id, landing.turnId);
    landing.taskNumbers = [...new Set(turns.flatMap(({ taskNumbers }) => taskNumbers))].sort((a, b) => a - b);
    await this.close(landing, async () => ({
      trees,
      files: await files.workspace.compare(trees.before, trees.after),
    }));
    await excuseRunningTurns(folder, trees);
  }

  /** Keeps a result card's trees for as long as a turn's, for the scope `result`. */
  async keepResult(resultId: string, trees: Trees): Promise<void> {
    await this.keepTrees(resultId, trees);
    await this.records.saveResult(resultId, trees);
  }

  /** Closes the turns that a killed server left open. Await it before writing in the room's places. */
  recover(): Promise<void> {
    this.recovery ??= this.closeCutOff().catch((error: unknown) => this.log(error));
    return this.recovery;
  }

  /** Never fails: the next call tries again. */
  prune(): Promise<void> {
    return this.upkeep
      .run(() => pruneRoom(this.work, this.records))
      .catch((error: unknown) => this.log(error));
  }

  async forget(): Promise<void> {
    const { roomId, files } = this.work;
    await this.recovery;
    await this.upkeep.run(async () => {
      if ((await files.workspace.whyOff()) === undefined) await files.workspace.drop([refName(roomId)]);
    });
  }

  /** The running turns are listed first, so that one which ends meanwhile is not missed. */
  private async writings(
    listEnded: () => Promise<Checkpoint[]>,
    isWanted: (turn: RunningTurn) => Promise<boolean>,
  ): Promise<Writing[]> {
    await this.recover();
    const running: Checkpoint[] = [];
    for (const turn of this.latestTurns.values()) {
      if (!runningTurns.has(turn) || !turn.reach.mayHaveWritten || !(await isWanted(turn))) continue;
      const changes = await turn.changes().catch(() => undefined);
      if (changes?.files.length !== 0) running.push(turn.checkpoint);
    }
    const ended = await listEnded();
    const stillRunning = running.filter(({ turnId }) => !ended.some((one) => one.turnId === turnId));
    return [...ended.filter(({ undone }) => !undone), ...stillRunning].map((checkpoint) => {
      const { agent, turnId, at, place } = checkpoint;
      return { agent, turnId, at, place, trees: checkpoint.state === 'kept' ? checkpoint.trees : null };
    });
  }

  private open(
    turnId: string,
    { id, name }: AgentReference,
    place: Writing['place'],
    folder: string,
  ): OpenCheckpoint {
    const fresh = { at: Date.now(), taskNumbers: [], landingId: null, undone: false, before: null };
    return { ...fresh, state: 'open', turnId, roomId: this.work.roomId, agent: { id, name }, place, folder };
  }

  private async begin(turn: RunningTurn): Promise<void> {
    const hasBegun = await folderLocks.hold(turn.place.folder, async () => {
      // A call can ask just as its turn is interrupted.
      if (!runningTurns.has(turn)) return false;
      await turn.begin();
      return true;
    });
    if (hasBegun && turn.checkpoint.before === null && turn.failure === undefined)
      await this.sayOnceWhyOff().catch((error: unknown) => this.log(error));
  }

  private async end(turn: RunningTurn): Promise<void> {
    const { checkpoint, place, reach } = turn;
    await folderLocks.hold(place.folder, async () => {
      try {
        await turn.stop();
        if (!reach.mayHaveWritten) return await this.records.remove(checkpoint.turnId);
        checkpoint.taskNumbers = await turn.taskNumbers();
        const kept = await this.close(checkpoint, async () => {
          const changes = await turn.changes();
          if (!changes && turn.failure !== undefined) throw turn.failure;
          return changes;
        });
        // After a command, the changes may as well be those of a writer beside it.
        if (kept && !reach.isUnbounded) await excuseRunningTurns(place.folder, kept.trees);
      } finally {
        runningTurns.delete(turn);
      }
    });
  }

  /** Its tool may have gone on after the last event that was seen, so every change counts. */
  private async closeCutOff(): Promise<void> {
    const { files, roomId, services } = this.work;
    for (const checkpoint of await this.records.open()) {
      const { before, folder, agent } = checkpoint;
      const kept = await this.close(checkpoint, async () => {
        const after = before && (await files.workspace.at(folder).snapshot());
        return before && after
          ? findOwnChanges(files, checkpoint, { before, after }, (all) => all)
          : undefined;
      });
      const warning = `${agent.name}'s turn was cut off, so its changes include any that others made before Band started again.`;
      if (kept) await services.activity.notice(roomId, 'info', warning);
    }
  }

  /** `find` answers undefined where git does not follow the files. */
  private async close(
    open: OpenCheckpoint,
    find: () => Promise<OwnChanges | undefined>,
  ): Promise<KeptCheckpoint | undefined> {
    const { roomId, services } = this.work;
    let changes: OwnChanges | undefined;
    try {
      const found = await find();
      if (found && found.files.length > 0) await this.keepTrees(open.turnId, found.trees);
      changes = found;
    } catch (error) {
      const loss = `What ${open.agent.name} just changed has no checkpoint, and cannot be undone.`;
      await services.activity.notice(roomId, 'error', `${loss} ${errorMessage(error)}`);
    }
    const ended = { ...open, at: Date.now() };
    if (!changes) await this.records.save({ ...ended, state: 'untracked' });
    else if (changes.files.length === 0) await this.records.remove(open.turnId);
    if (!changes?.files.length) return undefined;

    const kept: KeptCheckpoint = {
      ...ended,
      state: 'kept',
      trees: changes.trees,
      changes: summarizeChanges(changes.files),
    };
    await this.records.save(kept);
    await services.activity.put(roomId, entryOf(kept));
    void this.prune();
    return kept;
  }

  private keepTrees(id: string, { before, after }: Trees): Promise<void> {
    const { roomId, files } = this.work;
    return files.workspace.keep({
      [refName(roomId, id, 'before')]: before,
      [refName(roomId, id, 'after')]: after,
    });
  }

  private async sayOnceWhyOff(): Promise<void> {
    const { roomId, files, services } = this.work;
    const id = `${roomId}-changes-off`;
    const why = (await services.activity.find(id)) ? undefined : await files.workspace.whyOff();
    if (why === undefined) return;
    const text = describeOff(why);
    await services.activity.put(roomId, { type: 'notice', id, at: Date.now(), level: 'info', text });
  }

  private log(error: unknown): void {
    this.work.services.log(`Checkpoints of ${this.work.folder}: ${errorMessage(error)}`);
  }
}

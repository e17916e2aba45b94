/** Follows the files of one writer's turn while it runs. */
import type { HubTask } from '../../hub/client/model.ts';
import { errorMessage, type ChangedFile } from '../../protocol/index.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { Workplace } from '../work/workplace.ts';
import type { CheckpointRecords } from './checkpoint-records.ts';
import type { OpenCheckpoint, Trees } from './checkpoint.ts';
import { findOwnChanges, withChange, type OwnChanges } from './own-changes.ts';
import { Reach } from './reach.ts';
import { tasksWorkedOn } from './turn-tasks.ts';

/** Of every room and account, since they can share a folder. */
export const runningTurns = new Set<RunningTurn>();

/** Keeps a change that Band or another turn made from being charged to the turns that run in its folder. */
export async function excuseRunningTurns(folder: string, change: Trees): Promise<void> {
  const turns = [...runningTurns].filter(({ place }) => place.folder === folder);
  await Promise.all(turns.map((turn) => turn.excuse(change)));
}

export class RunningTurn {
  readonly reach: Reach;
  /** Why the turn has no snapshot, where git follows its folder. */
  failure: unknown;
  private tasksAtStart: HubTask[] = [];
  private lastLook: string | null = null;
  private atEnd: { tree: string | null } | undefined;

  constructor(
    private readonly work: RoomWork,
    private readonly records: CheckpointRecords,
    readonly place: Workplace,
    readonly checkpoint: OpenCheckpoint,
  ) {
    this.reach = new Reach(place.folder);
  }

  async begin(): Promise<void> {
    const { checkpoint } = this;
    const [before, tasks = []] = await Promise.all([this.snapshot(), this.listTasks()]);
    this.tasksAtStart = tasks;
    this.lastLook = checkpoint.before = before;
    checkpoint.taskNumbers = tasksWorkedOn(checkpoint.agent.id, tasks, tasks);
    await this.records.save(checkpoint);
  }

  /** From here on, the files count as they stand now. */
  async stop(): Promise<void> {
    this.atEnd = { tree: await this.presentTree() };
  }

  async taskNumbers(): Promise<number[]> {
    const { agent, taskNumbers } = this.checkpoint;
    const tasks = await this.listTasks();
    return tasks ? tasksWorkedOn(agent.id, this.tasksAtStart, tasks) : taskNumbers;
  }

  /** Undefined where git cannot tell. */
  async changes(): Promise<OwnChanges | undefined> {
    const after = await this.presentTree();
    const { before } = this.checkpoint;
    if (before === null || after === null) return undefined;
    return findOwnChanges(this.work.files, this.checkpoint, { before, after }, (files) => this.own(files));
  }

  async changedSinceLastLook(): Promise<boolean | undefined> {
    const earlier = this.lastLook;
    this.lastLook = await this.presentTree();
    return earlier === null || this.lastLook === null ? undefined : this.lastLook !== earlier;
  }

  /** Never fails: the turn is then charged with the change. */
  async excuse(change: Trees): Promise<void> {
    const { checkpoint, place } = this;
    const { before } = checkpoint;
    if (before === null || this.atEnd) return;
    try {
      checkpoint.before = await withChange(place.workspace, before, change, before);
      await this.records.save(checkpoint);
    } catch (error) {
      this.work.services.log(`A change was not told apart from a turn's: ${errorMessage(error)}`);
    }
  }

  /** What a writer that still runs beside it has edited is left to that one's checkpoint. */
  private own(files: ChangedFile[]): ChangedFile[] {
    const others = [...runningTurns].filter(
      (turn) => turn !== this && turn.place.folder === this.place.folder,
    );
    return this.reach
      .among(files)
      .filter((file) => this.reach.names(file) || !others.some(({ reach }) => reach.names(file)));
  }

  private async presentTree(): Promise<string | null> {
    if (this.atEnd) return this.atEnd.tree;
    const { before } = this.checkpoint;
    return before !== null && this.reach.mayHaveWritten ? this.snapshot() : before;
  }

  private snapshot(): Promise<string | null> {
    return this.place.workspace.snapshot().catch((error: unknown) => {
      this.failure = error;
      return null;
    });
  }

  /** Undefined while the hub is away, which must not hold up a turn. */
  private async listTasks(): Promise<HubTask[] | undefined> {
    const { hub } = this.work.parts;
    return hub.link.state === 'offline' ? undefined : hub.listTasks(this.work.roomId).catch(() => undefined);
  }
}

/** Keeps a room's checkpoints, and its private git objects, from growing without end. */
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { RoomWork } from '../work/room-work.ts';
import type { CheckpointRecords } from './checkpoint-records.ts';
import { refName } from './checkpoint.ts';

const MOST_CHECKPOINTS = 200;
const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;

export class Pruning {
  private sweptAt = -Infinity;

  constructor(
    private readonly work: RoomWork,
    private readonly records: CheckpointRecords,
  ) {}

  async run(): Promise<void> {
    const { keepDays } = (await this.work.services.settings.read()).checkpoints;
    const since = Date.now() - keepDays * DAY_MILLISECONDS;
    await this.dropExpired(since);
    if (Date.now() - this.sweptAt < DAY_MILLISECONDS) return;
    this.sweptAt = Date.now();
    await this.sweepObjects(since);
  }

  /** The refs go first, so that a failure leaves their rows for the next try. */
  private async dropExpired(since: number): Promise<void> {
    const { roomId, files } = this.work;
    const ids = await this.records.expired({ since, most: MOST_CHECKPOINTS });
    if (ids.length === 0) return;
    if ((await files.workspace.whyOff()) === undefined)
      await files.workspace.drop(ids.map((id) => refName(roomId, id)));
    await this.records.prune(ids);
  }

  /** git renews an object's time whenever a snapshot has it again, so an old one is in no recent snapshot. */
  private async sweepObjects(since: number): Promise<void> {
    const { roomId, services } = this.work;
    // An open request is still compared with its start, however long ago that was.
    if ((await services.records.find(roomId))?.requestOpen) return;
    const objects = join(services.paths.snapshots, roomId);
    for (const name of await readdir(objects).catch(() => [])) {
      const path = join(objects, name);
      // Anything else is scratch that a kill left behind.
      const holdsObjects = /^[0-9a-f]{2}$/.test(name);
      for (const each of holdsObjects ? await readdir(path) : [''])
        await removeIfOlder(join(path, each), since);
    }
  }
}

async function removeIfOlder(path: string, since: number): Promise<void> {
  const found = await stat(path).catch(() => undefined);
  if (found && found.mtimeMs < since) await rm(path, { recursive: true, force: true });
}

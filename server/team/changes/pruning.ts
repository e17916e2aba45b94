/** Keeps a room's checkpoints, and its private git objects, from growing without end. */
import { stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { RoomWork } from '../work/room-work.ts';
import type { CheckpointRecords } from './checkpoint-records.ts';
import { refName } from './checkpoint.ts';

const MOST_CHECKPOINTS = 200;
const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;

/** Runs no git where nothing is due, since every start of the server asks it of every room. */
export async function pruneRoom(work: RoomWork, records: CheckpointRecords): Promise<void> {
  const keptMilliseconds = (await work.services.settings.read()).checkpoints.keepDays * DAY_MILLISECONDS;
  await dropExpired(work, records, Date.now() - keptMilliseconds);
  await sweepObjects(work, keptMilliseconds);
}

/** The refs go first, so that a failure leaves their rows for the next try. */
async function dropExpired(
  { roomId, files }: RoomWork,
  records: CheckpointRecords,
  since: number,
): Promise<void> {
  const ids = await records.expired({ since, most: MOST_CHECKPOINTS });
  if (ids.length === 0) return;
  if ((await files.workspace.whyOff()) === undefined)
    await files.workspace.drop(ids.map((id) => refName(roomId, id)));
  await records.prune(ids);
}

/** At most once a day, and no more once a sweep has seen the room's last objects expire. */
async function sweepObjects({ roomId, services, files }: RoomWork, keptMilliseconds: number): Promise<void> {
  const stamp = join(services.paths.snapshots, roomId, 'swept');
  const [swept, folder] = await Promise.all(
    [stamp, dirname(stamp)].map((path) => stat(path).catch(() => undefined)),
  );
  const sweptAt = swept?.mtimeMs ?? folder?.birthtimeMs;
  if (sweptAt === undefined || Date.now() - sweptAt < DAY_MILLISECONDS) return;
  const [latest] = await services.activity.page(roomId, { direction: 'earlier', filter: {}, limit: 1 });
  if (!latest || latest.entry.at < sweptAt - keptMilliseconds) return;

  await writeFile(stamp, String(Date.now()));
  if ((await files.workspace.whyOff()) !== undefined) return;
  const baselines = await Promise.all([files.baseline('room'), files.baseline('request')]);
  const spared = baselines.filter((tree) => tree !== null);
  await files.workspace.pruneObjects(Date.now() - keptMilliseconds, spared);
}

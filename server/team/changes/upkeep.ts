/** What the checkpoints of all rooms need when the server has started. Nothing waits for it. */
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasStatus } from '../../hub/client/answers.ts';
import type { Team } from '../team.ts';

export async function tendCheckpoints(team: Team): Promise<void> {
  const { database, paths } = team.services;
  const cutOff = await database
    .selectFrom('checkpoints')
    .select('room_id')
    .where('state', '=', 'open')
    .distinct()
    .execute();
  for (const { room_id: roomId } of cutOff) await (await team.findWork(roomId))?.checkpoints.recover();

  // A room has a folder here from its first snapshot on.
  for (const roomId of await readdir(paths.snapshots).catch(() => [])) {
    const work = await team.findWork(roomId);
    if (work) await work.checkpoints.prune();
    else if (await isDeleted(team, roomId))
      await rm(join(paths.snapshots, roomId), { recursive: true, force: true });
  }
}

/** A room that only the hub knows may come back here, as when a damaged store is restored from a backup. */
function isDeleted({ hub }: Team, roomId: string): Promise<boolean> {
  return hub.getRoom(roomId).then(
    () => false,
    (error: unknown) => hasStatus(error, 404),
  );
}

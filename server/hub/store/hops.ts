/** Counts the hops between agents, and pauses a room whose agents only talk. */
import { NO_PROGRESS_FACTOR } from '../hop-limits.ts';
import type { Progress } from '../wire/team-requests.ts';
import { offerWaiting } from './offers.ts';
import { saveRoom, type RoomWork } from './store.ts';
import type { RoomRow } from './tables.ts';

/** `activity` resets the count of idle hops; `progress` resets both counts. */
export type Effort = 'none' | 'activity' | 'progress';

export function effortOf(progress: Progress | undefined): Effort {
  if (progress?.changed_files) return 'progress';
  return progress?.used_tools ? 'activity' : 'none';
}

/** Effort never lifts a pause: by then the person has been asked. */
export async function countHops(work: RoomWork, hops: 0 | 1, effort: Effort): Promise<void> {
  const { room } = work;
  const idle_hops = effort === 'none' ? room.idle_hops + hops : 0;
  const no_progress_hops = effort === 'progress' ? 0 : room.no_progress_hops + hops;
  if (idle_hops === room.idle_hops && no_progress_hops === room.no_progress_hops) return;
  const counts = { idle_hops, no_progress_hops };
  const pause = hops > 0 && room.pause_reason === null ? pauseAt({ ...room, ...counts }) : undefined;
  await saveRoom(work, { ...counts, ...pause });
  if (pause) work.changes.push({ type: 'room-updated', roomId: room.id });
}

/** Resets both counts, lifts any pause, and offers what waited behind it. */
export async function continueRoom(work: RoomWork): Promise<void> {
  const wasPaused = work.room.pause_reason !== null;
  await saveRoom(work, { idle_hops: 0, no_progress_hops: 0, pause_reason: null, pause_hops: 0 });
  if (!wasPaused) return;
  work.changes.push({ type: 'room-updated', roomId: work.room.id });
  await offerWaiting(work);
}

function pauseAt(room: RoomRow): Pick<RoomRow, 'pause_reason' | 'pause_hops'> | undefined {
  if (room.idle_hops >= room.max_idle_hops) return { pause_reason: 'idle-hops', pause_hops: room.idle_hops };
  if (room.no_progress_hops >= room.max_idle_hops * NO_PROGRESS_FACTOR) {
    return { pause_reason: 'no-progress', pause_hops: room.no_progress_hops };
  }
  return undefined;
}

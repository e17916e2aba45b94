/** Removes the worktrees that hold nothing, and keeps track of those that must stay. */
import { existsSync } from 'node:fs';
import { errorMessage, type Diagnosis } from '../../protocol/index.ts';
import { isLinked } from '../../workspace/worktree.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { RoomWork } from '../work/room-work.ts';
import { withRecorded } from './access.ts';
import { WorktreeRecords, type WorktreeRecord } from './records.ts';
import { describeKept } from './wording.ts';
import type { Worktree } from './worktree.ts';

const UNUSED_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;

/** Whether it is gone. One that cannot be read stays, since it may hold work. Never fails. */
export async function removeIfClean(
  work: RoomWork,
  owner: WorktreeRecord,
  isUnused: (record: WorktreeRecord) => boolean = () => true,
): Promise<boolean> {
  const remove = async (worktree: Worktree | undefined): Promise<boolean> => {
    if (worktree && (!isUnused(worktree.record) || (await mayHoldWork(worktree)))) return false;
    await worktree?.remove();
    return true;
  };
  return withRecorded(work, owner, remove).catch((error: unknown) => {
    work.services.log(`The worktree ${owner.root} was not removed: ${errorMessage(error)}`);
    return false;
  });
}

/** Runs as a room makes a worktree, which is when they would pile up. A room that goes on makes its own again. */
export async function removeOld(work: RoomWork): Promise<void> {
  const isUnused = ({ roomId, project, usedAt }: WorktreeRecord): boolean => {
    if (roomId === work.roomId) return false;
    if (Date.now() - usedAt > UNUSED_MILLISECONDS) return true;
    return project === work.folder && !work.parts.neighbours().some((other) => other.roomId === roomId);
  };
  for (const record of await new WorktreeRecords(work.services.database).list({}))
    if (isUnused(record)) await removeIfClean(work, record, isUnused);
}

/** Those that a deleted room left, and that the person has not deleted since. */
export async function keptWithoutRoom(database: TeamDatabase): Promise<WorktreeRecord[]> {
  const records = await new WorktreeRecords(database).withoutRoom();
  return records.filter(({ state, root }) => state && existsSync(root));
}

export async function checkKeptWorktrees(database: TeamDatabase): Promise<Diagnosis['checks']> {
  return (await keptWithoutRoom(database)).map((record) => ({
    name: 'worktree',
    ok: true,
    detail: `A room in ${record.project} was deleted. ${describeKept(record)}`,
  }));
}

async function mayHoldWork(worktree: Worktree): Promise<boolean> {
  const { state, root } = worktree.record;
  if (!state || !existsSync(root)) return false;
  return !(await isLinked(root)) || !(await worktree.isDisposable());
}

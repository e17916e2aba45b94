/** Finds an agent's worktree for one user at a time, and chooses where a new one goes. */
import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, realpath } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { openRepository } from '../../workspace/repository.ts';
import { isLinked } from '../../workspace/worktree.ts';
import { Locks } from '../work/locks.ts';
import type { RoomWork } from '../work/room-work.ts';
import type { AgentReference } from '../work/workplace.ts';
import { WorktreeRecords, type WorktreeRecord } from './records.ts';
import { Worktree } from './worktree.ts';
import { describeLoss } from './wording.ts';

const NAME_CHARACTERS = 12;

/** Held while a worktree is read or rewritten, and never while a project's command runs or the person is asked. */
const uses = new Locks();

type Owner = Pick<WorktreeRecord, 'roomId' | 'project'> & { agent: { id: string } };

/** `use` gets it in any state, as it is stored at that moment. */
export function withRecorded<Result>(
  work: RoomWork,
  { roomId, project, agent }: Owner,
  use: (worktree: Worktree | undefined) => Promise<Result>,
): Promise<Result> {
  return uses.hold(`${roomId} ${agent.id}`, async () => {
    const records = new WorktreeRecords(work.services.database);
    const [record] = await records.list({ room_id: roomId, project, agent_id: agent.id });
    return use(record && new Worktree(work, record));
  });
}

/** Undefined unless the agent has a worktree that is ready and still there. */
export function withWorktree<Result>(
  work: RoomWork,
  agentId: string,
  use: (worktree: Worktree) => Promise<Result>,
): Promise<Result | undefined> {
  return withRecorded(work, ownerIn(work, agentId), async (worktree) => {
    if (!worktree?.record.state) return undefined;
    if (await isLinked(worktree.record.root)) return use(worktree);
    // A project on a disk that is unplugged has lost nothing.
    if (!existsSync(work.folder))
      throw new Error(`The room's folder ${work.folder} is gone. Put it back, then retry.`);
    await giveUp(work, worktree);
    return undefined;
  });
}

export function ownerIn({ roomId, folder }: RoomWork, agentId: string): Owner {
  return { roomId, project: folder, agent: { id: agentId } };
}

/**
 * The path is short, for Windows. It is the same each time that the agent gets one in this room, because some tools
 * resume a conversation only in the folder where it began.
 */
export async function newRecord(work: RoomWork, agent: AgentReference): Promise<WorktreeRecord> {
  const { roomId, folder: project, services, environment } = work;
  const parent = join(services.paths.home, 'worktrees');
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const real = await realpath(parent);
  const usual = pathIn(real, agent, [services.person.id, roomId, project, agent.id].join('\n'));
  const root = existsSync(usual) ? pathIn(real, agent, randomUUID()) : usual;
  const folder = join(root, ...(await openRepository(project, environment)).prefix.split('/'));
  return { root, folder, project, roomId, agent, state: undefined, hasWork: false, usedAt: Date.now() };
}

/** Files that are left stay. The next worktree gets another path, so that a tool which runs in the old one is restarted. */
async function giveUp(work: RoomWork, worktree: Worktree): Promise<void> {
  const lost = { ...worktree.record };
  const hasFiles = existsSync(lost.root);
  if (!hasFiles) await worktree.dropFromGit();
  const root = pathIn(dirname(lost.root), lost.agent, randomUUID());
  const folder = join(root, relative(lost.root, lost.folder));
  await worktree.save({ root, folder, state: undefined, hasWork: false });
  await work.services.activity.notice(work.roomId, 'info', describeLoss(lost, { hasFiles }));
}

function pathIn(parent: string, { name }: AgentReference, seed: string): string {
  const plain = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^a-z\d]/g, '')
    .slice(0, NAME_CHARACTERS);
  return join(parent, `${plain || 'agent'}-${createHash('sha256').update(seed).digest('hex').slice(0, 8)}`);
}

/** What Band knows of each worktree. Every tree here is of the whole repository. */
import type { Conflict } from '../../protocol/index.ts';
import type { TeamDatabase } from '../store/database.ts';
import type { WorktreeTables } from '../store/formats/worktrees.ts';
import type { AgentReference } from '../work/workplace.ts';

export interface Footing {
  /** The project as the worktree last took it over. */
  origin: string;
  /** The worktree with no work in it: `origin`, and what the set-up command left behind. */
  base: string;
}

export interface WorktreeState extends Footing {
  /** The set-up command that last succeeded here. */
  setup?: string;
  /** Set while its files are rewritten, so that the next server can finish that. */
  move?: Footing & { from: string; to: string; conflicts: Conflict[] };
  /** Set while the room's folder is written, so that the next server can account for what arrived. Trees of that folder. */
  landing?: { before: string; after: string };
  /** From the latest merge that clashed, until the work lands. */
  conflict?: { conflicts: Conflict[]; tree: string; authorHadTurn: boolean };
}

export interface WorktreeRecord {
  root: string;
  /** The part of it that stands for `project`. */
  folder: string;
  /** The room's folder. */
  project: string;
  roomId: string;
  agent: AgentReference;
  /** Absent while it is made, set up or removed. It then holds nobody's work. */
  state: WorktreeState | undefined;
  /** When its files were last looked at. */
  hasWork: boolean;
  usedAt: number;
}

export class WorktreeRecords {
  constructor(private readonly database: TeamDatabase) {}

  /** By the name of the agent. */
  async list(only: { room_id?: string; project?: string; agent_id?: string }): Promise<WorktreeRecord[]> {
    const rows = await this.database
      .selectFrom('worktrees')
      .selectAll()
      .where((row) => row.and(only))
      .orderBy('agent_name')
      .execute();
    return rows.map(recordOf);
  }

  /** Those that were kept when their room was deleted. */
  async withoutRoom(): Promise<WorktreeRecord[]> {
    const rows = await this.database
      .selectFrom('worktrees')
      .selectAll()
      .where('room_id', 'not in', this.database.selectFrom('rooms').select('id'))
      .execute();
    return rows.map(recordOf);
  }

  async save({
    root,
    folder,
    project,
    roomId,
    agent,
    state,
    hasWork,
    usedAt,
  }: WorktreeRecord): Promise<void> {
    const row = {
      root,
      folder,
      agent_name: agent.name,
      state: state ? JSON.stringify(state) : null,
      has_work: Number(hasWork),
      used_at: usedAt,
    };
    await this.database
      .insertInto('worktrees')
      .values({ room_id: roomId, project, agent_id: agent.id, ...row })
      .onConflict((conflict) => conflict.columns(['room_id', 'project', 'agent_id']).doUpdateSet(row))
      .execute();
  }

  async remove(root: string): Promise<void> {
    await this.database.deleteFrom('worktrees').where('root', '=', root).execute();
  }

  /** True only the first time for a room and a topic. */
  async isNews(roomId: string, topic: string): Promise<boolean> {
    const added = await this.database
      .insertInto('worktree_notices')
      .values({ room_id: roomId, topic })
      .onConflict((conflict) => conflict.doNothing())
      .returning('topic')
      .executeTakeFirst();
    return added !== undefined;
  }
}

function recordOf(row: WorktreeTables['worktrees']): WorktreeRecord {
  return {
    root: row.root,
    folder: row.folder,
    project: row.project,
    roomId: row.room_id,
    agent: { id: row.agent_id, name: row.agent_name },
    state: row.state === null ? undefined : (JSON.parse(row.state) as WorktreeState),
    hasWork: row.has_work === 1,
    usedAt: row.used_at,
  };
}

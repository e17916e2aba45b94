/** The agents' worktrees. Part of format 5, and so never edited once released. */
import { ROOM } from './room-column.ts';

export interface WorktreeTables {
  /** A row outlives its room while the worktree holds work. `state` is JSON, and null until the worktree is ready. */
  worktrees: {
    root: string;
    folder: string;
    project: string;
    room_id: string;
    agent_id: string;
    agent_name: string;
    state: string | null;
    has_work: number;
    used_at: number;
  };
  /** What a room has been told, of the things that it is told only once. */
  worktree_notices: { room_id: string; topic: string };
}

export const worktreeStatements: string[] = [
  `create table worktrees (root text primary key, folder text not null, project text not null, room_id text not null,
     agent_id text not null, agent_name text not null, state text, has_work integer not null, used_at integer not null,
     unique (room_id, project, agent_id))`,
  `create table worktree_notices (${ROOM}, topic text not null, primary key (room_id, topic))`,
];

/** The turns that changed files. Part of format 5, and so never edited once released. */
import type { Generated } from 'kysely';
import { ROOM } from './room-column.ts';

export interface CheckpointTables {
  /** `task_numbers` and `summary` are JSON. `folder` is where the agent worked. */
  checkpoints: {
    position: Generated<number>;
    turn_id: string;
    room_id: string;
    agent_id: string;
    agent_name: string;
    place: 'folder' | 'worktree' | 'landing';
    folder: string;
    at: number;
    state: 'open' | 'kept' | 'untracked' | 'pruned';
    before_tree: string | null;
    after_tree: string | null;
    task_numbers: string;
    summary: string | null;
    landing_id: string | null;
    undone: Generated<number>;
  };
  result_trees: { id: string; room_id: string; at: number; before_tree: string; after_tree: string };
}

export const checkpointStatements: string[] = [
  `create table checkpoints (position integer primary key, turn_id text not null unique, ${ROOM},
     agent_id text not null, agent_name text not null, place text not null, folder text not null, at integer not null,
     state text not null, before_tree text, after_tree text, task_numbers text not null, summary text,
     landing_id text, undone integer not null default 0)`,
  'create index checkpoints_by_time on checkpoints (room_id, at)',
  `create table result_trees (id text primary key, ${ROOM}, at integer not null, before_tree text not null,
     after_tree text not null)`,
];

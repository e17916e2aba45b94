/** A room's own checks, and the results of their runs. Part of format 5, and so never edited once released. */
import type { Generated } from 'kysely';
import { ROOM } from './room-column.ts';

export interface CheckTables {
  /** All JSON: the room's own commands, the team file's as the request began, and those that the person allowed. */
  room_checks: { room_id: string; own: string | null; pinned: string | null; allowed: string | null };
  /** `place` is the id of a worktree's agent, or empty for the folder. `commands` and `results` are JSON. */
  check_runs: {
    position: Generated<number>;
    room_id: string;
    place: string;
    commands: string;
    version: string;
    passed: number;
    results: string;
    at: number;
  };
  /** Each content that checks have given a file, and what they found there: git's mode and id, as JSON. */
  check_outputs: { room_id: string; path: string; as_left: string; as_found: string };
}

export const checkStatements: string[] = [
  `create table room_checks (${ROOM}, own text, pinned text, allowed text, primary key (room_id))`,
  `create table check_runs (position integer primary key, ${ROOM}, place text not null, commands text not null,
     version text not null, passed integer not null, results text not null, at integer not null)`,
  'create index check_runs_by_room on check_runs (room_id, position)',
  `create table check_outputs (${ROOM}, path text not null, as_left text not null, as_found text not null,
     primary key (room_id, path, as_left))`,
];

/** Requests, and the reviews of their changes. Part of format 5, and so never edited once released. */
import type { Generated } from 'kysely';
import { ROOM } from './room-column.ts';

export interface VerificationTables {
  /** A room's latest request. Whether it is open, and its first tree, are in `rooms`. */
  requests: {
    room_id: string;
    started_at: number;
    /** When the person last wrote, or pressed Continue. */
    renewed_at: number;
    shortfall: string | null;
    /** A digest of what the latest result card said. */
    card: string | null;
  };
  /** Those of the latest request. `place` is the id of a worktree's agent, or `folder`. */
  verdicts: {
    position: Generated<number>;
    room_id: string;
    place: string;
    version: string;
    reviewer_id: string;
    reviewer_name: string;
    verdict: 'approve' | 'request_changes';
    text: string;
  };
  /** Small facts about the work, at most one for each kind and subject. */
  work_marks: { room_id: string; kind: string; subject: string; value: string };
  /** Each time that Band has woken an agent about its work since the request was renewed. */
  returns: { room_id: string; topic: string; occasion: string };
}

export const verificationStatements: string[] = [
  `create table requests (${ROOM} primary key, started_at integer not null, renewed_at integer not null,
     shortfall text, card text)`,
  `create table verdicts (position integer primary key, ${ROOM}, place text not null, version text not null,
     reviewer_id text not null, reviewer_name text not null, verdict text not null, text text not null)`,
  'create index verdicts_by_room on verdicts (room_id)',
  `create table work_marks (${ROOM}, kind text not null, subject text not null, value text not null,
     primary key (room_id, kind, subject))`,
  `create table returns (${ROOM}, topic text not null, occasion text not null,
     primary key (room_id, topic, occasion))`,
];

/** Format 4: each agent's execution in a room, a room's board, and the keys that make creating safe to repeat. */
import type { AgentState } from '../../wire/fields.ts';

export interface ExecutionTables {
  executions: ExecutionRow;
  boards: BoardRow;
  room_keys: { creator_id: string; idempotency_key: string; room_id: string };
  task_keys: { room_id: string; creator_id: string; idempotency_key: string; task_id: string };
}

/** Lasts as long as the agent's place in the room. */
export interface ExecutionRow {
  id: string;
  room_id: string;
  agent_id: string;
  stopped_at: number | null;
  stopped_by_id: string | null;
  /** Grows with each Stop and Play that changed it, and is odd while the agent is stopped. */
  revision: number;
  /** What the agent last said of itself. */
  state: AgentState | null;
  created_at: number;
  updated_at: number;
}

export interface BoardRow {
  room_id: string;
  goal_title: string | null;
  goal_summary: string | null;
  creator_id: string;
  editor_id: string;
  created_at: number;
  updated_at: number;
}

export const executionsFormat = [
  `create table executions (
    id text primary key,
    room_id text not null,
    agent_id text not null,
    stopped_at bigint,
    stopped_by_id text references members (id),
    revision integer not null,
    state text,
    created_at bigint not null,
    updated_at bigint not null,
    foreign key (room_id, agent_id) references participants (room_id, member_id) on delete cascade
  )`,
  `create unique index executions_by_room on executions (room_id, agent_id)`,
  `create index executions_by_agent on executions (agent_id)`,
  // The two databases share no way to make a UUID, so these are half the room's and half the agent's.
  `insert into executions (id, room_id, agent_id, revision, created_at, updated_at)
    select substr(rooms.id, 1, 19) || substr(members.id, 20), rooms.id, members.id, 0, rooms.created_at, rooms.created_at
    from participants
    join rooms on rooms.id = participants.room_id
    join members on members.id = participants.member_id
    where members.kind = 'agent'`,

  `create table boards (
    room_id text primary key references rooms (id) on delete cascade,
    goal_title text,
    goal_summary text,
    creator_id text not null references members (id),
    editor_id text not null references members (id),
    created_at bigint not null,
    updated_at bigint not null
  )`,

  `create table room_keys (
    room_id text primary key references rooms (id) on delete cascade,
    creator_id text not null references members (id),
    idempotency_key text not null,
    unique (creator_id, idempotency_key)
  )`,

  `create table task_keys (
    task_id text primary key references tasks (id) on delete cascade,
    room_id text not null,
    creator_id text not null references members (id),
    idempotency_key text not null,
    unique (room_id, creator_id, idempotency_key)
  )`,
];

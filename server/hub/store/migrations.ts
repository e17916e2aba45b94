/** The hub's stored formats, oldest first, in SQL that SQLite and PostgreSQL both take. */
import { sql } from 'kysely';
import type { Migration } from '../../storage/database.ts';
import { executionsFormat } from './formats/executions.ts';
import { serviceFormat } from './formats/service.ts';

const format1 = [
  `create table members (
    id text primary key,
    kind text not null,
    owner_id text not null references members (id),
    name text not null,
    name_key text not null,
    handle text not null,
    description text not null,
    role text,
    first_name text,
    last_name text,
    created_at bigint not null,
    updated_at bigint not null,
    deleted_at bigint
  )`,
  `create unique index members_by_name on members (owner_id, name_key) where deleted_at is null`,
  `create unique index members_by_handle on members (handle) where deleted_at is null`,

  `create table api_keys (
    hash text primary key,
    member_id text not null references members (id),
    created_at bigint not null
  )`,
  `create index api_keys_by_member on api_keys (member_id)`,

  `create table rooms (
    id text primary key,
    title text,
    task_id text,
    archived integer not null,
    last_sequence integer not null,
    last_message_at bigint,
    max_idle_hops integer not null,
    idle_hops integer not null,
    no_progress_hops integer not null,
    pause_reason text,
    pause_hops integer not null,
    created_at bigint not null,
    updated_at bigint not null
  )`,

  `create table participants (
    room_id text not null references rooms (id) on delete cascade,
    member_id text not null references members (id),
    rank text not null,
    position integer not null,
    read_sequence integer not null,
    unread integer not null,
    primary key (room_id, member_id)
  )`,
  `create index participants_by_member on participants (member_id)`,

  `create table messages (
    id text primary key,
    room_id text not null references rooms (id) on delete cascade,
    sequence integer not null,
    type text not null,
    sender_id text not null references members (id),
    idempotency_key text,
    created_at bigint not null,
    body text not null
  )`,
  `create unique index messages_in_order on messages (room_id, sequence)`,
  `create unique index messages_by_key on messages (room_id, sender_id, idempotency_key)`,
  `create index messages_by_sender on messages (room_id, sender_id, sequence, type)`,
  `create index messages_by_type on messages (room_id, type, sequence)`,
  `create index messages_by_time on messages (room_id, created_at, sequence)`,

  `create table search_texts (
    room_id text not null references rooms (id) on delete cascade,
    created_at bigint not null,
    sequence integer not null,
    folded text not null,
    primary key (room_id, created_at, sequence)
  )`,

  `create table files (
    id text primary key,
    room_id text not null references rooms (id) on delete cascade,
    uploader_id text not null references members (id),
    name text not null,
    content_type text not null,
    bytes bigint not null,
    sha256 text not null,
    created_at bigint not null
  )`,
  `create index files_by_room on files (room_id)`,

  `create table receipts (
    room_id text not null references rooms (id) on delete cascade,
    sequence integer not null,
    agent_id text not null references members (id),
    requester_id text not null references members (id),
    state text not null,
    attempts integer not null,
    reason text,
    updated_at bigint not null,
    primary key (room_id, sequence, agent_id)
  )`,
  `create index receipts_by_agent on receipts (room_id, agent_id, sequence)`,
  `create index receipts_by_state on receipts (room_id, state, agent_id, sequence)`,

  `create table tasks (
    id text primary key,
    room_id text not null references rooms (id) on delete cascade,
    number integer not null,
    state text not null,
    status text not null,
    assignments text not null,
    superseded_by_id text,
    creator_id text not null references members (id),
    created_at bigint not null,
    updated_at bigint not null,
    subject text not null,
    detail text not null
  )`,
  `create unique index tasks_in_order on tasks (room_id, number)`,

  `create table task_events (
    task_id text not null references tasks (id) on delete cascade,
    position integer not null,
    event text not null,
    actor_id text not null references members (id),
    created_at bigint not null,
    payload text not null,
    primary key (task_id, position)
  )`,
];

const format2 = [
  `alter table members add column team_key text not null default ''`,
  `drop index members_by_name`,
  `create unique index members_by_name on members (owner_id, team_key, name_key) where deleted_at is null`,
];

const formats = [format1, format2, serviceFormat, executionsFormat];

export const migrations = formats.map(migrationOf);

/** SQLite's `integer` has 64 bits. With fewer, PostgreSQL would fail on a large number that SQLite just does not find. */
export const postgresMigrations = formats.map((statements) =>
  migrationOf(statements.map((statement) => statement.replace(/\binteger\b/g, 'bigint'))),
);

function migrationOf(statements: string[]): Migration {
  return async (database) => {
    for (const statement of statements) await sql.raw(statement).execute(database);
  };
}

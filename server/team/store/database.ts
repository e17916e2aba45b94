/** The server's own store: what never leaves this machine. */
import { sql, type Generated, type Kysely } from 'kysely';
import type { Agent } from '../../protocol/index.ts';
import { openDatabase, type Migration } from '../../storage/database.ts';
import { budgetStatements, type BudgetTables } from './formats/budgets.ts';
import { checkpointStatements, type CheckpointTables } from './formats/checkpoints.ts';
import { checkStatements, type CheckTables } from './formats/checks.ts';
import { ROOM } from './formats/room-column.ts';
import { verificationStatements, type VerificationTables } from './formats/verification.ts';
import { worktreeStatements, type WorktreeTables } from './formats/worktrees.ts';

interface Tables extends BudgetTables, CheckpointTables, CheckTables, VerificationTables, WorktreeTables {
  /** `arguments` is JSON. */
  agents: Omit<Agent, 'arguments' | 'promptFile' | 'skillsFolder' | 'moved'> & {
    position: Generated<number>;
    arguments: string;
    prompt_file: string | null;
    skills_folder: string | null;
    moved: number;
  };
  /** Each folder whose team file has been read, and the key of its agents on the hub. */
  projects: { folder: string; team_key: string };
  /** `placement` and `choices` are JSON. */
  members: { project: string; name_key: string; position: number | null; placement: string; choices: string };
  rooms: {
    id: string;
    folder: string;
    /** The idempotency key of its first message, by which a retried start finds it. */
    creation_key: string | null;
    first_tree: string | null;
    request_tree: string | null;
    request_open: number;
    /** The agent whose approval was waiting when its window or the server ended, until the person is told. */
    missed_approval_of: string | null;
    /** When a shared hub first said that it has no such room for this person. */
    missing_since: number | null;
  };
  /** `obligations`, `halt` and `skills` are JSON. */
  sessions: {
    room_id: string;
    agent_id: string;
    harness: string | null;
    conversation_id: string | null;
    obligations: string | null;
    halt: string | null;
    skills: string | null;
  };
  /** The hub's execution record as last acted on. `wish` is a local Stop or Start that the hub does not have yet. */
  executions: {
    room_id: string;
    agent_id: string;
    execution_id: string | null;
    revision: number | null;
    stopped: number | null;
    wish: 'stop' | 'play' | null;
  };
  crashes: { room_id: string; agent_id: string; message_id: string; count: number };
  /** Messages that nobody will act on unless the person steps in. */
  losses: { room_id: string; at: number; detail: string };
  /** What Band has yet to tell an agent. */
  notes: {
    position: Generated<number>;
    id: string;
    room_id: string;
    agent_id: string;
    topic: string | null;
    wakes: number;
    text: string;
  };
  consents: { room_id: string; agent_id: string; person_id: string };
  /** `entry` is JSON. An `open` one is still running or waiting. */
  activity: {
    position: Generated<number>;
    id: string;
    room_id: string;
    at: number;
    changed_at: number;
    type: string;
    sender_id: string | null;
    open: number;
    entry: string;
  };
  turns: {
    id: string;
    room_id: string;
    agent_id: string;
    started_at: number;
    ended_at: number | null;
    outcome: 'running' | 'completed' | 'aborted' | 'failed' | 'lost';
    model: string | null;
    input_tokens: number;
    cached_input_tokens: number;
    output_tokens: number;
    cost_usd: number | null;
    /** It ended during a model request, which the figures may leave out. */
    cut_short: Generated<number>;
  };
  approval_rules: { id: string; folder: string; key: string; covers: string; at: number };
  /** What the person has accepted from a project's files. `digest` stands for the content as it then was. */
  confirmations: { folder: string; subject: string; digest: string; at: number };
}

export type AgentRow = Omit<Tables['agents'], 'position'>;
export type TeamDatabase = Kysely<Tables>;

export const migrations: Migration[] = [
  statements(
    `create table agents (position integer primary key, id text not null unique, name text not null,
       harness text not null, role text not null, model text, effort text, permission text not null, prompt text)`,
    `create table rooms (id text primary key, folder text not null, creation_key text unique, first_tree text, request_tree text,
       request_open integer not null, missed_approval_of text)`,
    `create table sessions (${ROOM}, agent_id text not null, harness text, conversation_id text,
       obligations text, halt text, primary key (room_id, agent_id))`,
    `create table crashes (${ROOM}, agent_id text not null, message_id text not null, count integer not null,
       primary key (room_id, agent_id, message_id))`,
    `create table losses (${ROOM}, at integer not null, detail text not null)`,
    `create table consents (${ROOM}, agent_id text not null, person_id text not null,
       primary key (room_id, agent_id, person_id))`,
    `create table activity (position integer primary key, id text not null unique, ${ROOM}, at integer not null,
       changed_at integer not null, type text not null, sender_id text, open integer not null,
       entry text not null)`,
    'create index activity_by_time on activity (room_id, at, position)',
    'create index activity_by_type on activity (room_id, type, at, position)',
    'create index activity_by_sender on activity (room_id, sender_id, at, position, type)',
    "create index approvals_by_ending on activity (room_id, changed_at) where type = 'approval'",
    'create index activity_left_open on activity (position) where open = 1',
    `create table turns (id text primary key, ${ROOM}, agent_id text not null, started_at integer not null,
       ended_at integer, outcome text not null, model text, input_tokens integer not null, cached_input_tokens integer not null,
       output_tokens integer not null, cost_usd real)`,
    'create index turns_by_time on turns (room_id, started_at)',
    `create table approval_rules (id text primary key, folder text not null, key text not null,
       covers text not null, at integer not null, unique (folder, key))`,
  ),
  statements(
    "alter table agents add column arguments text not null default '[]'",
    `create table confirmations (folder text not null, subject text not null, digest text not null,
       at integer not null, primary key (folder, subject))`,
    'alter table turns add column cut_short integer not null default 0',
  ),
  statements(
    'alter table agents add column prompt_file text',
    'alter table agents add column skills_folder text',
    'alter table agents add column project text',
    'alter table sessions add column skills text',
    'create table projects (folder text primary key, team_key text not null unique)',
    `create table members (project text not null references projects (folder), name_key text not null,
       position integer, placement text not null, choices text not null, primary key (project, name_key))`,
  ),
  statements(
    'alter table agents add column moved integer not null default 0',
    'alter table rooms add column missing_since integer',
    `create table executions (${ROOM}, agent_id text not null, execution_id text, revision integer, stopped integer,
       wish text, primary key (room_id, agent_id))`,
  ),
  statements(
    `create table notes (position integer primary key, id text not null, ${ROOM}, agent_id text not null,
       topic text, wakes integer not null, text text not null, unique (room_id, agent_id, topic))`,
    ...checkpointStatements,
    ...checkStatements,
    ...verificationStatements,
    ...worktreeStatements,
    ...budgetStatements,
  ),
];

export function openTeamDatabase(path: string): Promise<TeamDatabase> {
  return openDatabase<Tables>(path, migrations);
}

function statements(...list: string[]): Migration {
  return async (database) => {
    for (const statement of list) await sql.raw(statement).execute(database);
  };
}

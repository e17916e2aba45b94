/** Format 3: what a hub needs once it has many people and several replicas. */
export interface ServiceTables {
  /** Who a person is at a sign-in provider. A person made by `add-user` has no row. */
  identities: { issuer: string; subject: string; member_id: string; email: string | null };
  /** Neither they nor their agents are admitted. */
  disabled_people: { member_id: string; disabled_at: number };
  agent_sockets: AgentSocketRow;
  /** `file_id` is null until the upload is whole. */
  uploads: { id: string; file_id: string | null; started_at: number };
  upload_chunks: { upload_id: string; position: number; content: Uint8Array };
  /** On SQLite: `Change[]` as JSON, from a command to the running hub. */
  outbox: { position: number; changes: string };
}

/** The one socket that an agent has open. */
export interface AgentSocketRow {
  agent_id: string;
  socket_id: string;
  replica_id: number;
}

export const serviceFormat = [
  `create table identities (
    issuer text not null,
    subject text not null,
    member_id text not null unique references members (id),
    email text,
    primary key (issuer, subject)
  )`,

  `create table disabled_people (
    member_id text primary key references members (id),
    disabled_at bigint not null
  )`,

  `create table agent_sockets (
    agent_id text primary key references members (id),
    socket_id text not null,
    replica_id integer not null
  )`,

  `create table uploads (
    id text primary key,
    file_id text unique references files (id) on delete cascade,
    started_at bigint not null
  )`,

  `create table upload_chunks (
    upload_id text not null references uploads (id) on delete cascade,
    position integer not null,
    content bytea not null,
    primary key (upload_id, position)
  )`,

  `create table outbox (
    position integer primary key,
    changes text not null
  )`,
];

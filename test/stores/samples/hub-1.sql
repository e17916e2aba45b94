CREATE TABLE migrations (version integer primary key);
CREATE TABLE members (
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
  );
CREATE UNIQUE INDEX members_by_name on members (owner_id, name_key) where deleted_at is null;
CREATE UNIQUE INDEX members_by_handle on members (handle) where deleted_at is null;
CREATE TABLE api_keys (
    hash text primary key,
    member_id text not null references members (id),
    created_at bigint not null
  );
CREATE INDEX api_keys_by_member on api_keys (member_id);
CREATE TABLE rooms (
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
  );
CREATE TABLE participants (
    room_id text not null references rooms (id) on delete cascade,
    member_id text not null references members (id),
    rank text not null,
    position integer not null,
    read_sequence integer not null,
    unread integer not null,
    primary key (room_id, member_id)
  );
CREATE INDEX participants_by_member on participants (member_id);
CREATE TABLE messages (
    id text primary key,
    room_id text not null references rooms (id) on delete cascade,
    sequence integer not null,
    type text not null,
    sender_id text not null references members (id),
    idempotency_key text,
    created_at bigint not null,
    body text not null
  );
CREATE UNIQUE INDEX messages_in_order on messages (room_id, sequence);
CREATE UNIQUE INDEX messages_by_key on messages (room_id, sender_id, idempotency_key);
CREATE INDEX messages_by_sender on messages (room_id, sender_id, sequence, type);
CREATE INDEX messages_by_type on messages (room_id, type, sequence);
CREATE INDEX messages_by_time on messages (room_id, created_at, sequence);
CREATE TABLE search_texts (
    room_id text not null references rooms (id) on delete cascade,
    created_at bigint not null,
    sequence integer not null,
    folded text not null,
    primary key (room_id, created_at, sequence)
  );
CREATE TABLE files (
    id text primary key,
    room_id text not null references rooms (id) on delete cascade,
    uploader_id text not null references members (id),
    name text not null,
    content_type text not null,
    bytes bigint not null,
    sha256 text not null,
    created_at bigint not null
  );
CREATE INDEX files_by_room on files (room_id);
CREATE TABLE receipts (
    room_id text not null references rooms (id) on delete cascade,
    sequence integer not null,
    agent_id text not null references members (id),
    requester_id text not null references members (id),
    state text not null,
    attempts integer not null,
    reason text,
    updated_at bigint not null,
    primary key (room_id, sequence, agent_id)
  );
CREATE INDEX receipts_by_agent on receipts (room_id, agent_id, sequence);
CREATE INDEX receipts_by_state on receipts (room_id, state, agent_id, sequence);
CREATE TABLE tasks (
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
  );
CREATE UNIQUE INDEX tasks_in_order on tasks (room_id, number);
CREATE TABLE task_events (
    task_id text not null references tasks (id) on delete cascade,
    position integer not null,
    event text not null,
    actor_id text not null references members (id),
    created_at bigint not null,
    payload text not null,
    primary key (task_id, position)
  );
insert into migrations values (1);
insert into members values ('53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'person', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'user', 'user', 'user', '', null, null, null, 1798606847325, 1798606847325, null);
insert into members values ('03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 'agent', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'Architect', 'architect', 'user/architect', 'Architect: plans the work, assigns it and reviews the changes. Runs on Claude Code.', 'architect', null, null, 1798606847454, 1798606847454, null);
insert into members values ('ffd010ae-6200-4843-8598-4820e29b9e81', 'agent', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'Engineer', 'engineer', 'user/engineer', 'Engineer: implements assigned work, tests it and makes corrections. Runs on Codex.', 'engineer', null, null, 1798606847472, 1798606847472, null);
insert into members values ('7c1f0a52-3b7e-4d59-9a41-0d2c6e8f5b13', 'person', '7c1f0a52-3b7e-4d59-9a41-0d2c6e8f5b13', 'reader', 'reader', 'reader', '', null, null, null, 1798606847325, 1798606847325, null);
insert into api_keys values ('74289a9346ee362682270290cbfae66e67438589e45ded1f86fcf750f75d33fd', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 1798606847325);
insert into api_keys values ('f6881967168e4f2c2f2871b442f113de4746b215e5a1aa7706bbc53ea10f4a9f', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 1798606847836);
insert into api_keys values ('57e017940e64949cf5e4b687d0588599d637524b2a1328999822ea32afaa0892', 'ffd010ae-6200-4843-8598-4820e29b9e81', 1798606847841);
insert into rooms values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 'The median test fails. Find out why and fix it.', null, 0, 7, 1798606853640, 8, 0, 0, null, 0, 1798606847741, 1798606853640);
insert into participants values ('496f31fb-c9a6-4e91-906c-c226cf72736a', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'owner', 1, 7, 0);
insert into participants values ('496f31fb-c9a6-4e91-906c-c226cf72736a', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 'member', 2, 0, 0);
insert into participants values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 'ffd010ae-6200-4843-8598-4820e29b9e81', 'member', 3, 0, 0);
insert into messages values ('6e594ac4-8a83-44b9-910c-00b3fe48a1ba', '496f31fb-c9a6-4e91-906c-c226cf72736a', 1, 'text', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', '39f5c1a8-4e03-4186-93d5-8685380aa2f9', 1798606847806, '{"text":"The median test fails. Find out why and fix it.","mentions":[{"id":"03ae8250-1e33-4319-bcf3-a1f7d53cc25f","name":"Architect","handle":"user/architect","wakes":true}],"question":false}');
insert into messages values ('c09a6d2f-df56-48d3-8058-1b8042cd7147', '496f31fb-c9a6-4e91-906c-c226cf72736a', 2, 'text', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '8c5726460c2d0cf5ff8baff61103d996a98cddaf5825a58a31568067af0766ef', 1798606849251, '{"text":"@Engineer task #1: `median.js:2` sorts numbers as text, so `median([10, 9, 2])` gives 2. Sort numerically, change nothing else, and report the result of `node --test`.","mentions":[{"id":"ffd010ae-6200-4843-8598-4820e29b9e81","name":"Engineer","handle":"user/engineer","wakes":true}],"question":false}');
insert into messages values ('928ab687-386c-42d9-90c6-55420dee3aa9', '496f31fb-c9a6-4e91-906c-c226cf72736a', 3, 'text', 'ffd010ae-6200-4843-8598-4820e29b9e81', '1f953266828cb0cc4c0fa0695447859d7127cf2334d922db920942dffe65e8b0', 1798606851184, '{"text":"`median.js` now sorts numerically. `node --test` passes: 1 test, 0 failures.","mentions":[{"id":"03ae8250-1e33-4319-bcf3-a1f7d53cc25f","name":"Architect","handle":"user/architect","wakes":true}],"question":false}');
insert into messages values ('2558b05c-7968-43e8-998d-df7f24f2417a', '496f31fb-c9a6-4e91-906c-c226cf72736a', 4, 'text', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 'bf27d2357bb8080b8db027e1044406e0267bbc712e44b438bd00cf2fd428c292', 1798606851452, '{"text":"@Engineer one correction: `sort` reorders the caller''s array. Sort a copy, and run the test again.","mentions":[{"id":"ffd010ae-6200-4843-8598-4820e29b9e81","name":"Engineer","handle":"user/engineer","wakes":true}],"question":false}');
insert into messages values ('a7c88fa8-f216-4e42-b4c2-51afa09efc0d', '496f31fb-c9a6-4e91-906c-c226cf72736a', 5, 'text', 'ffd010ae-6200-4843-8598-4820e29b9e81', 'a0a7fd2a57309b77880174608d9dcd08e2904392d32e628a496e14c00a973a8e', 1798606852283, '{"text":"`median` now sorts a copy. `node --test` still passes: 1 test, 0 failures.","mentions":[{"id":"03ae8250-1e33-4319-bcf3-a1f7d53cc25f","name":"Architect","handle":"user/architect","wakes":true}],"question":false}');
insert into messages values ('d06e6586-d171-42cb-bd17-08e365147eb2', '496f31fb-c9a6-4e91-906c-c226cf72736a', 6, 'text', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '5d2b13bc62bd6e404155fe4c144a9ea39e01fd152ace057ab39832bbcf511ec5', 1798606853184, '{"text":"Fixed. `median` sorted its numbers as text, so 10 came before 9. It now sorts a copy numerically (`median.js:2`). I reviewed the diff and asked for one correction; the Engineer''s last run of `node --test` passes.","mentions":[{"id":"53b291a6-4b71-4cbd-9726-da6b17ebce7f","name":"user","handle":"user","wakes":true}],"question":false}');
insert into messages values ('2b6c1bbd-2c61-4f40-8f74-03649083a667', '496f31fb-c9a6-4e91-906c-c226cf72736a', 7, 'text', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'last', 1798606853640, '{"text":"Read “Größe” 😀 next.","mentions":[{"id":"03ae8250-1e33-4319-bcf3-a1f7d53cc25f","name":"Architect","handle":"user/architect","wakes":true}],"question":false,"attachments":[{"id":"8160f5ca-6957-4a96-8147-faa31f403d4f","name":"Größe.txt","content_type":"text/plain","bytes":8}]}');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606847806, 1, 'the median test fails. find out why and fix it.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606849251, 2, '@engineer task #1: `median.js:2` sorts numbers as text, so `median([10, 9, 2])` gives 2. sort numerically, change nothing else, and report the result of `node --test`.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606851184, 3, '`median.js` now sorts numerically. `node --test` passes: 1 test, 0 failures.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606851452, 4, '@engineer one correction: `sort` reorders the caller''s array. sort a copy, and run the test again.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606852283, 5, '`median` now sorts a copy. `node --test` still passes: 1 test, 0 failures.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606853184, 6, 'fixed. `median` sorted its numbers as text, so 10 came before 9. it now sorts a copy numerically (`median.js:2`). i reviewed the diff and asked for one correction; the engineer''s last run of `node --test` passes.');
insert into search_texts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1798606853640, 7, 'read “grösse” 😀 next.
grösse.txt');
insert into files values ('8160f5ca-6957-4a96-8147-faa31f403d4f', '496f31fb-c9a6-4e91-906c-c226cf72736a', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'Größe.txt', 'text/plain', 8, 'a57d698fdfb26492860a77ffce0af2d4f226db69434a211d270893388a76fa0b', 1798606853625);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 1, '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'done', 1, null, 1798606849251);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 2, 'ffd010ae-6200-4843-8598-4820e29b9e81', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'done', 1, null, 1798606851184);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 3, '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'done', 1, null, 1798606851452);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 4, 'ffd010ae-6200-4843-8598-4820e29b9e81', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'done', 1, null, 1798606852283);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 5, '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'done', 1, null, 1798606853184);
insert into receipts values ('496f31fb-c9a6-4e91-906c-c226cf72736a', 7, '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', '53b291a6-4b71-4cbd-9726-da6b17ebce7f', 'waiting', 0, null, 1798606853640);
insert into tasks values ('ff5a8bcf-a9f8-430d-a53b-75e509738c03', '496f31fb-c9a6-4e91-906c-c226cf72736a', 1, 'active', 'completed', '[{"member_id":"ffd010ae-6200-4843-8598-4820e29b9e81","status":"completed","active_form":null,"linked_native_id":null,"updated_at":1798606853114}]', null, '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 1798606849144, 1798606853114, 'Fix the sort in median', '');
insert into task_events values ('ff5a8bcf-a9f8-430d-a53b-75e509738c03', 1, 'created', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 1798606849144, '{"subject":"Fix the sort in median","assignee_id":"ffd010ae-6200-4843-8598-4820e29b9e81"}');
insert into task_events values ('ff5a8bcf-a9f8-430d-a53b-75e509738c03', 2, 'status_changed', 'ffd010ae-6200-4843-8598-4820e29b9e81', 1798606850335, '{"assignee_id":"ffd010ae-6200-4843-8598-4820e29b9e81","from":"pending","to":"in_progress"}');
insert into task_events values ('ff5a8bcf-a9f8-430d-a53b-75e509738c03', 3, 'status_changed', 'ffd010ae-6200-4843-8598-4820e29b9e81', 1798606850939, '{"assignee_id":"ffd010ae-6200-4843-8598-4820e29b9e81","from":"in_progress","to":"in_review"}');
insert into task_events values ('ff5a8bcf-a9f8-430d-a53b-75e509738c03', 4, 'status_changed', '03ae8250-1e33-4319-bcf3-a1f7d53cc25f', 1798606853114, '{"assignee_id":"ffd010ae-6200-4843-8598-4820e29b9e81","from":"in_review","to":"completed"}');

/** A store that an earlier Band wrote opens whole. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { startEmbeddedHub } from '../../../server/hub/embedded.ts';
import { migrations } from '../../../server/hub/store/migrations.ts';
import { openDatabase } from '../../../server/storage/database.ts';

const [person, poet, critic, first, second] = Array.from({ length: 5 }, () => randomUUID());
const times = { created_at: 1000, updated_at: 1000 };

const member = (id: string, name: string) => ({
  id,
  kind: id === person ? 'person' : 'agent',
  owner_id: person,
  name,
  name_key: name,
  handle: id === person ? name : `user/${name}`,
  description: '',
  ...times,
});
const room = (id: string, last_sequence: number) => ({
  id,
  title: 'Verses',
  archived: 0,
  last_sequence,
  max_idle_hops: 8,
  idle_hops: 0,
  no_progress_hops: 0,
  pause_hops: 0,
  ...times,
});
const seats = (room_id: string, ids: string[]) =>
  ids.map((member_id, position) => {
    const rank = member_id === person ? 'owner' : 'member';
    return { room_id, member_id, rank, position, read_sequence: 0, unread: 0 };
  });
const mentions = [{ id: poet, name: 'poet', handle: 'user/poet', wakes: true }];
const inFirst = { room_id: first, sequence: 1 };

const format2Rows: Record<string, object[]> = {
  members: [member(person, 'user'), member(poet, 'poet'), member(critic, 'critic')],
  rooms: [room(first, 1), room(second, 0)],
  participants: [...seats(first, [person, poet, critic]), ...seats(second, [person, poet])],
  messages: [
    {
      ...inFirst,
      id: randomUUID(),
      type: 'text',
      sender_id: person,
      created_at: 1000,
      body: JSON.stringify({ text: 'Write one.', mentions, question: false }),
    },
  ],
  receipts: [
    { ...inFirst, agent_id: poet, requester_id: person, state: 'waiting', attempts: 0, updated_at: 1000 },
  ],
  tasks: [
    {
      id: randomUUID(),
      room_id: first,
      number: 1,
      state: 'active',
      status: 'pending',
      assignments: '[]',
      creator_id: person,
      subject: 'A sonnet',
      detail: '',
      ...times,
    },
  ],
};

describe("the hub's stored formats", () => {
  it('opens format 2 whole, with an execution for each agent in each room', async () => {
    const folder = mkdtempSync(join(tmpdir(), 'band-hub-format-'));
    const databasePath = join(folder, 'hub.db');
    const earlier = await openDatabase<any>(databasePath, migrations.slice(0, 2));
    for (const [table, rows] of Object.entries(format2Rows))
      await earlier.insertInto(table).values(rows).execute();
    await earlier.destroy();

    const hub = await startEmbeddedHub({ databasePath, log: () => undefined });
    const call = async (path: string, method = 'GET') => {
      const answer = await fetch(hub.url + path, { method, headers: { 'x-api-key': hub.personKey } });
      return ((await answer.json()) as any).data;
    };
    try {
      const executions = [
        ...(await call(`/api/v1/me/agents/${poet}/executions`)),
        ...(await call(`/api/v1/me/agents/${critic}/executions`)),
      ];
      assert.deepEqual(
        new Set(
          executions.map((each) => [each.agent_id, each.chat_room_id, each.status, each.team.revision]),
        ),
        new Set([
          [poet, first, 'running', 0],
          [poet, second, 'running', 0],
          [critic, first, 'running', 0],
        ]),
      );
      assert.equal(new Set(executions.map(({ id }) => z.uuidv4().parse(id))).size, 3);

      const { team } = await call(`/api/v1/me/chats/${first}`);
      assert.deepEqual(
        [team.participants.map(({ name }) => name), team.backlog[0].waiting, team.open_tasks],
        [['user', 'poet', 'critic'], 1, 1],
      );
      assert.equal((await call(`/api/v1/me/chats/${first}/messages`))[0].team.text, 'Write one.');
      assert.equal((await call(`/api/team/v1/chats/${first}/agents/${poet}/stop`, 'POST')).status, 'stopped');
    } finally {
      await hub.close();
      rmSync(folder, { recursive: true });
    }
  });
});

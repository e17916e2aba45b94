/** An agent that calls the hub as Band's SDK does, in the same order, over the `phoenix` client. */
import assert from 'node:assert/strict';
import { limits } from '../../../server/protocol/limits.ts';
import { outcome, to, useHub } from './fixture.ts';
import { connectPhoenix } from './phoenix.ts';

describe("hub: an agent built like Band's SDK", () => {
  const fixture = useHub();
  const rest = (route: string, body?: object) =>
    fixture.call(fixture.engineer.key, route.replace(' ', ' /api/v1/agent'), body);
  const data = async (route: string, body?: object) => {
    const answer = await rest(route, body);
    assert.ok(answer.status < 300, `${route}: ${JSON.stringify(answer.body)}`);
    return answer.body?.data;
  };
  const room = () => `/chats/${fixture.roomId}`;
  const say = (text: string) => fixture.owner.hub.send(fixture.roomId, to(fixture.engineer, text));
  const pong = () =>
    rest(`POST ${room()}/messages`, {
      message: { content: 'pong', mentions: [{ id: fixture.owner.id, handle: 'user' }] },
    });

  async function start() {
    const { id } = await data('GET /me');
    const client = connectPhoenix(fixture, { agent_id: id }, { 'x-api-key': fixture.engineer.key });
    await client.join(`agent_control:${id}`);
    await client.join(`agent_rooms:${id}`);
    for (const chat of await data('GET /chats?page=1&page_size=100')) {
      await client.join(`chat_room:${chat.id}`);
      await client.join(`room_participants:${chat.id}`);
    }
    await client.join(`agent_contacts:${id}`);
    return client;
  }

  async function answer({ id }: { id: string }): Promise<void> {
    await data(`POST ${room()}/messages/${id}/processing`);
    assert.equal((await pong()).status, 201);
    await data(`POST ${room()}/messages/${id}/processed`);
  }

  /** Answers with the texts that it worked through. */
  async function drain(): Promise<string[]> {
    const texts: string[] = [];
    for (let message; (message = await data(`GET ${room()}/messages/next`));) {
      texts.push(message.team.text);
      await answer(message);
    }
    return texts;
  }

  it('starts, replies, is stopped and played, and misses nothing across a dropped socket', async () => {
    const { owner, engineer, roomId } = fixture;
    const press = (mode: string) => fixture.call(owner.key, `POST /api/v1/me${room()}/agents/${mode}`);
    const backlog = await say('before the start');
    const client = await start();
    assert.equal((await client.next('message_created')).id, backlog.id);
    assert.deepEqual(await data(`GET ${room()}/messages?page=1&page_size=50&status=processing`), []);
    assert.deepEqual(await drain(), ['before the start']);

    await say('ping');
    const ping = await client.next('message_created');
    assert.deepEqual(
      (await data(`GET ${room()}/participants`)).map(({ handle, type, role }) => [handle, type, role]),
      [
        ['user', 'User', 'owner'],
        ['user/architect', 'Agent', 'member'],
        ['user/engineer', 'Agent', 'member'],
      ],
    );
    assert.deepEqual(
      (await data(`GET ${room()}/context?page=1&page_size=100`)).map(({ content }) => content),
      [`@[[${engineer.id}]] before the start`, `@[[${owner.id}]] pong`, `@[[${engineer.id}]] ping`],
    );
    await answer(ping);

    await say('cut off');
    await data(`POST ${room()}/messages/${(await client.next('message_created')).id}/processing`);
    await press('stop');
    assert.equal((await client.next('agent.control')).mode, 'stop');
    assert.deepEqual(outcome(await pong()), [403, 'agent_stopped']);
    const meanwhile = await say('meanwhile');
    assert.deepEqual(await drain(), []);
    await press('play');
    assert.equal((await client.next('agent.control')).mode, 'play');
    assert.equal((await client.next('message_created')).id, meanwhile.id);
    assert.deepEqual(await drain(), ['cut off', 'meanwhile']);

    await new Promise((resolve) => {
      client.socket.onClose(resolve);
      client.socket.reconnectAfterMs = () => 60_000;
      client.socket.conn.terminate();
    });
    const missed = await say('while away');
    client.socket.reconnectTimer.reset();
    client.socket.teardown(() => client.socket.connect());
    assert.equal((await client.next('message_created')).id, missed.id);
    await answer(missed);

    assert.deepEqual(
      client.pushes.items
        .filter(({ event }) => event === 'message_created')
        .map(({ payload }) => payload.team.text),
      ['before the start', 'ping', 'cut off', 'meanwhile', 'while away'],
    );
    assert.deepEqual((await owner.hub.getRoom(roomId)).backlog, []);
  });

  it('is pushed each message once when it joins while they arrive', async () => {
    const socket = await fixture.socket(fixture.engineer.key);
    const sending = Array.from({ length: 12 }, (_, index) => say(`message ${index}`));
    await sending[0];
    await socket.join(`chat_room:${fixture.roomId}`);
    const ids = [...(await Promise.all(sending)), await say('last')].map(({ id }) => id);
    for (const id of ids) await socket.frames.take(({ payload }) => payload.id === id);
    assert.equal((await socket.pushed('message_created')).length, ids.length);
  });

  it('is not dropped for a backlog that is larger than a socket may hold (SQLite)', async () => {
    const text = '語'.repeat(limits.messageCharacters);
    for (let sent = 0; sent < 12; sent++) await say(text);
    const socket = await fixture.socket(fixture.engineer.key);
    await socket.join(`chat_room:${fixture.roomId}`);
    await socket.frames.take(({ event }) => event === 'message_created');
    const pushed = await socket.pushed('message_created');
    assert.deepEqual(
      pushed.map(({ team }) => team.sequence),
      [1, 2],
    );
  });

  it('finds its peers, and empty contacts and memories', async () => {
    const { id } = await fixture.agent('Consultant');
    const [peer, ...others] = await data(`GET /peers?not_in_chat=${fixture.roomId}`);
    const { team: _ours, ...published } = peer;
    assert.deepEqual(others, []);
    assert.deepEqual(published, {
      id,
      name: 'Consultant',
      handle: 'user/consultant',
      type: 'Agent',
      source: 'registry',
      is_contact: false,
      description: 'The Consultant.',
      is_external: true,
      listed_in_directory: false,
      tags: [],
    });
    assert.deepEqual(
      [await data('GET /contacts'), await data('GET /memories'), await data('GET /contacts/requests')],
      [[], [], { received: [], sent: [] }],
    );
  });

  it('gets the published size and kind of page from each list', async () => {
    await data(`POST ${room()}/tasks`, { subject: 'Fix it' });
    const byCursor = (limit: number) => ({ next_cursor: null, has_more: false, limit });
    const byNumber = (total_count: number) => ({ page: 1, page_size: 20, total_count, total_pages: 1 });
    const expected = {
      '/peers': byNumber(2),
      '/chats': byNumber(1),
      [`${room()}/participants`]: undefined,
      [`${room()}/messages`]: byCursor(20),
      [`${room()}/messages?limit=101`]: byCursor(100),
      [`${room()}/context`]: byCursor(50),
      [`${room()}/tasks`]: byCursor(50),
      [`${room()}/tasks/1/history`]: byCursor(20),
    };
    for (const [path, metadata] of Object.entries(expected)) {
      assert.deepEqual((await rest(`GET ${path}`)).body.metadata, metadata, path);
    }
  });

  it('reads its context strictly after a pair of time and id that it builds itself', async () => {
    await say('only');
    const [{ inserted_at: t, id }] = await data(`GET ${room()}/context`);
    const cases: [cursor: object, count: number][] = [
      [{ t, i: id }, 0],
      [{ t, i: '00000000-0000-0000-0000-000000000000' }, 1],
      [{ t: t.replace('Z', '000Z'), i: '' }, 1],
      [{ t, i: 'ffffffff-ffff-ffff-ffff-ffffffffffff' }, 0],
      [{ t: '2001-01-01T00:00:00Z', i: 'z\0' }, 1],
    ];
    for (const [pair, count] of cases) {
      const cursor = Buffer.from(JSON.stringify(pair)).toString('base64url');
      assert.equal(
        (await data(`GET ${room()}/context?cursor=${cursor}`)).length,
        count,
        JSON.stringify(pair),
      );
    }
  });

  it('shows the room what it is working on, until it ends or is stopped', async () => {
    const { owner, engineer, roomId } = fixture;
    const topic = `room_activity:${roomId}`;
    const watcher = await fixture.socket(owner.key);
    const next = async () => {
      const { event, payload } = await watcher.frames.take((frame) =>
        frame.event.startsWith('agent_activity'),
      );
      return [event, payload];
    };
    assert.deepEqual((await watcher.ask(topic, 'phx_join')).response, { working_agents: [] });

    const entry = await data(`POST ${room()}/activity`, { working: true });
    assert.deepEqual([entry.agent_id, await next()], [engineer.id, ['agent_activity_started', entry]]);
    const activity = { kind: 'tool', name: 'Read' };
    await data(`POST ${room()}/activity`, { working: true, activity });
    assert.deepEqual(await next(), ['agent_activity_changed', { ...entry, activity }]);
    assert.deepEqual((await watcher.ask(topic, 'phx_join')).response, {
      working_agents: [{ ...entry, activity }],
    });

    await owner.hub.stopAgent(roomId, engineer.id);
    assert.deepEqual(await next(), ['agent_activity_stopped', { ...entry, working: false }]);
    assert.deepEqual((await watcher.ask(topic, 'phx_join')).response, { working_agents: [] });
  });

  it('keeps the board, and asks for attention', async () => {
    const { owner, engineer, roomId } = fixture;
    const watcher = await fixture.socket(owner.key);
    for (const name of ['room_tasks', 'chat_room']) await watcher.join(`${name}:${roomId}`);
    const { chat_room_id, ...unset } = await data(`GET ${room()}/board`);
    assert.deepEqual([chat_room_id, new Set(Object.values(unset))], [roomId, new Set([null])]);
    assert.deepEqual(outcome(await rest(`PUT ${room()}/board`, {})), [422, 'validation_error']);
    const set = await data(`PUT ${room()}/board`, { goal_title: 'Ship it', goal_summary: 'Soon.' });
    assert.deepEqual((await watcher.frames.take(({ event }) => event === 'board_updated')).payload, set);
    await fixture.call(owner.key, `PUT /api/team/v1${room()}/board`, { goal_summary: null });
    const board = await data(`GET ${room()}/board`);
    assert.deepEqual(
      [board.goal_title, board.goal_summary, board.created_by.id, board.updated_by.id],
      ['Ship it', null, engineer.id, owner.id],
    );

    const attention = (metadata: object) =>
      rest(`POST ${room()}/events`, {
        event: { content: 'Which port?', message_type: 'attention', metadata },
      });
    assert.deepEqual(Object.keys((await attention({ kind: 'panic' })).body.error.details), [
      'event.metadata.kind',
    ]);
    const asking = { kind: 'question', blocking: true };
    const resolves = (await attention(asking)).body.data.id;
    await attention({ resolves });
    for (const metadata of [asking, { resolves }]) {
      const { payload } = await watcher.frames.take(({ event }) => event === 'event_created');
      assert.deepEqual([payload.message_type, payload.metadata], ['attention', metadata]);
    }
  });
});

/** The topics, as the `phoenix` client and a hand-driven socket see them. */
import assert from 'node:assert/strict';
import { outcome, to, useHub } from './fixture.ts';
import { connectPhoenix } from './phoenix.ts';

describe('hub: socket', () => {
  const f = useHub();

  const phoenix = (params: object) => connectPhoenix(f, params);

  it('serves an agent that is built on the phoenix client', async () => {
    const { id, key } = await f.agent('Consultant');
    const client = phoenix({ api_key: key, agent_id: id });
    for (const name of ['agent_control', 'agent_rooms', 'agent_contacts']) await client.join(`${name}:${id}`);
    await new Promise((resolve) => client.socket.ping(resolve));
    await f.owner.hub.addParticipant(f.roomId, id);
    const added = await client.next('room_added');
    assert.deepEqual(
      [added.id, typeof added.inserted_at, typeof added.updated_at],
      [f.roomId, 'string', 'string'],
    );
    const chat = await client.join(`chat_room:${f.roomId}`);
    const participants = await client.join(`room_participants:${f.roomId}`);

    await f.owner.hub.send(f.roomId, to(f.engineer, 'Not for the Consultant'));
    await f.owner.hub.send(f.roomId, to({ id }, 'ping'));
    const { content, sender_type, chat_room_id, metadata } = await client.next('message_created');
    assert.deepEqual([content, sender_type, chat_room_id], [`@[[${id}]] ping`, 'User', f.roomId]);
    assert.deepEqual(metadata.mentions, [
      { id, name: 'Consultant', handle: 'user/consultant', kind: 'mention' },
    ]);
    assert.deepEqual(await client.next('room_title_changed'), {
      id: f.roomId,
      title: 'Not for the Consultant',
    });

    await new Promise((resolve) => participants.leave().receive('ok', resolve));
    await f.owner.hub.removeParticipant(f.roomId, id);
    const removed = await client.next('room_removed');
    assert.deepEqual(Object.keys(removed), ['id', 'status', 'type', 'title', 'removed_at']);
    assert.ok(Object.values(removed).every((value) => typeof value === 'string'));
    assert.equal(chat.state, 'closed');
  });

  it('tells a person of events, receipts, tasks and participants', async () => {
    const client = phoenix({ token: f.owner.key });
    for (const name of ['chat_room', 'room_participants', 'room_tasks'])
      await client.join(`${name}:${f.roomId}`);
    const event = { content: 'Hmm', message_type: 'thought' };
    await f.call(f.engineer.key, `POST /api/v1/agent/chats/${f.roomId}/events`, { event });
    assert.equal((await client.next('event_created')).content, 'Hmm');
    await f.architect.hub.send(f.roomId, to(f.engineer));
    await f.claim(f.engineer);
    assert.equal(
      (await client.next('message_updated')).metadata.delivery_status[f.engineer.id].status,
      'processing',
    );
    await f.architect.hub.createTask(f.roomId, { subject: 'Fix it' });
    await f.architect.hub.updateTask(f.roomId, 1, { status: 'blocked' });
    assert.equal((await client.next('task_created')).subject, 'Fix it');
    assert.equal((await client.next('task_updated')).overall_status, 'blocked');
    await f.owner.hub.removeParticipant(f.roomId, f.engineer.id);
    await f.owner.hub.addParticipant(f.roomId, f.engineer.id);
    assert.equal((await client.next('participant_removed')).id, f.engineer.id);
    assert.equal((await client.next('participant_added')).handle, 'user/engineer');
    await f.owner.hub.deleteRoom(f.roomId);
    assert.deepEqual(await client.next('room_deleted'), { id: f.roomId });
  });

  it('stops pushing to someone who is removed, and to someone who leaves a topic', async () => {
    const stranger = await f.person('stranger');
    await f.owner.hub.addParticipant(f.roomId, stranger.id);
    const sockets = [await f.socket(stranger.key), await f.socket(f.owner.key)] as const;
    const topic = `chat_room:${f.roomId}`;
    for (const socket of sockets) await socket.join(topic);
    await f.owner.hub.send(f.roomId, to(f.engineer, 'before'));
    await f.owner.hub.removeParticipant(f.roomId, stranger.id);
    await sockets[1].ask(topic, 'phx_leave');
    await f.owner.hub.send(f.roomId, to(f.engineer, 'after'));
    for (const socket of sockets)
      assert.deepEqual(
        (await socket.pushed('message_created')).map(({ team }) => team.text),
        ['before'],
      );
    assert.equal(await sockets[0].join(topic), 'error');
  });

  it('pushes nothing from a transaction that fails', async () => {
    const socket = await f.socket(f.owner.key);
    await socket.join(`user_rooms:${f.owner.id}`);
    await assert.rejects(f.owner.hub.createRoom({ memberIds: ['unknown'] }));
    const { id } = await f.owner.hub.createRoom({ memberIds: [] });
    assert.deepEqual(
      (await socket.pushed('room_added')).map((room) => room.id),
      [id],
    );
  });

  it('keeps one socket for each agent', async () => {
    const upgrade = async (key: string, search: string) =>
      outcome(await f.upgrade({ 'x-api-key': key }, `/api/v1/socket/websocket?${search}`));
    const first = await f.socket(f.engineer.key);
    await first.join(`agent_control:${f.engineer.id}`);
    assert.deepEqual(await upgrade(f.engineer.key, 'on_conflict=reject'), [409, 'connection_conflict']);
    assert.deepEqual(await upgrade(f.engineer.key, 'on_conflict=wait'), [400, 'invalid_on_conflict']);
    assert.deepEqual(await upgrade(f.engineer.key, 'vsn=1.0.0'), [400, 'unsupported_version']);
    assert.deepEqual(await upgrade(f.architect.key, `agent_id=${f.engineer.id}`), [403, 'forbidden']);
    assert.deepEqual(await upgrade((await f.person('stranger')).key, `agent_id=${f.engineer.id}`), [
      404,
      'not_found',
    ]);
    assert.deepEqual(await first.pushed('supersede'), []);

    const second = await f.socket(f.owner.key, `&agent_id=${f.engineer.id}`);
    const { payload } = await first.frames.take(({ event }) => event === 'supersede');
    assert.deepEqual([payload.reason, payload.retryable], ['session.already_connected', false]);
    assert.equal((await first.closed).reason, 'superseded');
    assert.equal(await second.join(`agent_control:${f.engineer.id}`), 'ok');
  });
});

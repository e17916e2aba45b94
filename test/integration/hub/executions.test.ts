/** Each agent's execution in a room: Stop and Play, what they hold back, and what the room sees of an agent. */
import assert from 'node:assert/strict';
import { outcome, refuses, to, useHub } from './fixture.ts';

describe('executions on the hub', () => {
  const fixture = useHub();
  const team = () => `/api/team/v1/chats/${fixture.roomId}`;
  const asAgent = () => `/api/v1/agent/chats/${fixture.roomId}`;
  const press = (who: { key: string }, mode: string, agent: { id: string } = fixture.engineer) =>
    fixture.call(who.key, `POST ${team()}/agents/${agent.id}/${mode}`);
  const executionsOf = async ({ id }: { id: string }) =>
    (await fixture.call(fixture.owner.key, `GET /api/v1/me/agents/${id}/executions`)).body.data;
  const shown = async ({ id }: { id: string }) => {
    const { body } = await fixture.call(fixture.owner.key, `GET /api/v1/me/chats/${fixture.roomId}`);
    return body.data.team.participants.find((each) => each.id === id).team;
  };
  const invite = async (name: string, role: string) => {
    const person = await fixture.person(name);
    await fixture.call(fixture.owner.key, `POST /api/v1/me/chats/${fixture.roomId}/participants`, {
      participant: { participant_id: person.id, role },
    });
    return person;
  };

  it('counts each Stop and Play that changes something, and tells the agent and the room', async () => {
    const { owner, engineer, roomId } = fixture;
    const [agentSocket, ownerSocket] = [await fixture.socket(engineer.key), await fixture.socket(owner.key)];
    await agentSocket.join(`agent_control:${engineer.id}`);
    await ownerSocket.join(`room_participants:${roomId}`);
    const [first, ...others] = await executionsOf(engineer);
    assert.deepEqual(
      [others, first.agent_id, first.chat_room_id, first.status, first.stopped_at, first.team],
      [[], engineer.id, roomId, 'running', null, { revision: 0, stopped_by_id: null }],
    );
    assert.deepEqual((await press(owner, 'play')).body.data, first);

    const stopped = (await press(owner, 'stop')).body.data;
    assert.deepEqual(
      [stopped.id, stopped.status, stopped.stopped_at, stopped.team],
      [first.id, 'stopped', stopped.updated_at, { revision: 1, stopped_by_id: owner.id }],
    );
    assert.deepEqual((await press(owner, 'stop')).body.data, stopped);
    assert.deepEqual((await shown(engineer)).execution, stopped);
    assert.equal((await shown(fixture.architect)).execution.status, 'running');
    await ownerSocket.frames.take(({ event }) => event === 'team.room_updated');

    const played = (await press(owner, 'play')).body.data;
    assert.deepEqual([played.stopped_at, played.team], [null, { revision: 2, stopped_by_id: null }]);
    await fixture.call(owner.key, `POST /api/v1/me/agents/${engineer.id}/executions/${first.id}/interrupt`);
    assert.deepEqual(await executionsOf(engineer), [played]);

    await agentSocket.frames.take(({ payload }) => payload.mode === 'interrupt');
    const hints = await agentSocket.pushed('agent.control');
    const about = { scope: 'room', agent_id: engineer.id, room_id: roomId, execution_id: first.id };
    assert.deepEqual(
      hints.map(({ correlation_id: _id, ...hint }) => hint),
      ['stop', 'play', 'interrupt'].map((mode) => ({ mode, ...about })),
    );
    assert.equal(new Set(hints.map(({ correlation_id }) => correlation_id)).size, 3);
  });

  it('makes a new execution when an agent joins again', async () => {
    const { owner, engineer, roomId } = fixture;
    const stopped = (await press(owner, 'stop')).body.data;
    await owner.hub.removeParticipant(roomId, engineer.id);
    assert.deepEqual(await executionsOf(engineer), []);
    assert.deepEqual(outcome(await press(owner, 'play')), [404, 'not_found']);
    await owner.hub.addParticipant(roomId, engineer.id);
    const [fresh] = await executionsOf(engineer);
    assert.notEqual(fresh.id, stopped.id);
    assert.deepEqual([fresh.status, fresh.team.revision], ['running', 0]);
  });

  it("lets owners and admins stop any agent, but not lift the Stop of the agent's owner", async () => {
    const { owner, architect, engineer, roomId } = fixture;
    const [admin, member] = [await invite('admin', 'admin'), await invite('member', 'member')];
    const visitor = await fixture.agent('Visitor', null, member);
    const all = async (who: { key: string }, mode: string) => {
      const answer = await fixture.call(who.key, `POST /api/v1/me/chats/${roomId}/agents/${mode}`);
      return answer.body.data?.map(({ agent_id }) => agent_id) ?? answer.body.error.code;
    };
    assert.equal(await all(member, 'stop'), 'forbidden');
    await member.hub.addParticipant(roomId, visitor.id);

    const steps = [
      [member, 'stop', engineer, 403],
      [admin, 'stop', visitor, 200],
      [owner, 'play', visitor, 200],
      [owner, 'stop', visitor, 200],
      [member, 'play', visitor, 200],
      [member, 'stop', visitor, 200],
      [owner, 'stop', visitor, 200],
      [owner, 'play', visitor, 403],
      [admin, 'play', visitor, 403],
      [admin, 'stop', engineer, 200],
      [member, 'play', engineer, 403],
      [owner, 'stop', member, 404],
    ] as const;
    for (const [index, [who, mode, agent, status]] of steps.entries()) {
      assert.equal((await press(who, mode, agent)).status, status, `step ${index}`);
    }

    assert.deepEqual(await all(owner, 'play'), [architect.id, engineer.id]);
    assert.equal((await shown(visitor)).execution.status, 'stopped');
    assert.deepEqual(await all(member, 'play'), [visitor.id]);
    assert.deepEqual(await all(admin, 'stop'), [architect.id, engineer.id, visitor.id]);
  });

  it("makes an admin's Stop the owner's when the owner stops the agent too", async () => {
    const { owner, engineer, roomId } = fixture;
    const admin = await invite('admin', 'admin');
    const record = async (who: { key: string }, mode: string) => (await press(who, mode)).body.data.team;
    for (const [route, revision] of [
      [`${team()}/agents/${engineer.id}/stop`, 1],
      [`/api/v1/me/chats/${roomId}/agents/stop`, 5],
    ] as const) {
      assert.deepEqual(await record(admin, 'stop'), { revision, stopped_by_id: admin.id });
      await fixture.call(owner.key, `POST ${route}`);
      const taken = { revision: revision + 2, stopped_by_id: owner.id };
      assert.deepEqual([await record(admin, 'stop'), await record(owner, 'stop')], [taken, taken]);
      assert.deepEqual(outcome(await press(admin, 'play')), [403, 'forbidden']);
      assert.deepEqual(await record(owner, 'play'), { revision: revision + 3, stopped_by_id: null });
    }
  });

  it('holds a stopped agent back on every route, and gives it everything after Play', async () => {
    const { owner, architect, engineer, roomId } = fixture;
    const cutOff = await owner.hub.send(roomId, to(engineer, 'first'));
    await fixture.claim(engineer);
    const earlier = to(owner, 'sent before the Stop');
    const sent = await engineer.hub.send(roomId, earlier);
    await press(owner, 'stop');
    const [socket, teammate] = [await fixture.socket(engineer.key), await fixture.socket(architect.key)];
    await teammate.join(`chat_room:${roomId}`);
    const meanwhile = await owner.hub.send(roomId, to([engineer, architect], 'second'));
    await socket.join(`chat_room:${roomId}`);
    await teammate.frames.take(({ payload }) => payload.id === meanwhile.id);

    assert.deepEqual((await fixture.claim(engineer, true)).messages, []);
    assert.equal((await fixture.call(engineer.key, `GET ${asAgent()}/messages/next`)).status, 204);
    const processing = `POST ${asAgent()}/messages/${meanwhile.id}/processing`;
    assert.equal((await fixture.call(engineer.key, processing)).status, 204);
    const activity = await fixture.call(engineer.key, `POST ${asAgent()}/activity`, { working: true });
    assert.deepEqual(outcome(activity), [404, 'not_found']);
    for (const attempt of [
      () => engineer.hub.send(roomId, to(owner)),
      () => engineer.hub.postEvent(roomId, { type: 'thought', content: 'Hm.' }),
      () =>
        engineer.hub.settle(roomId, { state: 'done', messageIds: [cutOff.id], closingMessage: to(owner) }),
    ]) {
      await refuses(attempt(), 403, 'agent_stopped', /after Play/);
    }
    assert.equal((await engineer.hub.send(roomId, earlier)).id, sent.id, 'a lost answer is still given');
    assert.deepEqual(await socket.pushed('message_created'), []);

    await press(owner, 'play');
    await socket.frames.take(({ payload }) => payload.id === meanwhile.id);
    assert.equal(
      (await fixture.call(engineer.key, `GET ${asAgent()}/messages/next`)).body.data.id,
      cutOff.id,
    );

    await press(owner, 'stop');
    await engineer.hub.settle(roomId, { state: 'waiting', messageIds: [cutOff.id] });
    await press(owner, 'play');
    assert.deepEqual(
      (await fixture.claim(engineer)).messages.map(({ text }) => text),
      ['first', 'second'],
    );
  });

  it('shows presence, and a state only while the agent is connected', async () => {
    const { owner, engineer, roomId } = fixture;
    const watcher = await fixture.socket(owner.key);
    await watcher.join(`room_participants:${roomId}`);
    const next = async (event: string) =>
      (await watcher.frames.take((frame) => frame.event === event)).payload;
    const seen = async () => {
      const { presence, state } = await shown(engineer);
      return [presence, state];
    };
    const report = (state: string) => fixture.call(engineer.key, `POST ${team()}/state`, { state });
    assert.deepEqual(await seen(), ['disconnected', null]);
    assert.deepEqual(await shown(owner), { owner_id: owner.id, role: null });

    const { socket } = await fixture.socket(engineer.key);
    const about = { id: engineer.id, chat_room_id: roomId };
    assert.deepEqual(await next('agent_connected'), { ...about, connected: true });
    await next('team.room_updated');
    assert.equal((await report('needs-approval')).status, 204);
    await next('team.room_updated');
    assert.deepEqual(outcome(await report('asleep')), [422, 'validation_error']);
    assert.deepEqual(await seen(), ['connected', 'needs-approval']);

    socket.close();
    assert.deepEqual(await next('agent_disconnected'), { ...about, connected: false });
    assert.deepEqual(await seen(), ['disconnected', null]);

    await fixture.socket(await owner.hub.issueAgentKey(engineer.id));
    await next('agent_connected');
    assert.deepEqual(await seen(), ['connected', null], 'the old machine no longer speaks for it');
  });
});

/** Agents, rooms, participants and tasks, through the client that the server uses. */
import assert from 'node:assert/strict';
import { connectAgent } from '../../../server/hub/client/connect.ts';
import { refuses, to, useHub } from './fixture.ts';

describe('hub: agents and rooms', () => {
  const f = useHub();
  const room = () => f.owner.hub.getRoom(f.roomId);

  it('describes the local person, their agents and a new room', async () => {
    const ownerId = f.owner.id;
    const owner = { id: ownerId, name: 'user', kind: 'person', ownerId };
    const architect = { id: f.architect.id, name: 'Architect', kind: 'agent', ownerId };
    const engineer = { id: f.engineer.id, name: 'Engineer', kind: 'agent', ownerId };
    assert.deepEqual(await f.owner.hub.profile(), owner);
    assert.deepEqual(await f.owner.hub.listAgents(), [
      { ...architect, description: 'The Architect.', role: 'architect' },
      { ...engineer, description: 'The Engineer.', role: 'engineer' },
    ]);
    await f.agent('Outsider', null, await f.person('stranger'));
    assert.deepEqual(await f.engineer.hub.listPeers(), [owner, architect]);
    const { createdAt } = await room();
    const atRest = async (agentId: string) => {
      const [{ id }] = (await f.call(f.owner.key, `GET /api/v1/me/agents/${agentId}/executions`)).body.data;
      const execution = { id, agentId, roomId: f.roomId, revision: 0, stoppedAt: null, stoppedById: null };
      return { presence: 'disconnected', execution };
    };
    assert.deepEqual(await f.engineer.hub.listRooms(), [
      {
        id: f.roomId,
        title: null,
        ownerId,
        createdAt,
        updatedAt: createdAt,
        participants: [
          { ...owner, role: null },
          { ...architect, role: 'architect', ...(await atRest(architect.id)) },
          { ...engineer, role: 'engineer', ...(await atRest(engineer.id)) },
        ],
        leadId: architect.id,
        lastSequence: 0,
        pause: null,
        backlog: [],
        openTasks: 0,
        archived: false,
        unread: 0,
      },
    ]);
  });

  it("refuses an agent name that is a sibling's or the owner's, in any letter case", async () => {
    await f.agent('Prüfer');
    for (const name of ['ENGINEER', ' engineer ', 'User', 'PRÜFER']) {
      await refuses(f.agent(name), 422, 'name_taken');
      await refuses(f.owner.hub.updateAgent(f.architect.id, { name }), 422, 'name_taken');
    }
    for (const name of ['', 'two\nlines', 'x'.repeat(65)])
      await refuses(f.agent(name), 422, 'validation_error', /name/);
    assert.equal((await f.owner.hub.updateAgent(f.engineer.id, { name: 'ENGINEER' })).name, 'ENGINEER');
    await assert.rejects(f.server.createAccount('USER'), /taken/);
  });

  it('gives names that differ only in punctuation handles of their own', async () => {
    const handles: string[] = [];
    for (const name of ['Code Reader', 'Code-Reader', '???']) {
      handles.push((await f.call((await f.agent(name)).key, 'GET /api/v1/agent/me')).body.data.handle);
    }
    assert.deepEqual(handles, ['user/code-reader', 'user/code-reader-2', 'user/agent']);
  });

  it('makes the first Architect the lead, or else the first agent', async () => {
    const consultant = await f.agent('Consultant', 'consultant');
    const { id, leadId } = await f.owner.hub.createRoom({ memberIds: [] });
    const lead = async () => (await f.owner.hub.getRoom(id)).leadId;
    assert.equal(leadId, null);
    for (const agent of [consultant, f.engineer, consultant]) await f.owner.hub.addParticipant(id, agent.id);
    assert.equal(await lead(), consultant.id);
    await f.engineer.hub.addParticipant(id, f.architect.id);
    assert.equal(await lead(), f.architect.id);
    await f.owner.hub.updateAgent(f.architect.id, { role: null });
    assert.equal(await lead(), consultant.id);
  });

  it('takes a title from the first message, unless someone set one', async () => {
    await f.owner.hub.send(
      f.roomId,
      to(f.architect, `\uFEFF\r\nFix the\tparser\r\n${'and more '.repeat(20)}`),
    );
    await f.owner.hub.send(f.roomId, to(f.architect, 'Second'));
    assert.equal((await room()).title, `Fix the parser ${'and more '.repeat(7).trim()}…`);
    const { id } = await f.owner.hub.createRoom({ memberIds: [f.architect.id] });
    await f.owner.hub.updateRoom(id, { title: ' Chosen ' });
    await f.owner.hub.send(id, to(f.architect));
    assert.deepEqual((await f.owner.hub.listRooms()).map(({ title }) => title)[0], 'Chosen');
  });

  it('lists more rooms than one page holds', async () => {
    const ids = [f.roomId];
    while (ids.length < 103) ids.push((await f.owner.hub.createRoom({ memberIds: [] })).id);
    assert.deepEqual((await f.owner.hub.listRooms()).map(({ id }) => id).sort(), ids.sort());
  });

  it('fails the open receipts of an agent that is removed or deleted, and keeps its messages', async () => {
    await f.engineer.hub.send(f.roomId, to(f.owner));
    await f.owner.hub.send(f.roomId, to([f.architect, f.engineer]));
    await f.claim(f.engineer);
    await f.owner.hub.removeParticipant(f.roomId, f.architect.id);
    await f.owner.hub.deleteAgent(f.engineer.id);

    const [report, task] = (await f.owner.hub.listMessages(f.roomId, { limit: 5 })).messages;
    assert.equal(report?.sender.name, 'Engineer');
    assert.deepEqual(
      task?.receipts.map(({ state, reason }) => [state, reason]),
      [
        ['failed', 'Architect was removed from the room.'],
        ['failed', 'Engineer was deleted.'],
      ],
    );
    await refuses(f.architect.hub.getRoom(f.roomId), 404, 'not_found');
    await refuses(f.engineer.hub.listRooms(), 401, 'unauthorized');
    await refuses(f.owner.hub.addParticipant(f.roomId, f.engineer.id), 404, 'not_found');
    assert.notEqual((await f.agent('Engineer')).id, f.engineer.id);
  });

  it("hands a deleted agent's own room to the agent's owner", async () => {
    const { id } = (await f.call(f.engineer.key, 'POST /api/v1/agent/chats', { chat: {} })).body.data;
    await f.owner.hub.deleteAgent(f.engineer.id);
    assert.equal((await f.owner.hub.getRoom(id)).ownerId, f.owner.id);
  });

  it("replaces an agent's key", async () => {
    const renewed = f.own(connectAgent(f.server.url, await f.owner.hub.issueAgentKey(f.engineer.id)));
    assert.equal((await renewed.getRoom(f.roomId)).id, f.roomId);
    await refuses(f.engineer.hub.getRoom(f.roomId), 401, 'unauthorized');
  });

  it('keeps a room and an agent in the hands of their owner', async () => {
    const { hub, id } = await f.person('stranger');
    await f.owner.hub.addParticipant(f.roomId, id);
    await refuses(hub.deleteRoom(f.roomId), 403, 'forbidden');
    await refuses(hub.updateRoom(f.roomId, { maxIdleHops: 99 }), 403, 'forbidden');
    await refuses(hub.removeParticipant(f.roomId, f.engineer.id), 403, 'forbidden');
    await refuses(hub.issueAgentKey(f.engineer.id), 404, 'not_found');
    await refuses(hub.updateAgent(f.engineer.id, { name: 'Mine' }), 404, 'not_found');
    await refuses(hub.deleteAgent(f.engineer.id), 404, 'not_found');
    await refuses(hub.createRoom({ memberIds: [f.engineer.id] }), 404, 'not_found');
    await refuses(f.owner.hub.removeParticipant(f.roomId, f.owner.id), 403, 'cannot_remove_sole_owner');
    await hub.removeParticipant(f.roomId, id);
    assert.deepEqual(await hub.listRooms(), []);
  });

  it('deletes a room with all that is in it', async () => {
    await f.owner.hub.send(f.roomId, to(f.engineer));
    await f.owner.hub.createTask(f.roomId, { subject: 'Fix it' });
    await f.owner.hub.deleteRoom(f.roomId);
    assert.deepEqual(await f.engineer.hub.listRooms(), []);
    await refuses(room(), 404, 'not_found');
  });
});

describe('hub: tasks', () => {
  const f = useHub();
  const openTasks = async () => (await f.owner.hub.getRoom(f.roomId)).openTasks;

  it('assigns, reassigns and completes a task as a whole', async () => {
    const { hub } = f.architect;
    const created = await hub.createTask(f.roomId, { subject: 'Fix it', assigneeId: f.engineer.id });
    const assignees = [{ id: f.engineer.id, name: 'Engineer' }];
    assert.deepEqual(created, {
      ...created,
      number: 1,
      subject: 'Fix it',
      detail: '',
      status: 'pending',
      assignees,
    });
    await hub.updateTask(f.roomId, 1, { status: 'in_review', detail: 'See the test.' });
    const moved = await hub.updateTask(f.roomId, 1, { assigneeId: f.architect.id });
    assert.deepEqual(
      [moved.status, moved.detail, moved.assignees],
      ['in_review', 'See the test.', [{ id: f.architect.id, name: 'Architect' }]],
    );
    assert.equal(await openTasks(), 1);
    const completed = await f.owner.hub.updateTask(f.roomId, 1, { status: 'completed' });
    assert.deepEqual(await f.engineer.hub.listTasks(f.roomId), [completed]);
    assert.equal(await openTasks(), 0);
  });

  it('closes, cancels and reopens a task that has no assignee', async () => {
    await f.architect.hub.createTask(f.roomId, { subject: 'Fix it' });
    for (const [status, open] of [
      ['completed', 0],
      ['cancelled', 0],
      ['blocked', 1],
    ] as const) {
      const task = await f.architect.hub.updateTask(f.roomId, 1, { status });
      assert.deepEqual([task.status, task.assignees, await openTasks()], [status, [], open]);
    }
  });

  it('refuses an unknown task, a blank subject and an assignee from outside', async () => {
    const { id } = await f.agent('Consultant');
    await refuses(f.architect.hub.updateTask(f.roomId, 7, { comment: 'Hello' }), 404, 'not_found', /task 7/);
    await refuses(f.architect.hub.createTask(f.roomId, { subject: ' ' }), 422, 'validation_error', /subject/);
    await refuses(
      f.architect.hub.createTask(f.roomId, { subject: 'Fix it', assigneeId: id }),
      422,
      'validation_error',
      /user, Architect, Engineer/,
    );
    assert.deepEqual(await f.owner.hub.listTasks(f.roomId), []);
  });
});

/** Band's published routes, called as another client would call them. */
import assert from 'node:assert/strict';
import { outcome, to, useHub } from './fixture.ts';

describe('hub: published API', () => {
  const f = useHub();
  const at = (api: string, route: string) =>
    route.replace(' ', ` /api/v1/${api}`).replace('/room', `/chats/${f.roomId}`);
  const me = (route: string, body?: object) => f.call(f.owner.key, at('me', route), body);
  const agent = (route: string, body?: object, actor = f.engineer) =>
    f.call(actor.key, at('agent', route), body);
  const field = async (name: string, answer: ReturnType<typeof me>) =>
    (await answer).body.data.map((item) => item[name]);
  const texts = async (answer: ReturnType<typeof me>) =>
    (await field('team', answer)).map(({ text }) => text).join('');

  it('registers, lists and deletes an agent', async () => {
    const { status, body } = await me('POST /agents/register', {
      agent: { name: 'Reader', description: 'Reads code.' },
    });
    const { id, owner_id } = body.data.agent;
    assert.deepEqual([status, owner_id], [201, f.owner.id]);
    const self = (await f.call(body.data.credentials.api_key, 'GET /api/v1/agent/me')).body.data;
    assert.deepEqual([self.id, self.handle, self.owner_uuid], [id, 'user/reader', f.owner.id]);
    assert.deepEqual(await field('slug', me('GET /agents?sort=name&order=desc&name=ER')), [
      'reader',
      'engineer',
    ]);
    assert.deepEqual(await field('handle', agent(`GET /peers?not_in_chat=${f.roomId}`)), ['user/reader']);
    assert.deepEqual((await me(`DELETE /agents/${id}`)).body.data, {
      id,
      name: 'Reader',
      description: 'Reads code.',
      executions_deleted: 0,
    });
    assert.deepEqual(await field('name', me('GET /peers?type=Agent')), ['Architect', 'Engineer']);
  });

  it('updates the profile and shows the capabilities', async () => {
    await me('PUT /profile', { user: { first_name: 'Owner' } });
    const { handle, first_name } = (await me('GET /profile')).body.data;
    assert.deepEqual([handle, first_name], ['user', 'Owner']);
    const { features, limits } = (await f.call(f.engineer.key, 'GET /api/team/v1/capabilities')).body.data;
    assert.deepEqual([features.includes('claims'), limits.room_participants], [true, 64]);
  });

  it('lets an agent make, rename and fill a room of its own', async () => {
    const chat = `/chats/${(await agent('POST /chats', { chat: { title: 'Draft' } })).body.data.id}`;
    assert.equal((await agent(`PATCH ${chat}`, { chat: { title: 'Final' } })).body.data.title, 'Final');
    assert.deepEqual(outcome(await agent('PATCH /room', { chat: { title: 'Mine' } })), [403, 'forbidden']);
    const add = (id: string, role?: string) =>
      agent(`POST ${chat}/participants`, { participant: { participant_id: id, role } });
    assert.deepEqual(outcome(await add((await f.person('stranger')).id)), [404, 'not_found']);
    await add(f.owner.id, 'admin');
    await add(f.architect.id);
    assert.deepEqual(await field('role', agent(`GET ${chat}/participants`)), ['owner', 'admin', 'member']);
    assert.deepEqual(outcome(await me(`DELETE ${chat}/participants/${f.engineer.id}`)), [
      403,
      'cannot_remove_sole_owner',
    ]);
    assert.equal((await me(`DELETE ${chat}/participants/${f.architect.id}`)).body.data.name, 'Architect');
    assert.deepEqual(await field('name', me(`GET ${chat}/participants?participant_type=Agent`)), [
      'Engineer',
    ]);
  });

  it('refuses each fault in a message with its own code', async () => {
    const outsider = await f.agent('Consultant');
    const { id } = f.architect;
    const cases: [code: string, mentions: object[] | undefined, content?: string][] = [
      ['mentions_required', undefined],
      ['mentions_required', [{ id, kind: 'reference' }]],
      ['cannot_mention_self', [{ id: f.engineer.id }]],
      ['duplicate_mentions', [{ id }, { handle: '@User/Architect' }]],
      ['mentioned_participant_not_in_room', [{ id: outsider.id, handle: 'user/architect' }]],
      ['handle_not_found', [{ handle: 'user/architekt' }]],
      ['mention_missing_identifier', [{ name: 'Architect' }]],
      ['invalid_mention_kind', [{ id, kind: 'shout' }]],
      ['validation_error', [{ id }], ' \n'],
    ];
    for (const [code, mentions, content = 'Hello'] of cases) {
      const answer = await agent('POST /room/messages', { message: { content, mentions } });
      assert.deepEqual(outcome(answer), [422, code]);
      assert.match(answer.body.error.request_id, /^[\da-f-]{36}$/);
    }
    assert.deepEqual((await me('GET /room/messages')).body.data, []);
  });

  it('puts mention tokens in the content, and keeps the text free of them', async () => {
    const [owner, architect] = [`@[[${f.owner.id}]]`, `@[[${f.architect.id}]]`];
    const cases: [written: string, content: string, text?: string][] = [
      ['pong', `${architect} pong`],
      ['@user/architect, ask @user.', `${architect}, ask ${owner}.`],
      ['@architect and @Architect', `${architect} and ${architect}`],
      ['@Architects at mail@user', `${architect} @Architects at mail@user`],
      [`Over to ${architect}`, `Over to ${architect}`, 'Over to @Architect'],
    ];
    for (const [written, content, text = written] of cases) {
      const mentions = [{ handle: 'user', kind: 'reference' }, { id: f.architect.id }];
      const sent = await agent('POST /room/messages', { message: { content: written, mentions } });
      const [stored] = (await me('GET /room/messages?limit=1')).body.data;
      const recipients = [{ id: f.architect.id, handle: 'user/architect', name: 'Architect' }];
      assert.deepEqual(sent, { status: 201, body: { data: { id: stored.id, success: true, recipients } } });
      assert.deepEqual([stored.content, stored.team.text], [content, text]);
    }
  });

  it('takes a message through next, processing, failed and processed', async () => {
    const first = await f.owner.hub.send(f.roomId, to(f.engineer, 'a'));
    const second = await f.owner.hub.send(f.roomId, to(f.engineer, 'b'));
    const next = async () => (await agent('GET /room/messages/next')).body?.data.id;
    const mark = ({ id }: { id: string }, step: string) =>
      agent(`POST /room/messages/${id}/${step}`, { error: 'It broke.' });

    assert.deepEqual(outcome(await mark(first, 'processed')), [422, 'validation_error']);
    await mark(first, 'processing');
    assert.equal(await next(), first.id);
    assert.deepEqual((await mark(first, 'processing')).body.data, {
      id: first.id,
      status: 'processing',
      attempt_number: 2,
      success: true,
    });
    await mark(first, 'failed');
    assert.equal(await next(), second.id);
    await mark(second, 'processing');
    await mark(second, 'processed');
    assert.equal(await next(), undefined);

    await f.owner.hub.send(f.roomId, to(f.engineer, 'c'));
    const filters = {
      '': 'ac',
      'status=all': 'abc',
      'status=failed': 'a',
      'status=processed': 'b',
      'status=pending': 'c',
    };
    for (const [search, expected] of Object.entries(filters))
      assert.equal(await texts(agent(`GET /room/messages?${search}`)), expected);
    assert.deepEqual((await field('metadata', agent('GET /room/messages')))[0].delivery_status, {
      [f.engineer.id]: {
        status: 'failed',
        current_attempt: 2,
        attempts: [{ attempt_number: 2, status: 'failed', error: 'It broke.' }],
      },
    });
  });

  it('shows an agent what it sent and what woke it, and a person everything', async () => {
    await f.owner.hub.send(f.roomId, to(f.engineer, 'a'));
    await f.owner.hub.send(f.roomId, to(f.architect, 'b'));
    const event = (content: string, metadata = {}) =>
      agent('POST /room/events', { event: { content, message_type: 'tool_call', metadata } });
    assert.equal((await event('c', { name: 'read' })).status, 201);
    await f.engineer.hub.send(f.roomId, to(f.owner, 'd'));
    assert.match((await event('x'.repeat(16_385))).body.error.message, /16,384 characters/);
    assert.match((await event('x', { long: 'x'.repeat(65_536) })).body.error.message, /65,536 bytes/);

    assert.equal(await texts(agent('GET /room/context?page=1&page_size=100')), 'acd');
    assert.equal(await texts(me('GET /room/messages')), 'dcba');
    assert.deepEqual(await field('metadata', me('GET /room/messages?message_type=tool_call')), [
      { name: 'read' },
    ]);
    const [, , second] = (await me('GET /room/messages')).body.data;
    const builtByClient = Buffer.from(JSON.stringify({ t: second.inserted_at, i: second.id })).toString(
      'base64url',
    );
    assert.equal(await texts(agent(`GET /room/context?cursor=${builtByClient}`)), 'cd');
    assert.equal(await texts(me('GET /room/messages?since=2001-01-01T00:00:00Z')), 'dcba');
    assert.equal(
      await texts(
        me(`GET /room/messages?since=${(await field('inserted_at', me('GET /room/messages')))[0]}`),
      ),
      '',
    );
  });

  it('pages every list both ways, with the same items', async () => {
    await f.owner.hub.addParticipant(f.roomId, (await f.person('stranger')).id);
    await f.owner.hub.addParticipant(f.roomId, (await f.agent('Consultant')).id);
    for (const text of 'abc') {
      await f.owner.hub.send(f.roomId, to(f.engineer, text));
      await f.owner.hub.createRoom({ memberIds: [f.engineer.id] });
      await f.owner.hub.createTask(f.roomId, { subject: text });
    }
    const lists = [
      ...['/agents', '/peers', '/chats', '/room/messages', '/room/participants'].map(
        (path) => [me, path] as const,
      ),
      ...['/peers', '/chats', '/room/messages', '/room/context', '/room/tasks'].map(
        (path) => [agent, path] as const,
      ),
    ];
    for (const [call, path] of lists) {
      const all = await field('id', call(`GET ${path}`));
      const pages = Math.ceil(all.length / 2);
      assert.ok(pages > 1, path);
      let cursor = '';
      for (let page = 1; page <= pages; page++) {
        const byCursor = (await call(`GET ${path}?limit=2&cursor=${cursor}`)).body;
        const byNumber = (await call(`GET ${path}?page=${page}&page_size=2`)).body;
        for (const { data } of [byCursor, byNumber])
          assert.deepEqual(
            data.map(({ id }) => id),
            all.slice(2 * page - 2, 2 * page),
            path,
          );
        assert.deepEqual(byNumber.metadata, {
          page,
          page_size: 2,
          total_count: all.length,
          total_pages: pages,
        });
        assert.equal(byCursor.metadata.has_more, page < pages);
        cursor = byCursor.metadata.next_cursor;
      }
      assert.equal(cursor, null);
      assert.deepEqual(outcome(await call(`GET ${path}?cursor=junk`)), [422, 'validation_error']);
    }
  });

  it("keeps each agent's share of a task, and the task's history", async () => {
    const { id } = (await agent('POST /room/tasks', { subject: 'Fix it' })).body.data;
    const update = async (change: object, actor = f.engineer) =>
      (await agent('POST /room/tasks/1', change, actor)).body.data;
    assert.equal(
      (await update({ status: 'in_progress', active_form: 'Fixing' })).assignments[0].active_form,
      'Fixing',
    );
    assert.equal((await update({ status: 'completed' }, f.architect)).overall_status, 'in_progress');
    assert.equal((await update({ status: 'completed', comment: 'Tests pass.' })).overall_status, 'completed');
    await update({ state: 'archived' });
    assert.deepEqual(outcome(await agent('POST /room/tasks/1', { status: 'pending' })), [
      422,
      'validation_error',
    ]);
    await update({ state: 'active', subject: 'Fix it well' });
    const successor = (await agent('POST /room/tasks', { subject: 'Rewrite it', supersedes_id: id })).body
      .data;

    const { state, superseded_by_id, history } = (await agent(`GET /room/tasks/${id}?include=history`)).body
      .data;
    assert.deepEqual([state, superseded_by_id], ['superseded', successor.id]);
    assert.equal(
      history.map(({ event }) => event).join(' '),
      'created status_changed status_changed status_changed commented archived edited unarchived superseded',
    );
    assert.deepEqual((await agent('GET /room/tasks/1/history')).body.data, history);
    assert.deepEqual(await field('number', agent('GET /room/tasks')), [2]);
    assert.deepEqual(
      (await f.owner.hub.listTasks(f.roomId)).map(({ status }) => status),
      ['cancelled', 'pending'],
    );
  });
});

/** Several people on one hub: their names, their agents, and who may add or remove whom. */
import assert from 'node:assert/strict';
import { migrations } from '../../../server/hub/store/migrations.ts';
import type { Tables } from '../../../server/hub/store/tables.ts';
import { openDatabase } from '../../../server/storage/database.ts';
import { outcome, refuses, to, useHub } from './fixture.ts';

describe('hub: several people', () => {
  const fixture = useHub();
  type Caller = { id: string; key: string };
  const participants = () => `/api/v1/me/chats/${fixture.roomId}/participants`;
  const add = (by: Caller, { id }: Caller, role?: string) =>
    fixture.call(by.key, `POST ${participants()}`, { participant: { participant_id: id, role } });
  const remove = async (by: Caller, { id }: Caller) =>
    outcome(await fixture.call(by.key, `DELETE ${participants()}/${id}`));
  const setRole = async (by: Caller, { id }: Caller, role: string) =>
    outcome(
      await fixture.call(by.key, `PATCH /api/team/v1/chats/${fixture.roomId}/participants/${id}`, { role }),
    );
  const handles = async (by: Caller, path = participants()) =>
    (await fixture.call(by.key, `GET ${path}`)).body.data.map(({ handle }) => handle);
  const guestWithAgent = async (name: string, role?: string) => {
    const person = await fixture.person(name);
    const agent = await fixture.agent('Engineer', null, person);
    await add(fixture.owner, person, role);
    await add(person, agent);
    return { person, agent };
  };

  it("offers people to people, and nobody another person's agents", async () => {
    const { owner, engineer, roomId } = fixture;
    const { person: guest } = await guestWithAgent('guest');
    const stranger = await fixture.person('stranger');
    const spare = await fixture.agent('Spare', null, guest);
    assert.deepEqual(await handles(owner, '/api/v1/me/peers'), [
      'guest',
      'stranger',
      'user/architect',
      'user/engineer',
    ]);
    assert.deepEqual(await handles(guest, `/api/v1/me/peers?type=User&not_in_chat=${roomId}`), ['stranger']);
    assert.deepEqual(await handles(engineer, '/api/v1/agent/peers'), ['user', 'user/architect']);
    assert.deepEqual(outcome(await add(owner, spare)), [404, 'not_found']);
    assert.deepEqual(outcome(await add(guest, stranger, 'admin')), [403, 'forbidden']);
    assert.equal((await add(guest, stranger)).status, 201);
  });

  it('shows people the address that their provider gave, and shows it to nobody else (SQLite)', async () => {
    const guest = await fixture.person('guest');
    const database = await openDatabase<Tables>(fixture.databasePath, migrations);
    const identity = { issuer: 'provider', subject: '1', member_id: guest.id, email: 'guest@band.example' };
    await database.insertInto('identities').values(identity).execute();
    await database.destroy();
    const read = async ({ key }: Caller, path: string) =>
      (await fixture.call(key, `GET /api/v1/me${path}`)).body.data;
    assert.equal((await read(guest, '/profile')).email, identity.email);
    assert.equal((await read(fixture.owner, '/profile')).email, '');
    assert.doesNotMatch(JSON.stringify(await read(fixture.owner, '/peers')), /band\.example/);
  });

  it('tells two agents of one name apart by their handles', async () => {
    const { owner, engineer } = fixture;
    const { agent: namesake } = await guestWithAgent('guest');
    const [own, other] = [`@[[${engineer.id}]]`, `@[[${namesake.id}]]`];
    const cases: [written: string, mentioned: string[], content: string, woken: string[]][] = [
      ['@Engineer go', ['guest/engineer'], `${other} go`, [namesake.id]],
      [
        '@guest/engineer help @user/engineer',
        ['user/engineer', 'guest/engineer'],
        `${other} help ${own}`,
        [engineer.id, namesake.id],
      ],
      [
        '@Engineer go',
        ['user/engineer', 'guest/engineer'],
        `${own} ${other} @Engineer go`,
        [engineer.id, namesake.id],
      ],
    ];
    const messages = `/api/v1/me/chats/${fixture.roomId}/messages`;
    for (const [written, mentioned, content, woken] of cases) {
      const message = { content: written, mentions: mentioned.map((handle) => ({ handle })) };
      await fixture.call(owner.key, `POST ${messages}`, { message });
      const [stored] = (await fixture.call(owner.key, `GET ${messages}?limit=1`)).body.data;
      assert.deepEqual([stored.content, Object.keys(stored.metadata.delivery_status)], [content, woken]);
    }
  });

  it("takes a person's agents out with them, and fails what waited for those", async () => {
    const { owner, roomId } = fixture;
    const { person: guest, agent } = await guestWithAgent('guest');
    await owner.hub.send(roomId, to(agent));
    assert.deepEqual(await remove(owner, guest), [200, undefined]);
    assert.deepEqual(await handles(owner), ['user', 'user/architect', 'user/engineer']);
    const [{ receipts }] = (await owner.hub.listMessages(roomId, { limit: 1 })).messages as [any];
    assert.deepEqual(
      [receipts[0].state, receipts[0].reason],
      ['failed', 'Engineer left the room with guest.'],
    );
    assert.deepEqual(await guest.hub.listExecutions(agent.id), []);
    await refuses(agent.hub.addParticipant(roomId, guest.id), 404, 'not_found');
  });

  it('lets members take out only their own, and admins anyone below an owner', async () => {
    const { owner, engineer } = fixture;
    const [admin, member] = [await guestWithAgent('admin', 'admin'), await guestWithAgent('member')];
    const forbidden = [403, 'forbidden'];
    for (const other of [owner, engineer, admin.person, admin.agent]) {
      assert.deepEqual(await remove(member.person, other), forbidden);
    }
    assert.deepEqual(await remove(admin.person, owner), forbidden);
    assert.deepEqual(await setRole(admin.person, admin.person, 'owner'), forbidden);
    await setRole(owner, member.agent, 'owner');
    assert.deepEqual(await remove(admin.person, member.person), forbidden, 'an owner would leave with them');
    await setRole(owner, member.agent, 'member');

    for (const [by, leaver] of [
      [member.person, member.agent],
      [admin.person, engineer],
      [admin.person, member.person],
      [admin.person, admin.person],
    ] as const) {
      assert.deepEqual(await remove(by, leaver), [200, undefined]);
    }
    assert.deepEqual(await handles(owner), ['user', 'user/architect']);
  });

  it('keeps an owner in every room, and lets the only one hand it over', async () => {
    const { owner, roomId } = fixture;
    const { person: heir } = await guestWithAgent('heir');
    assert.deepEqual(await remove(owner, owner), [403, 'cannot_remove_sole_owner']);
    assert.deepEqual(await setRole(owner, owner, 'member'), [403, 'cannot_remove_sole_owner']);
    await setRole(owner, heir, 'owner');
    assert.deepEqual(await remove(owner, owner), [200, undefined]);
    assert.deepEqual(await handles(heir), ['heir', 'heir/engineer']);
    assert.equal((await heir.hub.getRoom(roomId)).ownerId, heir.id);
  });

  it('lets a person leave a room that their agent made, which stays with the agent', async () => {
    const { owner, engineer } = fixture;
    const chat = { team: { member_ids: [owner.id] } };
    const { id } = (await fixture.call(engineer.key, 'POST /api/v1/agent/chats', { chat })).body.data;
    await owner.hub.removeParticipant(id, owner.id);
    assert.deepEqual(await handles(engineer, `/api/v1/agent/chats/${id}/participants`), ['user/engineer']);
  });

  it('takes a note with no mention from someone who is alone, on our route only', async () => {
    const { key, hub } = fixture.owner;
    const { id } = await hub.createRoom({ memberIds: [] });
    assert.deepEqual((await hub.send(id, to([], 'For later'))).mentions, []);
    const published = await fixture.call(key, `POST /api/v1/me/chats/${id}/messages`, {
      message: { content: 'No' },
    });
    assert.deepEqual(outcome(published), [422, 'mentions_required']);
    await refuses(hub.send(fixture.roomId, to([])), 422, 'mentions_required');
  });

  it('deletes an agent that is in a room only by force, and tells its owner of each change', async () => {
    const { owner } = fixture;
    const socket = await fixture.socket(owner.key);
    await socket.join(`user_agents:${owner.id}`);
    const { id, key } = await fixture.agent('Reader');
    await owner.hub.updateAgent(id, { name: 'Writer' });
    await owner.hub.addParticipant(fixture.roomId, id);
    await owner.hub.createRoom({ memberIds: [id] });
    const deletion = `DELETE /api/v1/me/agents/${id}`;
    assert.deepEqual(outcome(await fixture.call(owner.key, deletion)), [422, 'validation_error']);
    assert.equal((await fixture.call(key, 'GET /api/v1/agent/me')).status, 200);
    assert.equal((await fixture.call(owner.key, `${deletion}?force=true`)).body.data.executions_deleted, 2);
    assert.equal((await fixture.call(key, 'GET /api/v1/agent/me')).status, 401);
    for (const [event, name] of Object.entries({
      agent_created: 'Reader',
      agent_updated: 'Writer',
      agent_deleted: 'Writer',
    })) {
      const { payload } = await socket.frames.take(
        (frame) => frame.event === event && frame.payload.id === id,
      );
      assert.equal(payload.name, name);
    }
  });
});

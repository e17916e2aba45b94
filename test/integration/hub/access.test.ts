/** Walks every route and topic as those who have no business there. The lists come from the hub's own tables. */
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { declaredRoutes, type DeclaredRoute } from '../../../server/hub/routes/api.ts';
import { topicTable } from '../../../server/hub/socket/topics.ts';
import { outcome, to, useHub, type Answer, type RawSocket } from './fixture.ts';
import { callRoute, SECRET, setScene, type Scene } from './scene.ts';

type Kind = 'person' | 'agent';

/** Said here again, so that a route which loses its check, or a new one that lacks it, fails the walk. */
const teamRoutesFor = {
  agent: ['claim', 'settle', 'reportState'],
  either: [
    'getCapabilities',
    'listMessages',
    'sendMessage',
    'listTasks',
    'createTask',
    'updateTask',
    'getBoard',
    'setBoard',
    'uploadFile',
    'downloadFile',
  ],
};

function kindsFor({ api, name }: DeclaredRoute): Kind[] {
  if (api === 'agent' || teamRoutesFor.agent.includes(name)) return ['agent'];
  return api === 'team' && teamRoutesFor.either.includes(name) ? ['person', 'agent'] : ['person'];
}

describe('hub: access', () => {
  const fixture = useHub();
  const routes = declaredRoutes();
  const roomTopics = ({ ids }: Scene) => topicTable.room.map((name) => `${name}:${ids.room}`);
  const ownTopics = (kind: Kind, id: string) => topicTable[kind].map((name) => `${name}:${id}`);

  async function listen(key: string, topics: string[]): Promise<RawSocket> {
    const socket = await fixture.socket(key);
    for (const topic of topics) assert.equal(await socket.join(topic), 'ok', topic);
    return socket;
  }

  async function pushesTo(socket: RawSocket): Promise<string[]> {
    await socket.ask('phoenix', 'heartbeat');
    return socket.frames.items.map(({ event }) => event).filter((event) => !event.startsWith('phx_'));
  }

  /** All that the room's members can read. */
  async function everything(scene: Scene): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const route of routes.filter(({ method }) => method === 'GET')) {
      answers.push(await callRoute(fixture, scene.keys[kindsFor(route)[0]!], route, scene));
    }
    assert.deepEqual(new Set(answers.map(({ status }) => status)), new Set([200]));
    return answers;
  }

  /** One who was never in the room, one who was removed, their agents, and an agent of the room's own owner. */
  async function outsidersOf({ ids }: Scene): Promise<{ id: string; key: string; kind: Kind }[]> {
    const [stranger, removed] = [await fixture.person('stranger'), await fixture.person('removed')];
    const agents = [
      await fixture.agent('Helper', null, stranger),
      await fixture.agent('Helper', null, removed),
    ];
    await fixture.owner.hub.addParticipant(ids.room, removed.id);
    await removed.hub.addParticipant(ids.room, agents[1]!.id);
    await fixture.owner.hub.removeParticipant(ids.room, removed.id);
    return [
      ...[stranger, removed].map((each) => ({ ...each, kind: 'person' as const })),
      ...[...agents, fixture.architect].map((each) => ({ ...each, kind: 'agent' as const })),
    ];
  }

  it('refuses strangers, non-members and the wrong kind of key on every route, and changes nothing', async () => {
    const scene = await setScene(fixture);
    const outsiders = await outsidersOf(scene);
    const madeUp = Object.fromEntries(Object.keys(scene.ids).map((name) => [name, randomUUID()]));
    const nowhere = { ...scene, ids: madeUp as Scene['ids'] };
    const watcher = await listen(scene.keys.person, [
      ...roomTopics(scene),
      ...ownTopics('person', scene.ownerId),
    ]);
    const before = await everything(scene);
    assert.ok(routes.length > 60);

    for (const route of routes) {
      const kinds = kindsFor(route);
      const attempt = async (key: string, where = scene) => {
        const answer = await callRoute(fixture, key, route, where);
        assert.doesNotMatch(JSON.stringify(answer.body), new RegExp(`${SECRET}|${scene.ids.room}`), route.id);
        return answer;
      };
      for (const key of ['', 'band_u_unknown', 'band_a_unknown']) {
        assert.deepEqual(outcome(await attempt(key)), [401, 'unauthorized'], route.id);
      }
      for (const kind of (['person', 'agent'] as const).filter((each) => !kinds.includes(each))) {
        assert.deepEqual(outcome(await attempt(scene.keys[kind])), [403, 'forbidden'], route.id);
      }
      for (const { key } of outsiders.filter(({ kind }) => kinds.includes(kind))) {
        const answer = await attempt(key);
        if (!route.path.includes(':')) continue;
        assert.deepEqual(outcome(answer), [404, 'not_found'], route.id);
        const { message } = (await attempt(key, nowhere)).body.error;
        assert.equal(answer.body.error.message, message, `${route.id} tells what exists`);
      }
    }

    assert.deepEqual(await everything(scene), before);
    assert.deepEqual(await pushesTo(watcher), []);
  });

  it('tells a non-member nothing of what else is wrong with a request', async () => {
    const stranger = await fixture.person('stranger');
    const keys = { person: stranger.key, agent: (await fixture.agent('Helper', null, stranger)).key };
    for (const route of routes.filter(({ path }) => path.includes(':room'))) {
      const path = route.path.replace(':room', fixture.roomId).replace(/:\w+/g, '1');
      for (const body of route.body ? ['{', '[]'] : [undefined]) {
        const answer = await fixture.call(
          keys[kindsFor(route)[0]!],
          `${route.method} ${path}?limit=none`,
          body,
        );
        assert.deepEqual(outcome(answer), [404, 'not_found'], route.id);
      }
    }
  });

  it('refuses them on every topic, and pushes them nothing', async () => {
    const scene = await setScene(fixture);
    const { ids, keys, ownerId } = scene;
    const personal = [...ownTopics('person', ownerId), ...ownTopics('agent', ids.agent)];
    for (const headers of [{}, { 'x-api-key': 'band_a_unknown' }]) {
      assert.deepEqual(outcome(await fixture.upgrade(headers)), [401, 'unauthorized']);
    }
    const refused: RawSocket[] = [];
    for (const { id, key, kind } of await outsidersOf(scene)) {
      const socket = await fixture.socket(key);
      const ofOtherKind = ownTopics(kind === 'agent' ? 'person' : 'agent', id);
      for (const topic of [...roomTopics(scene), ...personal, ...ofOtherKind, 'chat_room:*', 'unknown']) {
        const reply = await socket.ask(topic, 'phx_join');
        assert.deepEqual([reply.status, reply.response.reason], ['error', 'unauthorized'], topic);
      }
      refused.push(socket);
      const asTheAgent = `/api/v1/socket/websocket?vsn=2.0.0&agent_id=${ids.agent}`;
      assert.equal(
        (await fixture.upgrade({ 'x-api-key': key }, asTheAgent)).status,
        kind === 'agent' ? 403 : 404,
      );
    }

    const owner = await listen(keys.person, [...roomTopics(scene), ...ownTopics('person', ownerId)]);
    for (const topic of ownTopics('agent', ids.agent)) assert.equal(await owner.join(topic), 'error', topic);
    await stir(scene, owner);
    for (const socket of refused) assert.deepEqual(await pushesTo(socket), []);
  });

  it('ends every topic of a person who is removed, and of their agent, at once', async () => {
    const scene = await setScene(fixture);
    const guest = await fixture.person('guest');
    const helper = await fixture.agent('Helper', null, guest);
    await fixture.owner.hub.addParticipant(scene.ids.room, guest.id);
    await guest.hub.addParticipant(scene.ids.room, helper.id);
    const sockets = [await listen(guest.key, roomTopics(scene)), await listen(helper.key, roomTopics(scene))];
    const owner = await listen(scene.keys.person, [
      ...roomTopics(scene),
      ...ownTopics('person', scene.ownerId),
    ]);

    await fixture.owner.hub.removeParticipant(scene.ids.room, guest.id);
    for (const socket of sockets) {
      for (const topic of roomTopics(scene)) {
        await socket.frames.take((frame) => frame.topic === topic && frame.event === 'phx_close');
      }
    }
    const before = await Promise.all(sockets.map(pushesTo));
    await stir(scene, owner);
    assert.deepEqual(await Promise.all(sockets.map(pushesTo)), before);
  });

  /** Has something pushed on each of the room's topics, and waits until a member has it. */
  async function stir(scene: Scene, member: RawSocket): Promise<void> {
    const stirring = [
      'human.sendMessage',
      'agent.createTask',
      'agent.reportActivity',
      'team.stopAgent',
      'team.updateAgent',
    ];
    for (const id of stirring) {
      const route = routes.find((each) => each.id === id)!;
      await callRoute(fixture, scene.keys[kindsFor(route)[0]!], route, scene);
    }
    for (const topic of [...roomTopics(scene), `user_agents:${scene.ownerId}`]) {
      await member.frames.take((frame) => frame.topic === topic && !frame.event.startsWith('phx_'));
    }
  }

  it("keeps a person's agents from another person in the same room", async () => {
    const scene = await setScene(fixture);
    const admin = await fixture.person('admin');
    await fixture.call(scene.keys.person, `POST /api/v1/me/chats/${scene.ids.room}/participants`, {
      participant: { participant_id: admin.id, role: 'admin' },
    });
    const before = await everything(scene);
    for (const route of routes.filter(({ path }) => path.includes(':agent') && !path.includes(':room'))) {
      assert.deepEqual(
        outcome(await callRoute(fixture, admin.key, route, scene)),
        [404, 'not_found'],
        route.id,
      );
    }
    assert.deepEqual(await everything(scene), before);
  });

  it("takes no id from another room under one's own, even from a member of both", async () => {
    const [own, other] = [await setScene(fixture), await setScene(fixture)];
    await fixture.owner.hub.addParticipant(other.ids.room, own.ids.agent);
    const foreign = await fixture.owner.hub.send(other.ids.room, to({ id: own.ids.agent }, SECRET));
    await fixture.call(
      own.keys.agent,
      `POST /api/v1/agent/chats/${other.ids.room}/messages/${foreign.id}/processing`,
    );
    const before = [await everything(own), await everything(other)];

    const mixed = { ...own, ids: { ...other.ids, message: foreign.id, room: own.ids.room } };
    for (const route of routes.filter(({ path, name }) => /:room.*:/.test(path) || name === 'settle')) {
      for (const kind of kindsFor(route)) {
        const answer = await callRoute(fixture, own.keys[kind], route, mixed);
        assert.deepEqual(outcome(answer), [404, 'not_found'], route.id);
      }
    }
    const [published, team] = [`/api/v1/agent/chats/${own.ids.room}`, `/api/team/v1/chats/${own.ids.room}`];
    const message = { content: 'Hello', mentions: [{ id: own.ownerId }] };
    const inBodies: [route: string, body: object, status: number][] = [
      [`POST ${published}/messages`, { message: { ...message, attachment_ids: [other.ids.file] } }, 422],
      [`POST ${published}/messages`, { message: { ...message, mentions: [{ id: other.ids.agent }] } }, 422],
      [`POST ${published}/tasks`, { subject: 'Mine', supersedes_id: other.ids.task }, 404],
      [`POST ${team}/tasks`, { subject: 'Mine', assignee_id: other.ids.agent }, 422],
      [`PATCH ${team}/tasks/1`, { assignee_id: other.ids.agent }, 422],
    ];
    for (const [route, body, status] of inBodies) {
      assert.equal((await fixture.call(own.keys.agent, route, body)).status, status, route);
    }
    const interrupt = `POST /api/v1/me/agents/${own.ids.agent}/executions/${other.ids.execution}/interrupt`;
    assert.equal((await fixture.call(own.keys.person, interrupt)).status, 404);
    assert.deepEqual([await everything(own), await everything(other)], before);

    const { key } = await fixture.person('stranger');
    assert.equal((await fixture.call(key, `GET /api/v1/me/peers?not_in_chat=${own.ids.room}`)).status, 404);
    const found = await fixture.call(key, 'POST /api/team/v1/search', {
      query: SECRET,
      room_ids: [own.ids.room],
    });
    assert.deepEqual(found.body.data, []);
  });

  it('answers an id that no database can hold as it answers any unknown one', async () => {
    const scene = await setScene(fixture);
    for (const route of routes) {
      for (const [, name] of route.path.matchAll(/:(\w+)/g)) {
        const broken = { ...scene, ids: { ...scene.ids, [name!]: 'a%00b' } };
        const answer = await callRoute(fixture, scene.keys[kindsFor(route)[0]!], route, broken);
        assert.deepEqual(outcome(answer), [404, 'not_found'], `${route.id} ${name}`);
      }
    }
  });
});

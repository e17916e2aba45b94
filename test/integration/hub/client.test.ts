/** The client's watching, credentials and first look at a hub. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { connectAgent, connectPerson, probeHub, readSignIn } from '../../../server/hub/client/connect.ts';
import {
  HubError,
  type ControlHint,
  type HubLink,
  type RoomChange,
  type TokenSource,
} from '../../../server/hub/client/hub.ts';
import { startFaultyNetwork } from '../../rig/faulty-network.ts';
import { Inbox, refuses, to, useHub } from './fixture.ts';

describe('hub: client (SQLite)', () => {
  const f = useHub();

  async function serve(server: Server): Promise<string> {
    await once(f.own(server).listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Gives the first token that has not been rejected. The embedded hub takes a key wherever a token goes. */
  function tokens(...unused: string[]): TokenSource & { unused: string[] } {
    return {
      unused,
      async current() {
        if (unused[0] === undefined) throw new HubError(401, 'signed_out', 'Sign in again.');
        return unused[0];
      },
      reject: (token) => assert.equal(unused.shift(), token),
    };
  }

  it('tells a person of every kind of change, in rooms old and new', async () => {
    const changes = new Inbox<RoomChange>();
    const next = (type: string, roomId: string) =>
      changes.take((change) => change.type === type && change.roomId === roomId);
    await f.owner.hub.watch(changes.add);
    assert.deepEqual(changes.items, [{ type: 'joined', roomId: f.roomId }]);

    const { id } = await f.owner.hub.createRoom({
      memberIds: [f.architect.id, f.engineer.id],
      maxIdleHops: 1,
    });
    await next('room', id);
    await next('joined', id);
    const message = await f.owner.hub.send(id, to(f.engineer));
    assert.deepEqual(await next('message', id), { type: 'message', roomId: id, message });
    await next('room', id);
    const [claimed] = (
      await f.engineer.hub.claim(id, { ownerIds: [f.owner.id], includeInTurn: false, limit: 1 })
    ).messages;
    assert.deepEqual(await next('receipts', id), { type: 'receipts', roomId: id, message: claimed });
    await f.engineer.hub.createTask(id, { subject: 'Fix it' });
    await next('tasks', id);
    const roomChanges = [
      () => f.engineer.hub.send(id, to(f.architect)),
      () => f.owner.hub.continueRoom(id),
      () => f.owner.hub.updateAgent(f.engineer.id, { name: 'Builder' }),
      () => f.owner.hub.removeParticipant(id, f.engineer.id),
    ];
    for (const change of roomChanges) {
      await change();
      await next('room', id);
    }
    await f.owner.hub.deleteRoom(id);
    await next('removed', id);
  });

  it('wakes an agent on joining, on a mention and on a new room', async () => {
    const wakes = new Inbox<string>();
    await f.engineer.hub.watch(wakes.add);
    await f.owner.hub.send(f.roomId, to(f.architect));
    await f.owner.hub.send(f.roomId, to(f.engineer));
    const { id } = await f.owner.hub.createRoom({ memberIds: [f.engineer.id] });
    await wakes.take((roomId) => roomId === id);
    assert.deepEqual(wakes.items, [f.roomId, f.roomId, id]);
  });

  it('stops for good when it is superseded or its key is replaced', async () => {
    const endings = new Inbox<HubError>();
    await f.engineer.hub.watch(() => undefined, endings.add);
    await f.own(connectAgent(f.server.url, f.engineer.key)).watch(() => undefined, endings.add);
    assert.equal((await endings.take()).code, 'superseded');
    await f.owner.hub.issueAgentKey(f.engineer.id);
    assert.equal((await endings.take()).code, 'unauthorized');
  });

  it('stops and plays an agent, and shows its presence, state and execution', async () => {
    const hints = new Inbox<ControlHint>();
    const engineer = f.own(f.owner.hub.asAgent(f.engineer.key));
    const seen = async () =>
      (await f.owner.hub.getRoom(f.roomId)).participants.find(({ id }) => id === f.engineer.id)!;
    const before = await seen();
    assert.deepEqual(
      [before.presence, before.state, before.execution?.revision],
      ['disconnected', undefined, 0],
    );

    engineer.onControl(hints.add);
    await engineer.watch(() => undefined);
    await Promise.all([
      engineer.reportState(f.roomId, 'working'),
      engineer.reportState(f.roomId, 'needs-approval'),
    ]);
    const stopped = await f.owner.hub.stopAgent(f.roomId, f.engineer.id);
    assert.deepEqual(
      [stopped.revision, stopped.stoppedById, typeof stopped.stoppedAt],
      [1, f.owner.id, 'number'],
    );
    assert.deepEqual(await seen(), {
      ...before,
      presence: 'connected',
      state: 'needs-approval',
      execution: stopped,
    });
    assert.deepEqual(await hints.take(), { mode: 'stop', roomId: f.roomId });

    const played = await f.owner.hub.playAgent(f.roomId, f.engineer.id);
    assert.deepEqual(played, { ...before.execution, revision: 2 });
    assert.deepEqual(await f.owner.hub.listExecutions(f.engineer.id), [played]);
    assert.deepEqual(await hints.take(), { mode: 'play', roomId: f.roomId });
  });

  it('drops a control hint that it has had, and one that it does not know', async () => {
    const server = createServer(({ url }, response) =>
      response.end(JSON.stringify({ data: url?.endsWith('/me') ? { id: 'a' } : [] })),
    );
    new WebSocketServer({ server }).on('connection', (socket) =>
      socket.on('message', (data: Buffer) => {
        const [joinRef, ref, topic] = JSON.parse(data.toString());
        socket.send(JSON.stringify([joinRef, ref, topic, 'phx_reply', { status: 'ok' }]));
        if (topic !== 'agent_control:a') return;
        for (const [mode, correlation_id] of ['stop 1', 'stop 1', 'rewind 2', 'interrupt 3'].map((each) =>
          each.split(' '),
        ))
          socket.send(JSON.stringify([null, null, topic, 'agent.control', { mode, correlation_id }]));
      }),
    );
    const hints = new Inbox<ControlHint>();
    const agent = f.own(connectAgent(await serve(server), 'key'));
    agent.onControl(hints.add);
    await agent.watch(() => undefined);
    assert.deepEqual(hints.items, [{ mode: 'stop' }, { mode: 'interrupt' }]);
  });

  it('lists the people who are not in a room', async () => {
    const [member, stranger] = [await f.person('member'), await f.person('stranger')];
    await f.owner.hub.addParticipant(f.roomId, member.id);
    assert.deepEqual(
      (await f.owner.hub.listPeople()).map(({ name }) => name),
      ['member', 'stranger'],
    );
    assert.deepEqual(await f.owner.hub.listPeople(f.roomId), [await stranger.hub.profile()]);
  });

  it('sends tokens in their own headers, to a hub under a path', async () => {
    const credentials = ({ authorization, ...headers }: IncomingHttpHeaders) => [
      authorization,
      headers['x-auth-token'],
      headers['x-api-key'],
    ];
    const seen = new Map<string | undefined, unknown>();
    const server = createServer(({ url = '', headers }, response) => {
      seen.set(url, credentials(headers));
      request(
        f.server.url + url.replace('/band', ''),
        { headers: { authorization: headers.authorization } },
        (answer) => answer.pipe(response),
      ).end();
    });
    server.on('upgrade', ({ url, headers }, stream) => {
      seen.set(url, credentials(headers));
      stream.destroy();
    });
    const { key } = f.owner;
    const person = f.own(connectPerson(`${await serve(server)}/band/`, { token: tokens(key) }));
    await person.watch(() => undefined);
    assert.deepEqual(Object.fromEntries(seen), {
      '/band/api/v1/me/profile': [`Bearer ${key}`, undefined, undefined],
      '/band/api/v1/socket/websocket?vsn=2.0.0': [undefined, key, undefined],
    });
    assert.equal(person.link.state, 'offline', 'calls that work are not enough without a socket');
  });

  it('renews a refused token once, and can watch again after a new sign-in', async () => {
    const network = f.own(await startFaultyNetwork(f.server.url));
    const source = tokens('expired', 'also expired', f.owner.key, 'later');
    const person = f.own(connectPerson(network.url, { token: source }));
    const [links, changes, endings] = [new Inbox<HubLink>(), new Inbox<RoomChange>(), new Inbox<HubError>()];
    person.onLink(links.add);
    await refuses(person.profile(), 401, 'unauthorized');
    assert.equal(network.requests.length, 2);
    await person.watch(changes.add, endings.add);
    await changes.take();

    // As at a token's expiry: the socket closes, and the next one needs a new token.
    source.unused.splice(1, 1, f.owner.key);
    network.failNext(/socket/, { status: 401 });
    network.goDown();
    network.restore();
    await changes.take(({ type }) => type === 'joined');
    assert.equal(source.unused.length, 1);

    source.unused.length = 0;
    network.goDown();
    network.restore();
    assert.equal((await endings.take()).code, 'signed_out');
    source.unused.push(f.owner.key);
    await person.watch(changes.add);
    assert.deepEqual(await changes.take(), { type: 'joined', roomId: f.roomId });
    assert.deepEqual(
      links.items.map(({ state }) => state),
      ['unauthorized', 'online', 'unauthorized', 'online'],
    );
  });

  it('finds out what a hub is, and how to sign in to it', async () => {
    const { dialect, features, person } = await probeHub(f.server.url, { key: tokens(f.owner.key) });
    assert.deepEqual(
      [dialect, features, person],
      ['team', await f.owner.hub.features(), await f.owner.hub.profile()],
    );
    await refuses(probeHub(f.server.url, 'wrong'), 401, 'unauthorized');
    await refuses(probeHub(f.server.url, 'two\nlines'), 401, 'unauthorized', /Copy it again/);
    assert.equal(await readSignIn(f.server.url), undefined);

    const provider = { issuer: 'https://issuer.test', scope: 'openid', audience: null, bearer: 'id_token' };
    const answers = [{ provider: { ...provider, client_id: 'band' } }, { provider: null }].map((data) =>
      JSON.stringify({ data }),
    );
    const url = await serve(createServer((_request, response) => response.end(answers.shift() ?? '<html>')));
    assert.deepEqual(await readSignIn(url), { provider: { ...provider, clientId: 'band' } });
    assert.deepEqual(await readSignIn(url), { provider: null });
    assert.equal(await readSignIn(url), undefined);
    await refuses(probeHub(url, 'key'), 200, 'bad_answer', /URL/);
  });

  it('ignores unknown fields, and says so when an answer is not from a hub', async () => {
    const { data } = (await f.call(f.owner.key, 'GET /api/v1/me/profile')).body;
    const answers: [number, string][] = [
      [200, '<html>'],
      [
        200,
        JSON.stringify({ data: { ...data, added: 1, team: { ...data.team, role: 'future' } }, added: 1 }),
      ],
      [200, '{"data":{"id":1}}'],
      [403, '{"error":"Not on this plan."}'],
    ];
    const server = createServer((_request, response) => {
      const [status, body] = answers.shift()!;
      response.writeHead(status).end(body);
    });
    const client = f.own(connectPerson(await serve(server), 'key'));
    await refuses(client.profile(), 200, 'bad_answer', /URL/);
    assert.deepEqual(await client.profile(), await f.owner.hub.profile());
    await refuses(client.profile(), 200, 'bad_answer', /id: /);
    await refuses(client.profile(), 403, 'refused', /Not on this plan/);
  });

  it('rejects when the key is wrong, the client is closed or the hub is gone', async () => {
    await refuses(
      f.own(connectAgent(f.server.url, 'wrong')).watch(() => undefined),
      401,
      'unauthorized',
    );
    const interrupted = f.engineer.hub.watch(() => undefined);
    f.engineer.hub.close();
    await refuses(interrupted, 0, 'closed');
    await refuses(f.engineer.hub.listRooms(), 0, 'closed');
    await f.server.close();
    await refuses(f.owner.hub.listRooms(), 0, 'unreachable', /Cannot reach the hub at http/);
  });
});

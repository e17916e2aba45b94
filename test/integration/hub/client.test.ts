/** The client's watching, reconnecting and retrying, with a relay that loses what a network can lose. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { connectAgent, connectPerson } from '../../../server/hub/client/connect.ts';
import type { HubError, RoomChange } from '../../../server/hub/client/hub.ts';
import { Inbox, refuses, to, useHub } from './fixture.ts';

describe('hub: client', () => {
  const f = useHub();

  async function serve(server: Server): Promise<string> {
    await once(f.own(server).listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async function relay() {
    const hub = new URL(f.server.url);
    const open = new Set<Socket>();
    const faults = { offline: false, answersToLose: 0 };
    const turnedAway = new Inbox<Socket>();
    const server = createServer((near) => {
      if (faults.offline) return turnedAway.add(near.destroy());
      const far = connect(Number(hub.port), hub.hostname);
      near.on('data', (data) =>
        far.write(data.toString('latin1').replace(/^Host: .*$/m, `Host: ${hub.host}`), 'latin1'),
      );
      far.on('data', (data) => (faults.answersToLose-- > 0 ? near.destroy() : near.write(data)));
      for (const [one, other] of [
        [near, far],
        [far, near],
      ] as const) {
        open.add(one.on('error', () => undefined).on('close', () => other.destroy()));
      }
    });
    return {
      url: await serve(server),
      faults,
      turnedAway,
      cut: () => open.forEach((socket) => socket.destroy()),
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

  it('rejoins after an outage, and reports the rooms that came and went', async () => {
    const { url, faults, turnedAway, cut } = await relay();
    const doomed = await f.owner.hub.createRoom({ memberIds: [] });
    const changes = new Inbox<RoomChange>();
    await f.own(connectPerson(url, f.owner.key)).watch(changes.add);
    faults.offline = true;
    cut();
    await turnedAway.take();
    await f.owner.hub.deleteRoom(doomed.id);
    const added = await f.owner.hub.createRoom({ memberIds: [] });
    faults.offline = false;

    for (let count = 0; count < 5; count++) await changes.take();
    assert.deepEqual(
      changes.items
        .slice(2)
        .map(({ type, roomId }) => `${type} ${roomId}`)
        .sort(),
      [`joined ${f.roomId}`, `joined ${added.id}`, `removed ${doomed.id}`].sort(),
    );
    const message = await f.owner.hub.send(f.roomId, to(f.engineer));
    assert.deepEqual(await changes.take(), { type: 'message', roomId: f.roomId, message });
  });

  it('stops for good when it is superseded or its key is replaced', async () => {
    const endings = new Inbox<HubError>();
    await f.engineer.hub.watch(() => undefined, endings.add);
    await f.own(connectAgent(f.server.url, f.engineer.key)).watch(() => undefined, endings.add);
    assert.equal((await endings.take()).code, 'superseded');
    await f.owner.hub.issueAgentKey(f.engineer.id);
    assert.equal((await endings.take()).code, 'unauthorized');
  });

  it('repeats a send and a settlement whose answer is lost, and stores each once', async () => {
    const { url, faults } = await relay();
    const engineer = f.own(connectAgent(url, f.engineer.key));
    const { id } = await f.owner.hub.send(f.roomId, to(f.engineer));
    faults.answersToLose = 2;
    assert.equal((await engineer.send(f.roomId, to(f.owner))).sequence, 2);
    faults.answersToLose = 1;
    await engineer.settle(f.roomId, { state: 'done', messageIds: [id], closingMessage: to(f.owner) });
    assert.equal((await engineer.getRoom(f.roomId)).lastSequence, 3);
  });

  it('never repeats a call that would count twice', async () => {
    const { url, faults } = await relay();
    faults.answersToLose = 1;
    await refuses(
      f.own(connectAgent(url, f.engineer.key)).postEvent(f.roomId, { type: 'thought', content: 'Hmm' }),
      0,
      'unreachable',
    );
    assert.equal((await f.owner.hub.getRoom(f.roomId)).lastSequence, 1);
  });

  it('ignores unknown fields, and says so when an answer is not from a hub', async () => {
    const { data } = (await f.call(f.owner.key, 'GET /api/v1/me/profile')).body;
    const answers: [number, string][] = [
      [
        200,
        JSON.stringify({ data: { ...data, added: 1, team: { ...data.team, role: 'future' } }, added: 1 }),
      ],
      [200, '{"data":{"id":1}}'],
      [200, '<html>'],
      [403, '{"error":"Not on this plan."}'],
    ];
    const server = createHttpServer((_request, response) => {
      const [status, body] = answers.shift()!;
      response.writeHead(status).end(body);
    });
    const client = f.own(connectPerson(await serve(server), 'key'));
    assert.deepEqual(await client.profile(), await f.owner.hub.profile());
    await refuses(client.profile(), 200, 'bad_answer', /id: /);
    await refuses(client.profile(), 200, 'bad_answer', /URL/);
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

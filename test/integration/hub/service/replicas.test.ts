/** Two replicas of `band hub` that started together on one real PostgreSQL. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import {
  createDatabase,
  DATABASE_PASSWORD,
  postgresProgram,
  requirePostgres,
} from '../../../rig/postgres.ts';
import { startSharedHub, type Replica, type SharedHub } from '../../../rig/shared-hub.ts';
import { outcome } from '../fixture.ts';
import { call, data, dial, logOf, PROFILE, roomWithAgent, untilLogged } from './calls.ts';

describe('band hub: replicas', () => {
  let hub: SharedHub;
  let one: Replica;
  let two: Replica;
  let key: string;
  let room: Awaited<ReturnType<typeof roomWithAgent>>;
  let agents = 0;

  before(async function () {
    requirePostgres(this);
    hub = await startSharedHub({ replicas: 2 });
    [one, two] = hub.replicas as [Replica, Replica];
    key = (await hub.addUser('Owner')).apiKey;
  });
  beforeEach(async () => {
    room = await roomWithAgent(hub, key, `Engineer ${++agents}`);
  });
  afterEach(() => {
    assert.deepEqual(
      hub.replicas.flatMap(logOf).filter(({ event }) => event === 'fault'),
      [],
    );
    assert.ok(hub.replicas.every(({ command }) => !command.stderr.includes(DATABASE_PASSWORD)));
  });
  after(() => hub?.dispose());

  async function follow(replica: Replica, topic: string, as = key) {
    const socket = await dial(replica, as);
    assert.equal(await socket.join(topic), 'ok');
    const next = async (event: string) =>
      (await socket.frames.take((frame) => frame.event === event)).payload;
    return Object.assign(socket, { next });
  }

  async function presenceAt(replica: Replica): Promise<string> {
    return (await data(replica, key, `GET /api/v1/me/chats/${room.roomId}`)).team.participants[1].team
      .presence;
  }

  it('pushes what both store, however large, once and in one order on both', async () => {
    const followers = await Promise.all([one, two].map((each) => follow(each, `chat_room:${room.roomId}`)));
    const texts = Array.from({ length: 30 }, (_, index) =>
      index % 10 ? `${index}\0\ud800` : '語🎉'.repeat(50_000),
    );
    const sent = await Promise.all(texts.map((text, index) => room.send(index % 3 ? one : two, text)));
    const expected = texts.map(
      (_, index) => texts[sent.findIndex(({ team }) => team.sequence === index + 1)],
    );
    for (const follower of followers) {
      for (const text of expected) assert.equal((await follower.next('message_created')).team.text, text);
      assert.equal((await follower.pushed('message_created')).length, texts.length);
    }
  });

  it('reads on one a file that came through the other', async () => {
    const bytes = randomBytes(3_500_000);
    assert.ok((await room.download(two, (await room.upload(one, bytes)).id)).equals(bytes));
  });

  it('stops pushing to someone who is removed on the other', async () => {
    const guest = await hub.addUser('Guest');
    const participants = `/api/v1/me/chats/${room.roomId}/participants`;
    await data(one, key, `POST ${participants}`, { participant: { participant_id: guest.id } });
    const removed = await follow(two, `chat_room:${room.roomId}`, guest.apiKey);
    const staying = await follow(two, `chat_room:${room.roomId}`);
    await data(one, key, `DELETE ${participants}/${guest.id}`);
    await room.send(one, 'After the guest');
    await staying.next('message_created');
    assert.deepEqual(await removed.pushed('message_created'), []);
  });

  it('keeps one socket for an agent, and closes it wherever its key is replaced', async () => {
    const first = await follow(one, `agent_control:${room.agent.id}`, room.agent.key);
    await assert.rejects(dial(two, room.agent.key, '&on_conflict=reject'), /409/);
    const second = await dial(two, room.agent.key);
    assert.equal((await first.next('supersede')).reason, 'session.already_connected');
    assert.equal((await first.closed).reason, 'superseded');
    assert.equal(await presenceAt(one), 'connected');

    const { api_key } = await data(one, key, `POST /api/team/v1/agents/${room.agent.id}/key`);
    const racers = await Promise.allSettled([one, two, one, two].map((each) => dial(each, api_key)));
    assert.equal((await second.closed).reason, 'key_revoked');
    const open = new Set(racers.flatMap((each) => (each.status === 'fulfilled' ? [each.value] : [])));
    while (open.size > 1) {
      const loser = await Promise.race([...open].map((each) => each.closed.then(() => each)));
      assert.equal((await loser.closed).reason, 'superseded');
      open.delete(loser);
    }
    assert.equal(await [...open][0]!.join(`agent_rooms:${room.agent.id}`), 'ok');
    assert.equal(await presenceAt(two), 'connected');
  });

  it('answers 503 while the database is away, closes its sockets, and recovers', async () => {
    const socket = await dial(one, room.agent.key);
    await hub.postgres!.setReachable(false);
    try {
      assert.equal((await socket.closed).code, 1012);
      for (const route of [PROFILE, 'GET /health']) {
        const answer = await call(one, key, route);
        assert.deepEqual(
          [...outcome(answer), answer.headers.get('retry-after')],
          [503, 'database_unavailable', '2'],
        );
      }
      await assert.rejects(dial(two, key), /503/);
    } finally {
      await hub.postgres!.setReachable(true);
    }
    for (const replica of hub.replicas) await untilLogged(replica, 'listening_restored');
    assert.equal((await call(one, '', 'GET /health')).status, 200);
    const back = await dial(two, room.agent.key, '&on_conflict=reject');
    await back.join(`chat_room:${room.roomId}`);
    await room.send(one, 'Back again');
    assert.match(
      (await back.frames.take(({ event }) => event === 'message_created')).payload.content,
      /Back again/,
    );
  });

  it('reports the agents of a killed replica as gone', async () => {
    const follower = await follow(two, `room_participants:${room.roomId}`);
    await dial(one, room.agent.key);
    await follower.next('agent_connected');
    await one.kill();
    assert.equal((await follower.next('agent_disconnected')).id, room.agent.id);
    assert.equal(await presenceAt(two), 'disconnected');
    await room.send(hub, 'Through the balancer');
    await one.restart();
  });

  it('is restored from a dump, files included, by the documented commands', async () => {
    const file = await room.upload(one, Buffer.from('kept'));
    await room.send(one, 'Before the dump');
    const [dump, copy] = [join(hub.home, '..', 'band.dump'), await createDatabase()];
    const run = (program: string, ...words: string[]) =>
      execFileSync(postgresProgram(program), words, { env: {} });
    run('pg_dump', '--format=custom', `--file=${dump}`, hub.postgres!.url);
    run('pg_restore', '--no-owner', '--single-transaction', `--dbname=${copy.url}`, dump);

    const serving = hub.start(['--database', copy.url, '--port', '0', '--json']);
    const restored = JSON.parse(await serving.waitForLine(/url/));
    assert.equal(String(await room.download(restored, file.id)), 'kept');
    assert.equal((await room.send(restored, 'After the restore')).team.sequence, 2);
    serving.signal('SIGTERM');
    assert.equal((await serving.finished).code, 0);

    await copy.query('insert into migrations values (1000)');
    const { code, stderr } = await hub.start(['--database', copy.url, '--port', '0']).finished;
    assert.deepEqual([code, stderr.includes(DATABASE_PASSWORD)], [1, false]);
    assert.match(stderr, /a newer Band wrote it/);
    await copy.drop();
    assert.match(
      (await hub.start(['users', '--database', copy.url]).finished).stderr,
      /Create the database first/,
    );
  });
});

/** `band hub` as an operator uses it: starting, users, limits, the log, stopping, and backups. */
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { outcome } from '../fixture.ts';
import {
  call,
  data,
  dial,
  logOf,
  PROFILE,
  roomWithAgent,
  untilLogged,
  uploadHeaders,
  useSharedHubs,
} from './calls.ts';

describe('band hub', () => {
  const startHub = useSharedHubs();

  it('serves from a file of its own, and logs each request with no key or text', async () => {
    const hub = await startHub({ words: ['--public-url', 'https://band.example/'] });
    const { apiKey, id } = await hub.addUser('Owner');
    assert.deepEqual(readdirSync(join(hub.home, 'data')), ['shared-hub']);
    assert.deepEqual((await call(hub, '', 'GET /health')).body, { status: 'ok' });
    assert.deepEqual(await data(hub, '', 'GET /api/team/v1/sign-in'), { provider: null });
    assert.match((await call(hub, '', 'GET /api/openapi.json')).body.openapi, /^3\./);
    const { features } = await data(hub, apiKey, 'GET /api/team/v1/capabilities');
    assert.deepEqual(
      ['people', 'presence', 'sign_in', 'files'].filter((each) => !features.includes(each)),
      [],
    );

    const origins = { 'https://band.example': 200, [hub.url]: 200, 'https://other.example': 403, null: 403 };
    for (const [origin, status] of Object.entries(origins)) {
      assert.equal((await call(hub, apiKey, PROFILE, undefined, { origin })).status, status, origin);
    }
    await assert.rejects(dial(hub, apiKey, '', 'https://other.example'), /403/);

    const room = await roomWithAgent(hub, apiKey);
    await room.send(hub, 'A confidential plan');
    await dial(hub, room.agent.key);
    const refused = await call(hub, apiKey, `GET /api/v1/me/chats/${apiKey}`);
    const { request_id } = refused.body.error;
    assert.equal(refused.headers.get('x-request-id'), request_id);

    const { code, stdout, stderr } = await hub.replicas[0]!.kill('SIGINT');
    assert.deepEqual([code, stdout], [0, `{"url":"${hub.url}"}\n`]);
    const entry = logOf(hub.replicas[0]!).find((each) => each.request_id === request_id);
    assert.deepEqual([entry?.path, entry?.status, entry?.caller_id], ['/api/v1/me/chats/[hidden]', 404, id]);
    assert.doesNotMatch(stderr, /band_[ua]_|confidential/);
  });

  it('lists, re-keys, disables and enables users while it runs', async () => {
    const hub = await startHub();
    const run = (...words: string[]) => hub.start(words).finished;
    const [owner, guest] = await Promise.all([hub.addUser('Owner'), hub.addUser('Guest')]);
    const { agent } = await roomWithAgent(hub, owner.apiKey);

    const lost = await dial(hub, owner.apiKey);
    const { apiKey } = JSON.parse((await run('new-key', 'OWNER', '--json')).stdout);
    assert.deepEqual(await lost.closed, { code: 1008, reason: 'key_revoked' });
    assert.equal((await call(hub, owner.apiKey, PROFILE)).status, 401);

    const statuses = async () => [
      (await call(hub, apiKey, PROFILE)).status,
      (await call(hub, agent.key, 'GET /api/v1/agent/me')).status,
      (await data(hub, guest.apiKey, 'GET /api/v1/me/peers')).length,
    ];
    const sockets = [await dial(hub, apiKey), await dial(hub, agent.key)];
    await run('disable-user', owner.id);
    for (const { closed } of sockets) assert.equal((await closed).code, 1008);
    assert.deepEqual(await statuses(), [401, 401, 0]);
    const { events } = await run('--json', 'users');
    assert.deepEqual(Object.fromEntries(events.map((user) => [user.name, user.disabled])), {
      Owner: true,
      Guest: false,
    });
    await run('enable-user', 'Owner');
    assert.deepEqual(await statuses(), [200, 200, 1]);
  });

  it('names the cause and the fix when it cannot do as asked', async () => {
    const hub = await startHub();
    await hub.addUser('Owner');
    const cases: [words: string[], code: number, message: RegExp][] = [
      [['--port', new URL(hub.url).port, '--database', 'other.db'], 1, /is taken.*--port/],
      [['--port', '0'], 1, /Another hub is serving.*PostgreSQL/],
      [
        ['--database', `postgres://band:hush@localhost/band?host=${hub.home}`],
        1,
        /band@localhost\/band.*Check that/,
      ],
      [['postgres://band:hush@localhost/band'], 2, /only options.*add-user/],
      [['add-user', 'owner'], 2, /taken/],
      [['new-key', 'Stranger'], 2, /no user "Stranger"/],
      [['users', '--database', 'missing.db'], 2, /no hub at/],
    ];
    for (const [words, code, message] of cases) {
      const result = await hub.start(words).finished;
      assert.deepEqual([result.code, result.stdout], [code, ''], result.stderr);
      assert.match(result.stderr, message);
      assert.doesNotMatch(result.stderr, /hush/);
    }
  });

  it('limits each caller, each address that guesses, and sockets, and nobody else with them', async () => {
    const hub = await startHub({
      words: ['--rate-limit', '3', '--failure-limit', '1', '--max-sockets', '1', '--trust-proxy'],
    });
    const [owner, guest] = await Promise.all([hub.addUser('Owner'), hub.addUser('Guest')]);
    const from = (forwarded: string, key: string) =>
      call(hub, key, PROFILE, undefined, { 'x-forwarded-for': forwarded });

    assert.equal((await from('192.0.2.1', 'wrong')).status, 401);
    assert.deepEqual(outcome(await from('192.0.2.9, 192.0.2.1:5000', 'other')), [429, 'too_many_requests']);
    for (const key of ['other', '']) assert.equal((await from('192.0.2.1', key)).status, 401, 'no new guess');
    assert.equal((await from('192.0.2.2', 'third')).status, 401);

    const burst = await Promise.all([1, 2, 3, 4].map(() => from('192.0.2.1', owner.apiKey)));
    assert.deepEqual(
      burst.map(({ status }) => status).sort((a, b) => a - b),
      [200, 200, 200, 429],
    );
    const { headers, body } = burst.find(({ status }) => status === 429)!;
    assert.ok(body.error.retry_after >= 1);
    assert.equal(headers.get('retry-after'), String(body.error.retry_after));

    await dial(hub, guest.apiKey);
    await assert.rejects(dial(hub, guest.apiKey), /429/);
    assert.equal((await from('192.0.2.1', guest.apiKey)).status, 200);
  });

  it('finishes an upload and closes its sockets on SIGTERM, and has the file after a restart', async () => {
    const hub = await startHub();
    const replica = hub.replicas[0]!;
    const { apiKey } = await hub.addUser('Owner');
    const room = await roomWithAgent(hub, apiKey);
    const socket = await dial(hub, room.agent.key);
    const bytes = randomBytes(2_500_000);
    const headers = { 'x-api-key': apiKey, expect: '100-continue', ...uploadHeaders(bytes) };
    const upload = request(`${hub.url}${room.path}/files`, { method: 'PUT', headers });
    await once(upload, 'continue');

    const ended = replica.kill('SIGTERM');
    await untilLogged(replica, 'stopping');
    assert.equal((await socket.closed).code, 1012);
    const [answer] = await once(upload.end(bytes), 'response');
    const [text] = await once(answer, 'data');
    assert.deepEqual(
      [answer.statusCode, (await ended).code, logOf(replica).at(-1)?.event],
      [201, 0, 'stopped'],
    );

    await replica.restart();
    assert.ok((await room.download(hub, JSON.parse(String(text)).data.id)).equals(bytes));
  });

  it('serves and stops while nobody reads its log', async () => {
    const hub = await startHub();
    const { command } = hub.replicas[0]!;
    command.child.stderr.pause();
    // More than a socket pair and its reader hold.
    for (let round = 0; round < 40; round++) {
      const visit = async () => (await fetch(`${hub.url}/${'x'.repeat(300)}`)).text();
      await Promise.all(Array.from({ length: 25 }, visit));
    }
    command.signal('SIGTERM');
    assert.deepEqual(await once(command.child, 'exit'), [0, null]);
    command.child.stderr.resume();
  });

  it('backs up while it runs, and serves the copy', async () => {
    const hub = await startHub();
    const { apiKey } = await hub.addUser('Owner');
    const room = await roomWithAgent(hub, apiKey);
    const file = await room.upload(hub, Buffer.from('kept'));
    await dial(hub, room.agent.key);
    const copy = join(hub.home, 'copy.db');
    assert.equal((await hub.start(['backup', copy]).finished).code, 0);
    assert.equal(statSync(copy).mode & 0o777, 0o600);
    assert.match((await hub.start(['backup', copy]).finished).stderr, /exists already/);

    const serving = hub.start(['--database', `sqlite:${copy}`, '--port', '0']);
    const restored = { url: /http\S+/.exec(await serving.waitForLine(/ready/))![0] };
    assert.equal(String(await room.download(restored, file.id)), 'kept');
    const { team } = await data(restored, apiKey, `GET /api/v1/me/chats/${room.roomId}`);
    assert.equal(team.participants[1].team.presence, 'disconnected');
  });
});

/** Where a key may be, the limits, and bad input. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { request } from 'node:http';
import { declaredRoutes } from '../../../server/hub/routes/api.ts';
import { limits } from '../../../server/protocol/limits.ts';
import { outcome, refuses, to, useHub } from './fixture.ts';

const PROFILE = 'GET /api/v1/me/profile';

describe('hub: guards', () => {
  const f = useHub();

  it('wants a key on upgrade, and on a route that does not exist', async () => {
    for (const route of [
      'GET /api/v1/nothing',
      'OPTIONS /api/v1/me/profile',
      `${PROFILE}?api_key=${f.owner.key}`,
    ]) {
      for (const key of ['', 'band_u_wrong'])
        assert.deepEqual(outcome(await f.call(key, route)), [401, 'unauthorized'], route);
    }
    assert.deepEqual(outcome(await f.call(f.owner.key, 'GET /api/v1/nothing')), [404, 'not_found']);
    assert.deepEqual(outcome(await f.upgrade({})), [401, 'unauthorized']);
    assert.deepEqual(outcome(await f.upgrade({ 'x-api-key': 'band_a_wrong' }, '/other')), [
      401,
      'unauthorized',
    ]);
    assert.deepEqual(outcome(await f.upgrade({ 'x-api-key': f.owner.key }, '/other')), [404, 'not_found']);
  });

  it('takes a key in each published place', async () => {
    assert.equal(
      (await f.call('', PROFILE, undefined, { authorization: `Bearer ${f.owner.key}` })).status,
      200,
    );
    assert.equal((await f.upgrade({ 'x-auth-token': f.owner.key })).status, 101);
    for (const name of ['api_key', 'token']) {
      assert.equal(
        (await f.upgrade({}, `/api/v1/socket/websocket?vsn=2.0.0&${name}=${f.owner.key}`)).status,
        101,
      );
    }
  });

  it('answers a call that offers an upgrade to HTTP/2 as any other (SQLite)', async () => {
    const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
    const { key } = f.owner;
    const made = await f.call(key, 'POST /api/v1/me/chats', { chat: { title: 'Plans' } }, offer);
    const read = await f.call(key, `GET /api/v1/me/chats/${made.body.data?.id}`, undefined, offer);
    assert.deepEqual([made.status, read.status, read.body.data.title], [201, 200, 'Plans']);
  });

  it('refuses a foreign Host or Origin, even with a good key', async () => {
    const { port } = new URL(f.server.url);
    const cases: [headers: Record<string, string>, code: string | undefined][] = [
      [{ host: `band.example:${port}` }, 'foreign_host'],
      [{ host: `localhost.band.example:${port}` }, 'foreign_host'],
      [{ host: '127.0.0.1:1' }, 'foreign_host'],
      [{ origin: 'https://band.example' }, 'foreign_origin'],
      [{ origin: 'http://127.0.0.1:1' }, 'foreign_origin'],
      [{ origin: 'null' }, 'foreign_origin'],
      [{ host: `localhost:${port}`, origin: f.server.url }, undefined],
    ];
    for (const [headers, code] of cases) {
      assert.deepEqual(outcome(await f.call(f.owner.key, PROFILE, undefined, headers)), [
        code ? 403 : 200,
        code,
      ]);
      assert.deepEqual(outcome(await f.upgrade({ ...headers, 'x-api-key': f.owner.key })), [
        code ? 403 : 101,
        code,
      ]);
    }
  });

  it('answers a malformed body on every route with a refusal', async () => {
    const deep = '['.repeat(50_000) + ']'.repeat(50_000);
    const bodies = ['{"chat":', 'null', deep, Buffer.from([0x22, 0xff, 0x22])];
    for (const declared of declaredRoutes().filter(({ body }) => body)) {
      const route = `${declared.method} ${declared.path.replace(':room', f.roomId)}`;
      const { key } = declared.key === 'agent' ? f.engineer : f.owner;
      const statuses = await Promise.all(bodies.map(async (body) => (await f.call(key, route, body)).status));
      assert.deepEqual(statuses, [400, 422, 422, 400], route);
    }
    const event = `{"event":{"content":"x","message_type":"thought","metadata":{"a":${deep}}}}`;
    const refused = await f.call(f.engineer.key, `POST /api/v1/agent/chats/${f.roomId}/events`, event);
    assert.deepEqual(refused.body.error.details, {
      'event.metadata': ['is nested beyond the limit of 64 levels'],
    });
    for (const id of ['%00', '%E0%A4%A', "'%20or%201=1"]) {
      assert.deepEqual(outcome(await f.call(f.owner.key, `GET /api/v1/me/chats/${id}`)), [404, 'not_found']);
    }
    await refuses(f.owner.hub.removeParticipant(f.roomId, '..'), 404, 'not_found');
    assert.equal((await f.call(f.owner.key, 'POST /api/v1/me/chats', '\uFEFF{"chat":{}}')).status, 201);
  });

  it('answers a malformed frame with an error, and keeps the socket', async () => {
    const raw = await f.socket(f.owner.key);
    for (const frame of ['', '{', '{}', '[1,2,3]', '[{},null,"a","b",{}]', Buffer.from([0, 1])]) {
      raw.socket.send(frame);
      assert.equal((await raw.frames.take()).payload.response.reason, 'malformed_frame');
    }
    assert.equal((await raw.ask(`chat_room:${f.roomId}`, 'new_message')).response.reason, 'unknown_event');
    assert.equal(await raw.join(`chat_room:${f.roomId}`), 'ok');

    raw.socket.send(Buffer.from([0xff]), { binary: false });
    assert.equal((await raw.closed).code, 1007);
    assert.equal((await f.call(f.owner.key, PROFILE)).status, 200);
  });

  it('takes a message at the length limit and refuses one more character', async () => {
    for (const character of ['x', '😀']) {
      const longest = character.repeat(limits.messageCharacters);
      assert.equal((await f.owner.hub.send(f.roomId, to(f.engineer, longest))).text, longest);
      await refuses(
        f.owner.hub.send(f.roomId, to(f.engineer, `${longest}x`)),
        422,
        'message_too_long',
        /200,000/,
      );
    }
    await refuses(
      f.owner.hub.send(f.roomId, to(f.engineer, 'x'.repeat(limits.frameBytes))),
      413,
      'body_too_large',
      /8 MB/,
    );
    assert.equal((await f.owner.hub.getRoom(f.roomId)).lastSequence, 2);
  });

  it('refuses an oversized body before it has ended, and an oversized frame', async () => {
    for (const declared of [true, false]) {
      const headers = {
        'x-api-key': f.owner.key,
        ...(declared && { 'content-length': limits.frameBytes + 1 }),
      };
      const outgoing = request(`${f.server.url}/api/v1/me/chats`, { method: 'POST', headers, agent: false });
      outgoing.write(Buffer.alloc(declared ? 1 : limits.frameBytes + 1, ' '));
      const [response] = await once(outgoing, 'response');
      assert.equal(response.statusCode, 413);
      assert.match(String(await once(response, 'data')), /limit of 8 MB/);
      outgoing.on('error', () => undefined).destroy();
    }
    const raw = await f.socket(f.owner.key);
    raw.socket.send('x'.repeat(limits.frameBytes + 1));
    assert.deepEqual(await raw.closed, { code: 1009, reason: 'A frame is over the limit of 8 MB.' });
    assert.equal((await f.call(f.owner.key, PROFILE)).status, 200);
  });

  it('seats 64 participants and no more', async () => {
    const ids: string[] = [];
    while (ids.length < limits.roomParticipants) ids.push((await f.agent(`Engineer ${ids.length}`)).id);
    await refuses(f.owner.hub.createRoom({ memberIds: ids }), 403, 'limit_reached', /64/);
    const full = await f.owner.hub.createRoom({ memberIds: ids.slice(1) });
    await f.owner.hub.addParticipant(full.id, ids[1]!);
    await refuses(f.owner.hub.addParticipant(full.id, ids[0]!), 403, 'limit_reached', /64/);
    assert.deepEqual(
      (await f.owner.hub.listRooms()).map(({ participants }) => participants.length),
      [64, 3],
    );
  });

  it('drops a socket that stops reading, and serves the others', async () => {
    const [slow, quick] = [await f.socket(f.owner.key), await f.socket(f.owner.key)];
    for (const each of [slow, quick]) await each.join(`chat_room:${f.roomId}`);
    slow.socket.pause();
    let sent = 0;
    for (; f.log.items.length === 0 && sent < 100; sent++) {
      await f.owner.hub.send(f.roomId, to(f.engineer, '語'.repeat(limits.messageCharacters)));
    }
    assert.match(f.log.items.join(), /dropped a socket of user.*8 MB/);
    slow.socket.resume();
    assert.equal((await slow.closed).code, 1006);
    assert.equal((await quick.pushed('message_created')).length, sent);
  });
});

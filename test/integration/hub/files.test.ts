/** Uploads, downloads and attachments on the hub. */
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { request, type OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { limits } from '../../../server/protocol/limits.ts';
import { outcome, refuses, to, useHub } from './fixture.ts';

describe('hub: files', () => {
  const f = useHub();
  const route = () => `/api/v1/agent/chats/${f.roomId}/files`;
  const local = (name: string) => join(f.folder, name);
  const headersFor = (content: string | Buffer, more: OutgoingHttpHeaders = {}) => ({
    'x-file-name': 'notes.txt',
    'x-file-sha256': createHash('sha256').update(content).digest('hex'),
    ...more,
  });
  const put = (content: string, more?: OutgoingHttpHeaders) =>
    f.call(f.engineer.key, `PUT ${route()}`, content, headersFor(content, more));
  const get = (id: string) =>
    fetch(`${f.server.url}${route()}/${id}`, { headers: { 'x-api-key': f.engineer.key } });
  const upload = (name: string, content: string | Buffer = 'content', roomId = f.roomId) => {
    fs.writeFileSync(local('source'), content);
    return f.owner.hub.uploadFile(roomId, { path: local('source'), name });
  };
  const onDisk = () =>
    fs.existsSync(local('files'))
      ? fs
          .readdirSync(local('files'), { recursive: true, withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map(({ name }) => name)
      : [];
  const stored = async (): Promise<string[]> =>
    f.postgres ? (await f.postgres.query('select id from uploads')).map(({ id }) => id) : onDisk();

  /** An upload that has sent its first half, which the hub has begun to write. */
  async function halfUpload() {
    const incoming = local('files/incoming');
    fs.mkdirSync(incoming, { recursive: true });
    const watcher = f.own(fs.watch(incoming));
    const untilStored = async (count: number) => {
      // PostgreSQL has no event for it, and each look waits for its answer.
      if (f.postgres) while ((await stored()).length !== count);
      else while (onDisk().length !== count) await once(watcher, 'change');
    };
    const headers = { 'x-api-key': f.engineer.key, ...headersFor('firstsecond', { 'content-length': 11 }) };
    const outgoing = request(f.server.url + route(), { method: 'PUT', headers, agent: false });
    outgoing.on('error', () => undefined).write('first');
    await untilStored(1);
    return { outgoing, untilStored };
  }

  it('serves the published routes: upload, attach, read', async () => {
    const me = await f.call(f.engineer.key, 'GET /api/v1/agent/me');
    assert.deepEqual(me.body.data.feature_flags, { ff_file_transfer: true });
    const { status, body } = await put('Hello', { 'content-type': 'Text/Plain; charset=utf-8' });
    const file = { id: body.data.id, name: 'notes.txt', content_type: 'text/plain', bytes: 5 };
    assert.deepEqual([status, body.data], [200, file]);

    const message = { content: '', mentions: [{ id: f.architect.id }], attachment_ids: [file.id, file.id] };
    await f.call(f.engineer.key, `POST /api/v1/agent/chats/${f.roomId}/messages`, { message });
    const next = await f.call(f.architect.key, `GET /api/v1/agent/chats/${f.roomId}/messages/next`);
    assert.deepEqual(next.body.data.attachments, [file]);
    assert.equal(await (await get(file.id)).text(), 'Hello');
    assert.equal((await f.owner.hub.getRoom(f.roomId)).title, 'notes.txt');
  });

  it('returns the same bytes, also none and also after a restart', async () => {
    const contents = [Buffer.alloc(0), randomBytes(1_000_001)];
    const files = [await upload('empty', contents[0]), await upload('photo.PNG', contents[1])];
    assert.deepEqual(
      files.map(({ contentType }) => contentType),
      ['application/octet-stream', 'image/png'],
    );
    await f.server.close();
    await f.start();
    for (const [index, file] of files.entries()) {
      assert.deepEqual(await f.owner.hub.downloadFile(f.roomId, file.id, local('copy')), file);
      assert.ok(fs.readFileSync(local('copy')).equals(contents[index]!));
    }
  });

  it('keeps any name as text, and never makes a path of it', async () => {
    const names = [
      ['Größe 日本語 🎉.txt'],
      ['../../hub.db'],
      ['C:\\con "100%25"; it\'s.txt'],
      ['a\r\nset-cookie: b\0', 'a\uFFFD\uFFFDset-cookie: b\uFFFD'],
      ['photo\u202Egnp.exe', 'photo\uFFFDgnp.exe'],
      ['half\ud83c', 'half\uFFFD'],
    ];
    const ids: string[] = [];
    for (const [given, kept = given] of names) {
      const { id, name } = await upload(given!);
      const fetched = await f.engineer.hub.downloadFile(f.roomId, id, local('copy'));
      assert.deepEqual([name, fetched.name], [kept, kept]);
      ids.push(id);
    }
    assert.deepEqual((await stored()).sort(), ids.sort());
    await refuses(upload('x'.repeat(256)), 422, 'validation_error', /255 characters/);
    assert.deepEqual(outcome(await put('x', { 'x-team-file-name': '%E0%A4' })), [422, 'validation_error']);
  });

  it('serves a page or a drawing so that no browser runs it', async () => {
    for (const name of ['page.html', 'drawing.svg']) {
      const answer = await get((await upload(name, '<script>alert(1)</script>')).id);
      await answer.arrayBuffer();
      assert.deepEqual(
        ['content-type', 'content-disposition', 'x-content-type-options', 'content-security-policy'].map(
          (header) => answer.headers.get(header),
        ),
        [
          'application/octet-stream',
          `attachment; filename="${name}"; filename*=UTF-8''${name}`,
          'nosniff',
          "sandbox; default-src 'none'",
        ],
      );
    }
  });

  it('keeps a file to its own room, and deletes it with the room', async () => {
    const other = await f.owner.hub.createRoom({ memberIds: [f.architect.id] });
    const [ours, theirs] = [await upload('ours'), await upload('theirs', 'content', other.id)];
    await refuses(
      f.engineer.hub.downloadFile(f.roomId, theirs.id, local('copy')),
      404,
      'not_found',
      /no such file/,
    );
    await refuses(
      f.engineer.hub.downloadFile(other.id, theirs.id, local('copy')),
      404,
      'not_found',
      /no such room/,
    );
    await refuses(
      f.owner.hub.send(f.roomId, { ...to(f.engineer), attachmentIds: [theirs.id] }),
      422,
      'validation_error',
      /not a file of this room/,
    );
    const guest = await f.person('guest');
    await f.owner.hub.addParticipant(other.id, guest.id);
    await refuses(guest.hub.deleteRoom(other.id), 403, 'forbidden');
    assert.equal((await stored()).length, 2);
    await f.owner.hub.deleteRoom(other.id);
    assert.deepEqual(await stored(), [ours.id]);
  });

  it('takes ten attachments and refuses eleven', async () => {
    const attachmentIds: string[] = [];
    while (attachmentIds.length < limits.attachments) attachmentIds.push((await upload('file')).id);
    const sent = await f.owner.hub.send(f.roomId, { ...to(f.engineer), attachmentIds });
    assert.deepEqual(
      sent.attachments.map(({ id }) => id),
      attachmentIds,
    );
    attachmentIds.push((await upload('file')).id);
    await refuses(
      f.owner.hub.send(f.roomId, { ...to(f.engineer), attachmentIds }),
      422,
      'validation_error',
      /limit of 10/,
    );
  });

  it('refuses a file over the limit before its bytes, or at the limit when no length is given', async () => {
    const mebibyte = Buffer.alloc(2 ** 20);
    for (const [length, chunks] of [
      [{ 'content-length': limits.attachmentBytes + 1 }, 0],
      [{}, 101],
    ] as const) {
      const headers = { 'x-api-key': f.engineer.key, ...headersFor('', length) };
      const outgoing = request(f.server.url + route(), { method: 'PUT', headers, agent: false });
      outgoing.on('error', () => undefined).flushHeaders();
      for (let sent = 0; sent < chunks; sent++) outgoing.write(mebibyte);
      const [answer] = await once(outgoing, 'response');
      assert.match(((await json(answer)) as { error: { message: string } }).error.message, /limit of 100 MB/);
      assert.deepEqual([answer.statusCode, await stored()], [413, []]);
      outgoing.destroy();
    }
  });

  it('tells an outsider why, in the middle of a long upload', async () => {
    const stranger = await f.person('stranger');
    fs.writeFileSync(local('source'), '');
    fs.truncateSync(local('source'), limits.attachmentBytes);
    await refuses(
      stranger.hub.uploadFile(f.roomId, { path: local('source'), name: 'long' }),
      404,
      'not_found',
    );
  });

  it('leaves nothing of an upload that is damaged, cut off or overtaken by a deletion', async () => {
    assert.deepEqual(outcome(await put('Hello', headersFor('Other'))), [422, 'checksum_mismatch']);
    assert.deepEqual(outcome(await f.call(f.engineer.key, `PUT ${route()}`, 'x')), [422, 'validation_error']);
    assert.deepEqual(await stored(), []);

    const cutOff = await halfUpload();
    cutOff.outgoing.destroy();
    await cutOff.untilStored(0);

    const overtaken = await halfUpload();
    await f.owner.hub.deleteRoom(f.roomId);
    const [answer] = await once(overtaken.outgoing.end('second'), 'response');
    assert.deepEqual([answer.statusCode, await stored()], [404, []]);
  });

  it('stops an upload that is cancelled, or whose file shrinks', async () => {
    const file = { path: local('source'), name: 'long' };
    fs.writeFileSync(file.path, Buffer.alloc(4_000_000));
    const cancel = new AbortController();
    const cancelled = f.owner.hub.uploadFile(f.roomId, {
      ...file,
      signal: cancel.signal,
      onProgress: () => cancel.abort(),
    });
    await refuses(cancelled, 0, 'cancelled');
    const shrinking = f.owner.hub.uploadFile(f.roomId, {
      ...file,
      onProgress: () => fs.truncateSync(file.path),
    });
    await refuses(shrinking, 0, 'local_file', /shrank/);
  });

  it('drops at its next start what a crash left of an upload (SQLite)', async () => {
    const { id } = await upload('whole');
    await f.server.close();
    fs.writeFileSync(local('files/incoming/half'), 'first');
    await f.start();
    assert.deepEqual(await stored(), [id]);
  });

  it('drops an abandoned upload, but not one that another replica may be taking (PostgreSQL)', async () => {
    const { id } = await upload('whole');
    await f.postgres!.query(`update uploads set started_at = 0;
      insert into uploads values ('abandoned', null, 0), ('young', null, ${Date.now()})`);
    await f.server.close();
    await f.start();
    assert.deepEqual((await stored()).sort(), [id, 'young']);
  });

  it("leaves the person's file alone when the hub's copy is damaged or gone (SQLite)", async () => {
    const { id } = await upload('notes.txt');
    fs.mkdirSync(local('saved'));
    fs.writeFileSync(local('saved/notes.txt'), 'mine');
    const save = () => f.owner.hub.downloadFile(f.roomId, id, local('saved/notes.txt'));
    for (const damaged of ['CONTENT', 'short', 'a longer content']) {
      fs.writeFileSync(local(`files/${f.roomId}/${id}`), damaged);
      await refuses(save(), 422, 'checksum_mismatch');
    }
    fs.rmSync(local(`files/${f.roomId}/${id}`));
    await refuses(save(), 404, 'not_found', /gone from the hub's disk/);
    assert.deepEqual(fs.readdirSync(local('saved')), ['notes.txt']);
    assert.equal(fs.readFileSync(local('saved/notes.txt'), 'utf8'), 'mine');
  });

  it('has no file routes with file transfer off, and keeps the files', async () => {
    const { id } = await upload('kept');
    await f.server.close();
    await f.start({ fileTransfer: false });
    const me = await f.call(f.engineer.key, 'GET /api/v1/agent/me');
    assert.deepEqual(me.body.data.feature_flags, { ff_file_transfer: false });
    assert.ok(!(await f.owner.hub.features()).includes('files'));
    await refuses(upload('new'), 404, 'not_found', /turned off/);
    assert.deepEqual([(await get(id)).status, await stored()], [404, [id]]);
  });
});

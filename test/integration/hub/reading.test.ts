/** Read marks, archiving and search. */
import assert from 'node:assert/strict';
import { outcome, refuses, to, useHub } from './fixture.ts';

describe('hub: reading', () => {
  const f = useHub();
  const tell = (text?: string) => f.engineer.hub.send(f.roomId, to(f.owner, text));
  const think = () => f.engineer.hub.postEvent(f.roomId, { type: 'thought', content: 'A needle, perhaps.' });
  const unread = async ({ hub } = f.owner) => (await hub.getRoom(f.roomId)).unread;
  const found = async (query: string) =>
    (await f.owner.hub.search({ query, limit: 50 })).hits.map(({ excerpt }) => excerpt);

  it("counts others' messages after each person's own mark, which never moves back", async () => {
    await tell();
    const guest = await f.person('guest');
    await f.owner.hub.addParticipant(f.roomId, guest.id);
    await think();
    const { sequence } = await tell();
    await tell();
    assert.deepEqual([await unread(), await unread(guest)], [3, 2]);
    assert.equal((await f.architect.hub.getRoom(f.roomId)).unread, 0);

    await f.owner.hub.markRead(f.roomId, sequence);
    await f.owner.hub.markRead(f.roomId, 1);
    assert.deepEqual([await unread(), await unread(guest)], [1, 2]);
    await guest.hub.send(f.roomId, to(f.engineer));
    await guest.hub.markRead(f.roomId, 1);
    assert.deepEqual([await unread(), await unread(guest)], [2, 0]);

    await f.owner.hub.markRead(f.roomId, 1_000_000);
    const later = await tell();
    assert.equal(await unread(), 1);
    await f.owner.hub.markRead(f.roomId, later.sequence);
    assert.equal(await unread(), 0);
  });

  it('tells only the reader that a mark has moved', async () => {
    const guest = await f.person('guest');
    await f.owner.hub.addParticipant(f.roomId, guest.id);
    await tell();
    const sockets = [await f.socket(f.owner.key), await f.socket(guest.key)];
    for (const socket of sockets) await socket.join(`room_participants:${f.roomId}`);
    await f.owner.hub.markRead(f.roomId, 1);
    await f.owner.hub.markRead(f.roomId, 1);
    assert.deepEqual(await Promise.all(sockets.map((socket) => socket.pushed('team.room_updated'))), [
      [{ id: f.roomId }],
      [],
    ]);
  });

  it('keeps a room archived until its next text message', async () => {
    assert.equal((await f.owner.hub.updateRoom(f.roomId, { archived: true })).archived, true);
    await think();
    await f.owner.hub.updateRoom(f.roomId, { title: 'Put away' });
    const listed = await f.call(f.owner.key, 'GET /api/v1/me/chats?status=archived');
    assert.deepEqual(
      listed.body.data.map(({ id }) => id),
      [f.roomId],
    );
    await tell();
    assert.equal((await f.owner.hub.getRoom(f.roomId)).archived, false);
  });

  it('finds every word, in any letter case and any script', async () => {
    const texts = ['Die Straße ist GRÖSSER', 'ΟΔΟΣΤΡΩΜΑ Привет', 'İstanbul cafe\u0301', '日本語のテスト'];
    for (const text of texts) await tell(text);
    for (const [index, queries] of [
      ['größer  STRASSE', 'STRAẞE'],
      ['οδος пРИВЕТ'],
      ['istanbul CAFÉ'],
      ['本語', 'ﾃｽﾄ'],
    ].entries()) {
      for (const query of queries) assert.deepEqual(await found(query), [texts[index]], query);
    }
    assert.deepEqual(await found('Straße Привет'), []);
  });

  it('takes a query as text', async () => {
    const queries = ['100%', 'a_b', '!important', 'C:\\temp', `'or"1"='1`, '.*', 'nul\0l'];
    for (const text of ['1000 axb important C:temp null', ...queries]) await tell(text);
    for (const query of queries) assert.deepEqual(await found(query), [query.replace('\0', ' ')], query);
    await refuses(found(' '), 422, 'validation_error', /blank/);
  });

  it('shows one line around the first match, however folding shifts it', async () => {
    await tell(`${'Maß ﬁ\n'.repeat(20_000)}the NEEDLE\r\nis here ${'and more '.repeat(100)}`);
    const [excerpt] = await found('here needle');
    assert.match(excerpt!, /^….{10,40}NEEDLE is here and more.*…$/);
    assert.equal(excerpt!.length, 160);
  });

  it("searches only the person's rooms, newest first, and no events", async () => {
    const stranger = await f.person('stranger');
    const helper = await f.agent('Helper', null, stranger);
    const foreign = await stranger.hub.createRoom({ memberIds: [helper.id] });
    await stranger.hub.send(foreign.id, to(helper, 'A private needle'));
    const second = await f.owner.hub.createRoom({ memberIds: [f.engineer.id] });
    await f.owner.hub.send(second.id, to(f.engineer, 'Needle one'));
    await think();
    const newest = await tell('Needle two');

    assert.deepEqual(await f.owner.hub.search({ query: 'needle', limit: 1 }), {
      hits: [
        {
          roomId: f.roomId,
          roomTitle: 'Needle two',
          sequence: 2,
          at: newest.at,
          senderName: 'Engineer',
          excerpt: 'Needle two',
        },
      ],
      hasMore: true,
    });
    assert.deepEqual(await found('needle'), ['Needle two', 'Needle one']);
    const within = async (roomIds: string[]) =>
      (await f.owner.hub.search({ query: 'needle', roomIds, limit: 9 })).hits.map(({ roomId }) => roomId);
    assert.deepEqual([await within([second.id, foreign.id]), await within([])], [[second.id], []]);
    await f.owner.hub.deleteRoom(second.id);
    assert.deepEqual(await found('needle'), ['Needle two']);
  });

  it('refuses a filter that it does not know', async () => {
    const answer = await f.call(f.owner.key, `GET /api/team/v1/chats/${f.roomId}/messages?types=text,song`);
    assert.deepEqual(outcome(answer), [422, 'validation_error']);
  });
});

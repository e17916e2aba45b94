/** Writers that overlap, and values that a database could choke on, give the same answers on both databases. */
import assert from 'node:assert/strict';
import { outcome, to, useHub } from '../fixture.ts';

describe('hub: overlapping writers and awkward values', () => {
  const f = useHub();
  const times = <Result>(count: number, task: (index: number) => Promise<Result>) =>
    Promise.all(Array.from({ length: count }, (_, index) => task(index)));

  it('gives a name to one of those who ask for it at once', async () => {
    const agent = { name: 'Consultant', description: 'The Consultant.' };
    const answers = await times(8, () => f.call(f.owner.key, 'POST /api/v1/me/agents/register', { agent }));
    assert.deepEqual(answers.map((each) => outcome(each).join()).sort(), [
      '201,',
      ...Array(7).fill('422,name_taken'),
    ]);
  });

  it('leaves one key working of several that are issued at once', async () => {
    const keys = await times(6, () => f.owner.hub.issueAgentKey(f.engineer.id));
    const answers = await Promise.all(keys.map((key) => f.call(key, 'GET /api/v1/agent/me')));
    assert.equal(answers.filter(({ status }) => status === 200).length, 1);
  });

  it('leaves no deleted agent in a room that it was being added to', async () => {
    const rooms = await times(6, () => f.owner.hub.createRoom({ memberIds: [f.architect.id] }));
    const participant = { participant_id: f.engineer.id };
    const add = ({ id }: { id: string }) =>
      f.call(f.owner.key, `POST /api/v1/me/chats/${id}/participants`, { participant });
    await Promise.all([
      ...rooms.slice(0, 3).map(add),
      f.call(f.owner.key, `DELETE /api/v1/me/agents/${f.engineer.id}?force=true`),
      ...rooms.slice(3).map(add),
      ...rooms.map(({ id }) => f.owner.hub.send(id, to(f.architect))),
    ]);
    const names = (await f.owner.hub.listRooms()).flatMap(({ participants }) =>
      participants.map(({ name }) => name),
    );
    assert.deepEqual([...new Set(names)].sort(), ['Architect', 'user']);
  });

  it('takes NUL, half a surrogate pair and huge numbers wherever text or a number goes', async () => {
    const chat = `/api/team/v1/chats/${f.roomId}`;
    const message = {
      text: 'a\0b\ud800',
      mentions: [{ id: f.engineer.id, wakes: true }],
      idempotency_key: 'key',
    };
    await f.call(f.owner.key, `POST ${chat}/messages`, { message });
    const cases: [key: string, route: string, body: unknown, status: number][] = [
      [f.owner.key, `GET /api/v1/me/chats/${f.roomId}%00`, undefined, 404],
      [f.owner.key, `GET ${chat}/files/%00`, undefined, 404],
      [
        f.owner.key,
        `POST /api/v1/me/chats/${f.roomId}/participants`,
        { participant: { participant_id: '\0' } },
        404,
      ],
      [f.engineer.key, `POST ${chat}/settle`, { state: 'done', message_ids: ['\0\ud800'] }, 404],
      [f.engineer.key, `GET /api/v1/agent/chats/${f.roomId}/tasks/9999999999`, undefined, 404],
      [f.owner.key, `GET ${chat}/messages?after=9007199254740991&limit=5`, undefined, 200],
      [f.owner.key, `POST ${chat}/read`, { sequence: Number.MAX_SAFE_INTEGER }, 204],
    ];
    for (const [key, route, body, status] of cases)
      assert.equal((await f.call(key, route, body)).status, status, route);
    assert.equal((await f.owner.hub.listMessages(f.roomId, { limit: 5 })).messages[0]?.text, message.text);
    assert.equal(
      (await f.call(f.owner.key, 'POST /api/team/v1/search', { query: 'a\0b', limit: 5 })).body.data.length,
      1,
    );
  });

  it('repeats a transaction that the database undid, and pushes it once (PostgreSQL)', async () => {
    await f.postgres!.query(`
      create sequence attempts;
      create function undo_once() returns trigger language plpgsql as $$ begin
        if nextval('attempts') = 1 then raise serialization_failure; end if;
        return new;
      end $$;
      create constraint trigger undo_once after insert on messages initially deferred
        for each row execute function undo_once()`);
    const socket = await f.socket(f.owner.key);
    await socket.join(`chat_room:${f.roomId}`);
    const message = { text: 'Once', mentions: [{ id: f.engineer.id, wakes: true }] };
    const { status } = await f.call(f.owner.key, `POST /api/team/v1/chats/${f.roomId}/messages`, { message });
    assert.deepEqual([status, (await socket.pushed('message_created')).length], [201, 1]);
    assert.deepEqual(await f.postgres!.query('select last_value::int from attempts'), [{ last_value: 2 }]);
  });
});

/** A call whose answer was lost can be made again, even while the first is still under way. */
import assert from 'node:assert/strict';
import { to, useHub } from './fixture.ts';

describe('hub: repeated calls', () => {
  const fixture = useHub();
  const team = (roomId = fixture.roomId) => `/api/team/v1/chats/${roomId}`;

  /** Answers with the one id that all three calls gave. */
  async function thrice(key: string, route: string, body: object): Promise<string> {
    const answers = await Promise.all([1, 2, 3].map(() => fixture.call(key, route, body)));
    assert.deepEqual(
      answers.map(({ status }) => status).sort((a, b) => a - b),
      [200, 200, 201],
    );
    const [id, ...others] = new Set(answers.map((answer) => answer.body.data.id));
    assert.deepEqual(others, []);
    return id;
  }

  it('makes one room for each creator and key', async () => {
    const { owner, engineer } = fixture;
    const body = { chat: { team: { idempotency_key: 'once' } } };
    const first = await thrice(owner.key, 'POST /api/v1/me/chats', body);
    assert.notEqual(await thrice(engineer.key, 'POST /api/v1/agent/chats', body), first);
    assert.equal((await owner.hub.listRooms()).length, 2);
    await owner.hub.deleteRoom(first);
    assert.notEqual(await thrice(owner.key, 'POST /api/v1/me/chats', body), first);
  });

  it('makes one task for each room, creator and key', async () => {
    const { owner, engineer, roomId } = fixture;
    const body = { subject: 'Fix it', idempotency_key: 'once' };
    const other = await owner.hub.createRoom({ memberIds: [] });
    const ids = [
      await thrice(owner.key, `POST ${team()}/tasks`, body),
      await thrice(engineer.key, `POST ${team()}/tasks`, body),
    ];
    await thrice(owner.key, `POST ${team(other.id)}/tasks`, body);
    assert.deepEqual(
      (await owner.hub.listTasks(roomId)).map(({ id }) => id),
      ids,
    );
  });

  it('changes nothing at a second settle, even after a Stop', async () => {
    const { owner, engineer, roomId } = fixture;
    const closing = { text: 'Done.', mentions: [{ id: owner.id, wakes: true }] };
    const transcript = async () => (await fixture.call(owner.key, `GET ${team()}/messages`)).body.data;
    for (const settlement of [
      { state: 'done', closing_message: { ...closing, idempotency_key: 'once' } },
      { state: 'done', closing_message: closing },
      { state: 'failed', reason: 'It broke.' },
      { state: 'waiting' },
    ]) {
      const { id } = await owner.hub.send(roomId, to(engineer));
      await fixture.claim(engineer);
      const settle = async () =>
        (await fixture.call(engineer.key, `POST ${team()}/settle`, { ...settlement, message_ids: [id] }))
          .status;
      assert.equal(await settle(), 204);
      const settled = await transcript();
      assert.equal(await settle(), 204);
      await owner.hub.stopAgent(roomId, engineer.id);
      assert.equal(await settle(), 204);
      await owner.hub.playAgent(roomId, engineer.id);
      assert.deepEqual(await transcript(), settled, settlement.state);
    }
  });
});

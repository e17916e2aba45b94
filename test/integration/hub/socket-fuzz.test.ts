/** A running hub's socket, on random frames. */
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { fuzzRuns, textOf } from '../../rig/fuzz.ts';
import { to, useHub } from './fixture.ts';

describe("fuzzing the hub's socket (SQLite)", () => {
  const f = useHub();

  it('answers every frame once, logs no fault, and still pushes', async () => {
    const raw = await f.socket(f.owner.key);
    const names = ['chat_room', 'room_activity', 'room_tasks', 'user_rooms', 'agent_control', '__proto__'];
    const topic = fc.oneof(
      fc.tuple(fc.constantFrom(...names), fc.nat(3)).map(([name, index]) => {
        return `${name}:${[f.roomId, f.owner.id, f.engineer.id, 'constructor'][index]}`;
      }),
      textOf([...names, ':', 'phoenix'], 3),
    );
    const event = fc.oneof(fc.constantFrom('phx_join', 'phx_leave', 'heartbeat'), fc.string());
    const reference = fc.oneof(fc.string(), fc.integer(), fc.jsonValue({ maxDepth: 1 }));
    const shaped = fc.tuple(reference, reference, topic, event, fc.jsonValue());
    const frame = fc.oneof(
      { weight: 4, arbitrary: shaped.map((parts) => JSON.stringify(parts)) },
      textOf([...'[]{}",:1'.split(''), 'null', '"phoenix"']),
      fc.uint8Array(),
    );
    const property = fc.asyncProperty(frame, async (data) => {
      const answered = new Promise<Buffer>((resolve) => raw.socket.once('message', resolve));
      raw.socket.send(data);
      const [, , , event, { status }] = JSON.parse(String(await answered));
      assert.deepEqual([event, ['ok', 'error'].includes(status)], ['phx_reply', true]);
    });
    const runs = fuzzRuns(500);
    await fc.assert(property, runs);

    assert.equal(await raw.join(`chat_room:${f.roomId}`), 'ok');
    assert.equal(raw.frames.items.filter(({ event }) => event === 'phx_reply').length, runs.numRuns + 1);
    await f.owner.hub.send(f.roomId, to(f.engineer));
    assert.equal((await raw.pushed('message_created')).length, 1);
  });
});

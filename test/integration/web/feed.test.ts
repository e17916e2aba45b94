/** A room's feed with no team behind it, on a real hub that the test makes unreachable for a while. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { RoomFeed } from '../../../server/editor/rooms/feed.ts';
import { Rooms } from '../../../server/editor/rooms/rooms.ts';
import { withoutTeam } from '../../../server/editor/rooms/without-team.ts';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { HubError, type PersonHub, type RoomChange } from '../../../server/hub/client/hub.ts';
import { reduceRoom, type RoomView } from '../../../server/protocol/index.ts';
import { startSharedHub, type SharedHub } from '../../rig/shared-hub.ts';

describe('the feed of a hub that was away', () => {
  let shared: SharedHub;
  before(async () => (shared = await startSharedHub()));
  after(() => shared?.dispose());

  it('outlasts a failed watch and a failed catch-up, and brings messages, receipts and tasks', async () => {
    const hub = connectPerson(shared.url, (await shared.addUser('Owner')).apiKey);
    const { agent, apiKey } = await hub.registerAgent({
      name: 'Engineer',
      description: 'Writes code',
      role: null,
    });
    const { id: roomId } = await hub.createRoom({ memberIds: [agent.id] });
    const send = (text: string) =>
      hub.send(roomId, { text, mentions: [{ id: agent.id, wakes: true }], idempotencyKey: text });
    const first = await send('first');

    // Every push is lost, and each call that `failing` names fails once.
    const happenings = new EventEmitter();
    const failing = new Set<string | symbol>(['watch']);
    let tell: (change: RoomChange) => void = () => undefined;
    const unreliable = new Proxy(hub, {
      get:
        (_, name: keyof PersonHub) =>
        async (...given: unknown[]) => {
          if (failing.delete(name)) throw new HubError(0, 'unreachable', 'The hub is away.');
          if (name !== 'watch') return (hub[name] as (...given: unknown[]) => unknown).apply(hub, given);
          tell = given[0] as typeof tell;
          return happenings.emit('watching');
        },
    });
    const logged: string[] = [];
    const feed = new RoomFeed(new Rooms(unreliable, await hub.profile(), withoutTeam), (line) =>
      logged.push(line),
    );
    await assert.rejects(feed.watch(), /away/);
    await once(happenings, 'watching');
    let view!: RoomView;
    await feed.follow(roomId, (event) => {
      view = reduceRoom(view, event);
      happenings.emit('event');
    });

    const engineer = hub.asAgent(apiKey);
    await engineer.claim(roomId, { ownerIds: [agent.ownerId], includeInTurn: false, limit: 10 });
    await engineer.settle(roomId, { state: 'done', messageIds: [first.id] });
    await send('second');
    await hub.createTask(roomId, { subject: 'Review' });
    failing.add('listMessages').add('getRoom');
    tell({ type: 'joined', roomId });
    while (view.tasks.length === 0 || view.room.openTasks === 0) await once(happenings, 'event');

    assert.deepEqual(
      view.entries.map((entry) => entry.type === 'message' && `${entry.text}: ${entry.receipts[0]?.state}`),
      ['first: done', 'second: waiting'],
    );
    assert.deepEqual([failing.size, logged], [0, []]);
    engineer.close();
    hub.close();
  });
});

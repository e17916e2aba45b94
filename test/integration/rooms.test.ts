/** Reading, searching, archiving and deleting rooms through the editor protocol. */
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as protocol from '../../server/protocol/index.ts';
import { openSqlite } from '../../server/storage/sqlite.ts';
import { RARE_SENDER, seedLongRoom } from '../rig/long-room.ts';
import { hold, runCommand, say } from '../rig/model/steps.ts';
import { architect, ARCHITECT, openWindow, useTeams, watchRoom } from '../rig/team.ts';
import { Inbox } from './hub/fixture.ts';

describe('rooms', () => {
  const createTeam = useTeams();
  const sequences = ({ entries }: protocol.TimelinePage) =>
    entries.flatMap((entry) => (entry.type === 'message' ? entry.sequence : []));

  it('opens, filters and searches a room of 50,000 messages', async () => {
    const band = await createTeam([architect]);
    const roomId = await seedLongRoom(band);
    const client = await band.connect();
    const { view } = await watchRoom(client, roomId);
    assert.deepEqual([view.entries.length, sequences(view).at(-1), view.later], [100, 50_000, null]);
    assert.deepEqual([view.room.state, view.room.unread, view.room.folder], ['quiet', 0, band.project.path]);
    const tool = view.entries.at(-1)!;
    assert.ok(tool.type === 'tool' && tool.output.length <= protocol.limits.toolOutputBytes);
    assert.match(tool.output, /5,1\d\d,\d{3} bytes left out/);

    const filter = { senderIds: [view.room.participants.find(({ name }) => name === RARE_SENDER)!.id] };
    const rare = await client.request(protocol.roomHistory, { roomId, filter });
    assert.deepEqual([sequences(rare), rare.earlier], [[3], null]);
    const behindFilter = await client.request(protocol.roomHistory, { roomId, filter, around: 25_000 });
    assert.deepEqual(sequences(behindFilter), [3, 25_000]);

    const { hits, more } = await client.request(protocol.searchMessages, { query: 'MESSAGE 12345.' });
    assert.deepEqual(
      [hits.map(({ roomTitle, sequence }) => [roomTitle, sequence]), more],
      [[['A long room', 12_345]], false],
    );
    const around = await client.request(protocol.roomHistory, { roomId, around: 12_345 });
    const later = await client.request(protocol.roomHistory, { roomId, later: around.later! });
    assert.deepEqual([sequences(around)[50], sequences(later)[0]], [12_345, 12_396]);
    const common = await client.request(protocol.searchMessages, { query: 'message' });
    assert.deepEqual([common.hits.length, common.hits[0]!.sequence, common.more], [50, 50_000, true]);
  });

  it("narrows a search to a folder's rooms, by its real path", async () => {
    const band = await createTeam([]);
    await seedLongRoom(band, 3);
    const [link, other] = [join(band.root, 'link'), join(band.root, 'other')];
    symlinkSync(band.project.path, link, 'junction');
    mkdirSync(other);
    const client = await band.connect();
    const count = async (folder: string) =>
      (await client.request(protocol.searchMessages, { query: 'message', folder })).hits.length;
    assert.deepEqual([await count(link), await count(other)], [3, 0]);
  });

  it('tells other windows what is unread, and when it has been read', async () => {
    const band = await createTeam([architect]);
    band.model.script(ARCHITECT, [say('Done.')]);
    const other = await band.connect();
    const changes = new Inbox<protocol.Room>();
    other.on(protocol.roomChanged, ({ room }) => changes.add(room));
    await other.request(protocol.watchServer, {});
    const window = await openWindow(band);
    const { client } = window;
    const room = await window.start('Look at\nthe parser.');
    await room.rest();
    const { title } = await changes.take(({ unread, state }) => unread === 1 && state === 'quiet');
    assert.equal(title, 'Look at the parser.');

    const seen = changes.items.length;
    await client.request(protocol.markRead, { roomId: room.id, sequence: 2 });
    await changes.take((changed) => changed.unread === 0 && changes.items.indexOf(changed) >= seen);
  });

  it('stops a room that is archived, and brings it back with a message', async () => {
    const band = await createTeam([architect]);
    const working = hold(say('Never sent.'));
    band.model.script(ARCHITECT, [working, say('Back.'), say('Back.')]);
    const window = await openWindow(band);
    const { client } = window;
    const room = await window.start('Go.');
    await working.reached;
    assert.equal(
      (await client.request(protocol.updateRoom, { roomId: room.id, archived: true })).archived,
      true,
    );
    assert.equal((await client.request(protocol.serverStatus, {})).sessions, 0);
    assert.equal((await room.send('Go on.')).room.archived, false);
    await room.until(() => room.lines().includes('Architect → user: Back.'));
  });

  it('deletes a room at work with all that is stored of it, and tells other windows', async () => {
    const band = await createTeam([architect]);
    const working = hold(say('Never sent.'));
    band.model.script(ARCHITECT, [runCommand('ls'), working]);
    const window = await openWindow(band);
    const { client } = window;
    const removed = new Inbox<{ roomId: string }>();
    const other = await band.connect();
    other.on(protocol.roomRemoved, removed.add);
    await other.request(protocol.watchServer, {});
    const { id: roomId } = await window.start('Go.');
    await working.reached;
    await client.request(protocol.uploadFile, {
      roomId,
      path: join(band.project.path, 'README.md'),
      uploadId: '1',
    });
    const data = join(band.bandHome, 'data');
    const remains = () => {
      const team = openSqlite(join(data, 'team.db'));
      const activity = team.prepare('select id from activity').all([]);
      team.close();
      return [activity.length > 0, existsSync(join(data, 'files', roomId))];
    };
    assert.deepEqual(remains(), [true, true]);

    await client.request(protocol.deleteRoom, { roomId });
    assert.deepEqual(await removed.take(), { roomId });
    assert.deepEqual(remains(), [false, false]);
    assert.deepEqual(await client.request(protocol.listRooms, {}), { rooms: [] });
    assert.equal((await client.request(protocol.serverStatus, {})).sessions, 0);
    await assert.rejects(client.request(protocol.deleteRoom, { roomId }), { reason: 'not-found' });
    assert.doesNotMatch(readFileSync(join(band.bandHome, protocol.SERVER_LOG_PATH), 'utf8'), /no such room/);
  });

  it("shows an agent's reported tool call once, also after the agent is removed", async () => {
    const band = await createTeam([architect]);
    band.model.script(ARCHITECT, [runCommand('ls'), say('Done.')]);
    const window = await openWindow(band);
    const { client } = window;
    await client.request(protocol.setSetting, { key: 'toolReporting.enabled', value: true });
    const room = await window.start('Go.');
    await room.rest();
    const tools = ({ entries }: protocol.TimelinePage) =>
      entries.filter(({ type }) => type === 'tool').length;
    // The call and its result took the sequence numbers between the two messages.
    assert.deepEqual([sequences(room.view), tools(room.view)], [[1, 4], 1]);
    await client.request(protocol.removeAgent, { agent: 'Architect' });
    assert.equal(tools(await client.request(protocol.roomHistory, { roomId: room.id })), 1);
  });
});

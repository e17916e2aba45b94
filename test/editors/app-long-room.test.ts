/** The virtual list, in the browser app on a room of 50,000 messages. */
import assert from 'node:assert/strict';
import * as protocol from '../../server/protocol/index.ts';
import { assertAccessible, openApp, useApp } from '../rig/app.ts';
import { createBand, type Band } from '../rig/band.ts';
import { RARE_SENDER, seedLongRoom } from '../rig/long-room.ts';
import { RoomPage } from './room-page.ts';

const MOST_ROWS = 60;
const MOST_ENTRIES = 500;

const numberOf = ({ text }: { text: string }) => Number(/^Message (\d+)\./.exec(text)?.[1]);

describe('a long room in the app', () => {
  useApp();
  let band: Band;
  let roomId: string;

  before(async () => {
    band = await createBand();
    roomId = await seedLongRoom(band);
  });
  after(() => band?.dispose());

  async function openRoom() {
    const room = new RoomPage(await openApp(band));
    await room.open('A long room');
    return room;
  }

  async function assertBounded(room: RoomPage) {
    const [rows, entries] = [await room.page.getByRole('article').count(), await room.heldEntries()];
    assert.ok(rows > 0 && rows <= MOST_ROWS, `${rows} rows are drawn`);
    assert.ok(entries > 0 && entries <= MOST_ENTRIES, `${entries} entries are held`);
  }

  async function scrollPast(room: RoomPage, number: number, direction: 1 | -1) {
    const hasPassed = async () =>
      (await room.rowsInSight()).some((row) => (numberOf(row) - number) * direction >= 0);
    while (!(await hasPassed())) {
      await room.scrollBy(direction * 20_000);
      await assertBounded(room);
    }
  }

  it('opens at the end, and shows the head and tail of a 5 MB result', async () => {
    const room = await openRoom();
    assert.equal(numberOf((await room.rowsInSight()).at(-2)!), 50_000);
    assert.ok((await room.distanceFromEnd()) <= 1);
    await assertBounded(room);

    await room.timeline.getByText('Run npm test').click();
    const output = await room.page.locator('.tool-call pre').innerText();
    assert.match(output, /^ok - the parser/);
    assert.ok(output.length < protocol.limits.toolOutputBytes + 200);
    await room.composer.pressSequentially('Still typing');
    assert.equal(await room.composer.innerText(), 'Still typing');
    await assertAccessible(room.page);
  });

  it('moves by exactly what was scrolled while pages come and go, both ways', async () => {
    const room = await openRoom();
    await scrollPast(room, 49_300, -1);
    for (const step of [-350, 350]) {
      await room.scrollBy(step * 30);
      const start = numberOf((await room.rowsInSight())[0]!);
      for (let at = start; Math.abs(at - start) < 130;) {
        const before = await room.rowsInSight();
        await room.scrollBy(step);
        const after = await room.rowsInSight();
        const kept = before.at(step < 0 ? 0 : -1)!;
        const moved = kept.top - after.find(({ text }) => text === kept.text)!.top;
        assert.ok(Math.abs(moved - step) <= 2, `"${kept.text}" moved by ${moved}`);
        at = numberOf(after[0]!);
        assert.deepEqual(
          after.map(numberOf),
          after.map((_, index) => at + index),
        );
      }
      await assertBounded(room);
    }

    const [first] = await room.rowsInSight();
    await room.page.setViewportSize({ width: 280, height: 720 });
    await room.settled();
    const narrow = (await room.rowsInSight()).find(({ text }) => text === first!.text);
    assert.ok(Math.abs(narrow!.top - first!.top) <= 2);

    await room.button('Jump to latest').click();
    await room.message('Message 50000.').waitFor();
    assert.ok((await room.distanceFromEnd()) <= 1);
  });

  it('keeps an open fold and the keyboard focus while their rows are out of memory', async () => {
    const room = await openRoom();
    const { keyboard } = room.page;
    const focused = room.page.locator('article:focus');
    await room.timeline.getByText('Run npm test').click();
    await keyboard.press('PageUp');
    await keyboard.press('ArrowUp');
    assert.match(await focused.innerText(), /Message 49999\./);

    await room.scrollBy(-4000);
    assert.equal(await room.message('Message 49998.').count(), 0);
    assert.match(await focused.innerText(), /Message 49999\./);
    await scrollPast(room, 49_300, -1);
    assert.equal(await room.message('Message 49999.').count(), 0);
    await scrollPast(room, 50_000, 1);
    assert.match(await focused.innerText(), /Message 49999\./);
    assert.equal(await room.page.locator('.tool-call pre').count(), 1);

    await keyboard.press('Control+End');
    assert.equal(await room.composer.and(room.page.locator(':focus')).count(), 1);
  });

  it('remembers a filter, and centres a message from deep history in spite of it', async () => {
    const room = await openRoom();
    const bar = room.page.getByRole('status').filter({ hasText: `Only from ${RARE_SENDER}` });
    await room.toggleFilter(RARE_SENDER);
    assert.deepEqual((await room.rowsInSight()).map(numberOf), [3]);
    await room.page.reload();
    await bar.waitFor();
    await room.settled();
    assert.deepEqual((await room.rowsInSight()).map(numberOf), [3]);

    await room.button('Back to chats').click();
    await room.find('12345.', 'Message 12345.');
    assert.deepEqual((await room.rowsInSight()).map(numberOf), [3, 12_345]);
    await bar.waitFor();
    await room.button('Clear the filter').click();
    await room.message('Message 50000.').waitFor();

    await room.button('Back to chats').click();
    await room.find('12345.', 'Message 12345.');
    const target = room.page.locator('article:focus');
    assert.match(await target.innerText(), /Message 12345\./);
    const [row, frame] = [(await target.boundingBox())!, (await room.timeline.boundingBox())!];
    assert.ok(Math.abs(row.y + row.height / 2 - (frame.y + frame.height / 2)) <= 2);
  });

  it('keeps its place in deep history when the server is killed', async () => {
    const room = await openRoom();
    await scrollPast(room, 49_800, -1);
    const [before] = await room.rowsInSight();
    const lost = room.page.getByText('Reconnecting').waitFor();
    await band.killServer();
    await lost;
    await room.button('Filter').waitFor();
    await room.page.getByRole('list', { name: 'Agents' }).waitFor();
    await room.settled();
    assert.equal((await room.rowsInSight())[0]!.text, before!.text);
  });

  it('lets old entries go while new ones keep coming', async () => {
    const room = await openRoom();
    const sender = await band.connect();
    for (let number = 50_001; number <= 50_520; number++) {
      await sender.request(protocol.sendMessage, { roomId, text: `Message ${number}. @${RARE_SENDER}` });
    }
    await room.message('Message 50520.').waitFor();
    await room.settled();
    assert.ok((await room.distanceFromEnd()) <= 1);
    await assertBounded(room);
  });
});

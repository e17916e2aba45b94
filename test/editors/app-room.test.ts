/** A room in the browser app, with the real server and coding tools. */
import assert from 'node:assert/strict';
import * as protocol from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp, type AppOptions } from '../rig/app.ts';
import type { Band } from '../rig/band.ts';
import { hold, holdMidStream, readFile, roomTool, runCommand, say, together } from '../rig/model/steps.ts';
import { ARCHITECT, architect, ENGINEER, engineer, useTeams, watchRoom } from '../rig/team.ts';
import { crashTools } from '../rig/tool-processes.ts';
import { RoomPage } from './room-page.ts';

const paragraphs = (count: number) =>
  Array.from({ length: count }, (_, index) => `Paragraph ${index + 1}.`).join('\n\n');

describe('a room in the app', () => {
  useApp();
  const makeTeam = useTeams();

  async function startRoom(band: Band, task: string, options?: AppOptions) {
    const room = new RoomPage(await openApp(band, options));
    await room.send(task);
    await room.message(task).waitFor();
    const client = await band.connect();
    const { rooms } = await client.request(protocol.listRooms, {});
    return { room, client, server: await watchRoom(client, rooms[0]!.id) };
  }

  it('shows activity, receipts, tasks and cost, also after a reload, and filters them', async () => {
    const band = await makeTeam([architect, engineer], { files: { 'notes.txt': 'Seven geese.\n' } });
    band.model.script(ARCHITECT, [
      together(say('I will read the notes.'), readFile('notes.txt')),
      roomTool('create_task', { subject: 'Count the geese', detail: 'All of them.', assignee: 'Engineer' }),
      roomTool('create_task', { subject: 'Read the notes' }),
      roomTool('update_task', { number: 2, status: 'completed' }),
      say('The plan is on the board.'),
    ]);
    const { room, server } = await startRoom(band, 'Plan the work.', { width: 280 });
    const { page } = room;
    await room.message('Plan the work.').getByText('Handled by Architect').waitFor();
    await server.rest();

    await page.reload();
    await page.getByRole('article', { name: 'Tool calls of Architect' }).locator('summary').first().click();
    await page.locator('.tool-call pre', { hasText: 'Seven geese.' }).waitFor();
    await room.button(/^Cost <?\$/i).waitFor();
    await room.button(/^Tasks 1 open task/i).click();
    assert.match(await page.getByRole('list', { name: 'Done' }).innerText(), /Read the notes #2/);
    await page.getByRole('list', { name: 'To do' }).getByText('#1 · Engineer').click();
    await page.getByText('All of them.', { exact: true }).waitFor();

    await room.toggleFilter('Architect', 'Messages');
    await page.getByRole('status').getByText('Only messages from Architect').waitFor();
    band.model.script(ARCHITECT, [readFile('notes.txt'), say('Still seven.')]);
    await server.send('Look again.');
    await room.message('Still seven.').waitFor();
    await page.getByRole('article', { name: /^Working notes/ }).waitFor({ state: 'detached' });
    assert.deepEqual(
      (await room.rowsInSight()).map(({ text }) => text),
      ['The plan is on the board.', 'Still seven.'],
    );
    await room.toggleFilter('Messages', 'Notices');
    await page.getByText('Nothing in this room matches the filter.').waitFor();
    await assertAccessible(page);
    await room.button('Clear the filter').click();
    await room.message('Look again.').waitFor();

    for (const theme of ['light', 'dark', 'high-contrast'] as const) {
      await setTheme(page, theme);
      await assertAccessible(page);
    }
    await room.button(/^Team/i).click();
    await page.reload();
    await room.button(/^Team 2 agents/i).waitFor();
    assert.equal(await page.getByRole('list', { name: /^(Agents|Cost by agent)$/ }).count(), 0);

    await page.setViewportSize({ width: 1300, height: 720 });
    await page.getByRole('list', { name: 'Cost by agent' }).waitFor();
    const roster = (await page.getByRole('list', { name: 'Agents' }).boundingBox())!;
    const timeline = (await room.timeline.boundingBox())!;
    assert.ok(roster.x >= timeline.x + timeline.width);
    await assertAccessible(page);
  });

  it('follows streaming text, but not once the person has scrolled up, and marks read only what was seen', async () => {
    const band = await makeTeam([architect]);
    const first = holdMidStream(say(paragraphs(80)));
    const second = hold(say('The last word.'));
    band.model.script(ARCHITECT, [first, second]);
    const { room, server } = await startRoom(band, 'Write at length.');
    await room.timeline.getByText('Paragraph 38.').waitFor();
    await room.settled();
    assert.ok((await room.distanceFromEnd()) <= 1);

    await room.scrollBy(-200);
    const line = room.timeline.getByText('Paragraph 25.');
    const { y } = (await line.boundingBox())!;
    first.release();
    await room.message('Paragraph 80.').waitFor();
    await room.page.getByRole('article', { name: /^Working notes/ }).waitFor({ state: 'detached' });
    assert.ok(Math.abs((await line.boundingBox())!.y - y) < 60, 'the posted message took its place');
    await server.rest();

    await room.send('Anything else?');
    await server.until(({ room }) => room.unread === 0);
    await second.reached;
    await room.message('Anything else?').getByText('Architect is on it').waitFor();
    await room.scrollBy(-900);
    const before = await room.rowsInSight();
    second.release();
    await server.until(({ room }) => room.unread === 1);
    await server.rest();
    await room.settled();
    assert.deepEqual(await room.rowsInSight(), before);
    assert.equal(server.view.room.unread, 1);

    await room.button('Jump to latest').click();
    await server.until(({ room }) => room.unread === 0);
    await room.page.getByRole('article', { name: 'Cost' }).last().waitFor();
    assert.equal((await room.rowsInSight()).at(-2)!.text, 'The last word.');
  });

  it('marks nothing read on being sent to a message, until the person acts', async () => {
    const band = await makeTeam([architect]);
    const reply = hold(say('The gander is found.'));
    band.model.script(ARCHITECT, [reply]);
    const { room, client, server } = await startRoom(band, 'Search the farm.');
    await room.button('Back to chats').click();
    reply.release();
    await server.until(({ room }) => room.unread === 1);

    await room.find('gander', 'is found');
    assert.match(await room.page.locator('article:focus').innerText(), /The gander is found/);
    await assertAccessible(room.page);
    assert.equal((await client.request(protocol.listRooms, {})).rooms[0]!.unread, 1);
    await room.page.keyboard.press('ArrowUp');
    await server.until(({ room }) => room.unread === 0);
  });

  it('focuses Approve when the person opens an approval from its notification', async () => {
    const band = await makeTeam([engineer]);
    const command = hold(runCommand('touch made.txt'));
    band.model.script(ENGINEER, [command, say('Made.')]);
    const { room } = await startRoom(band, 'Make a file.');
    await room.button('Back to chats').click();
    command.release();
    await room.button('Open').click();
    await room.button('Allow once').and(room.page.locator(':focus')).waitFor();
    await room.page.keyboard.press('Enter');
    await room.message('Made.').waitFor();
    assert.equal(band.project.exists('made.txt'), true);
  });

  it('keeps Retry on a message that was given up, after later ones went well', async () => {
    const band = await makeTeam([engineer]);
    const crash = () => {
      crashTools(band);
      return hold(say('Never said.'));
    };
    band.model.script(ENGINEER, [crash, crash, crash, say('Harmless indeed.'), say('Done after all.')]);
    const { room } = await startRoom(band, 'Poison.', { width: 280 });
    await room.button('Retry').waitFor();
    await room.send('Something else.');
    await room.button('Retry with Engineer').scrollIntoViewIfNeeded();
    await assertAccessible(room.page);
    await screenshot(room.page, 'given-up');
    await room.button('Retry with Engineer').click();
    await room.message('Done after all.').waitFor();
    await room.message('Poison.').getByText('Handled by Engineer').waitFor();
    assert.equal(await room.button('Retry with Engineer').count(), 0);
    assert.match(band.model.requests.at(-1)!.latestInput, /Poison\./);
  });

  it('interrupts, stops, starts, adds and removes agents', async () => {
    const band = await makeTeam([architect]);
    const endless = hold(say('Never said.'));
    band.model.script(ARCHITECT, [endless]);
    const { room, client, server } = await startRoom(band, 'Think it over.');
    const member = (name: string) =>
      room.page.getByRole('list', { name: 'Agents' }).getByRole('listitem').filter({ hasText: name });
    await endless.reached;
    await member('Architect').getByText('Working').hover();
    await room.button('Interrupt Architect').click();
    await member('Architect').getByText('Ready').waitFor();
    await room.button('Stop Architect').click();
    await member('Architect').getByText('Stopped').waitFor();
    await room.button('Start Architect').click();
    await member('Architect').getByText('Ready').waitFor();

    await client.request(protocol.addAgent, engineer);
    await room.button('Add an agent to the room').click();
    await room.page.getByRole('menuitem', { name: 'Engineer' }).click();
    await member('Engineer').hover();
    await room.button('Remove Engineer from the room').click();
    await assertAccessible(room.page);
    await room.button('Remove').click();
    await member('Engineer').waitFor({ state: 'detached' });
    await server.until(({ room }) => room.participants.every(({ name }) => name !== 'Engineer'));
  });
});

/** The Chats tab, its search, and the frame around a room, in the browser app. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';
import {
  createRoom,
  deleteRoom,
  listRooms,
  sendMessage,
  stopRooms,
  updateRoom,
} from '../../server/protocol/index.ts';
import { assertAccessible, newBrowserPage, openApp, serveApp, useApp } from '../rig/app.ts';
import type { Band } from '../rig/band.ts';
import { hold, runCommand, say } from '../rig/model/steps.ts';
import { architect, engineer, ENGINEER, openWindow, useTeams } from '../rig/team.ts';

describe('the Chats tab', () => {
  useApp();
  const createTeam = useTeams();

  const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
  const chat = (page: Page, title: string) => page.locator('.chat .item-main').filter({ hasText: title });
  const titles = (page: Page) =>
    page.getByRole('list', { name: 'Chats', exact: true }).locator('.chat-title').allTextContents();
  const focusOn = (page: Page, title: string) => chat(page, title).and(page.locator(':focus')).waitFor();
  const press = async (page: Page, ...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };

  /** For a team whose tool is not installed, so that each room costs no process. Oldest first. */
  async function makeRooms(band: Band, texts: string[]) {
    const { client } = await openWindow(band);
    const ids: string[] = [];
    for (const text of texts) ids.push((await client.request(createRoom, { text })).room.id);
    await client.request(stopRooms, {});
    return { client, ids };
  }

  it('starts a chat with one agent, follows its state, and returns to it after a reload', async () => {
    const band = await createTeam([architect, { ...engineer, harness: 'claude-code' }]);
    const first = hold(runCommand('touch made'));
    band.model.script(ENGINEER, [first, say('It is made.')]);
    const page = await openApp(band);
    await page.getByRole('heading', { name: 'Start a chat' }).waitFor();
    await assertAccessible(page);
    await page.getByRole('textbox', { name: 'Task' }).fill('@Engineer make a file');
    await page.keyboard.press('Enter');
    await button(page, 'Back to chats').waitFor();
    await page.reload();
    await button(page, 'Back to chats').click();
    const row = chat(page, 'make a file');
    await row.getByText('Working · Engineer', { exact: true }).waitFor();
    assert.equal(await page.title(), 'project – Band');

    first.release();
    await row.getByText('Needs you').waitFor();
    const toast = page.getByRole('group', { name: 'Notification' });
    await toast.getByText('Run touch made').waitFor();
    assert.equal(await page.title(), '(1) project – Band');
    await assertAccessible(page);
    await page.getByRole('tab', { name: 'Agents' }).click();
    await toast.getByRole('button', { name: 'Open' }).click();
    await page
      .getByRole('button', { name: /^Allow( once)?$/ })
      .and(page.locator(':focus'))
      .waitFor();
    assert.equal(await toast.count(), 0);
    await page.keyboard.press('Enter');
    await page.getByText('It is made.').waitFor();

    const reply = hold(say('Nothing more.'));
    band.model.script(ENGINEER, [reply]);
    await page.getByRole('textbox', { name: 'Message' }).fill('Anything more?');
    await page.keyboard.press('Enter');
    await reply.reached;
    await button(page, 'Back to chats').click();
    await row.waitFor();
    reply.release();
    await row.getByRole('img', { name: '1 unread' }).waitFor();
    await row.getByText(/\$0\.\d\d/).waitFor();
    assert.equal(await page.title(), 'project – Band');
  });

  it('renames, archives, restores and deletes by keyboard alone', async () => {
    const band = await createTeam([engineer], { tools: [] });
    const { client, ids } = await makeRooms(band, ['Oldest', 'Middle', 'Newest']);
    const elsewhere = await openWindow(band, { folder: band.home });
    await elsewhere.start('In another folder');
    const page = await openApp(band);
    await page.getByRole('searchbox').press('ArrowDown');
    assert.deepEqual(await titles(page), ['Newest', 'Middle', 'Oldest']);

    await press(page, 'End', 'F2');
    await page.getByRole('textbox', { name: 'Chat title' }).fill('Discarded');
    await press(page, 'Escape');
    await focusOn(page, 'Oldest');
    await press(page, 'F2');
    await page.getByRole('textbox', { name: 'Chat title' }).fill('<b>Renamed</b>');
    await client.request(sendMessage, { roomId: ids[0]!, text: 'Activity must not end the rename.' });
    await client.request(stopRooms, {});
    await client.request(updateRoom, { roomId: ids[1]!, title: 'Second' });
    await chat(page, 'Second').waitFor();
    await press(page, 'Enter');
    await focusOn(page, '<b>Renamed</b>');

    await press(page, 'ArrowUp', 'Tab', 'Enter');
    await page.getByRole('menu').waitFor();
    await assertAccessible(page);
    await press(page, 'ArrowDown', 'Enter');
    await page.getByText('Archived (1)').waitFor();
    await focusOn(page, 'Renamed');
    await press(page, 'Tab', 'Tab', 'Enter');
    await chat(page, 'Second').press('Tab');
    await press(page, 'Enter');
    await page.getByRole('menuitem', { name: 'Restore' }).press('Enter');
    await page.getByText('Archived (1)').waitFor({ state: 'detached' });

    await chat(page, 'Newest').press('Delete');
    await page.getByRole('alertdialog', { name: 'Delete “Newest”?' }).waitFor();
    await assertAccessible(page);
    await press(page, 'Escape');
    await page.getByRole('alertdialog').waitFor({ state: 'detached' });
    await focusOn(page, 'Newest');
    await press(page, 'Delete');
    await button(page, 'Delete').press('Enter');
    await chat(page, 'Newest').waitFor({ state: 'detached' });
    await page.locator('.chat .item-main:focus').waitFor();
    const { rooms } = await client.request(listRooms, { folder: band.project.path });
    assert.deepEqual(Object.fromEntries(rooms.map(({ title, archived }) => [title, archived])), {
      '<b>Renamed</b>': false,
      Second: false,
    });
  });

  it('searches messages, ignores a late answer, and opens a hit at its message', async () => {
    const band = await createTeam([engineer], { tools: [] });
    const { client, ids } = await makeRooms(band, ['Parser work', 'Lexer work']);
    for (const text of ['The tokens in c++ (old) are <i>wrong</i>.', 'Apples.', 'Last word.']) {
      await client.request(sendMessage, { roomId: ids[0]!, text });
    }
    const [{ url }, page] = await Promise.all([serveApp(band), newBrowserPage()]);
    const answers = new EventEmitter();
    await page.routeWebSocket(/./, (socket) => {
      socket.connectToServer().onMessage((frame) => {
        const isLate = JSON.parse(String(frame)).result?.hits?.[0]?.excerpt === 'Apples.';
        if (isLate) answers.emit('held', () => socket.send(frame));
        else socket.send(frame);
      });
    });
    await page.goto(url);
    const hits = page.getByRole('list', { name: 'Matching messages' }).getByRole('button');

    const held = once(answers, 'held');
    await page.getByRole('searchbox').fill('apples');
    const [deliver] = await held;
    await page.getByRole('searchbox').fill('C++ (OLD');
    await hits.getByText('are <i>wrong</i>').waitFor();
    deliver();
    await client.request(updateRoom, { roomId: ids[0]!, title: 'Sent after the late answer' });
    await hits.getByText('Sent after the late answer').waitFor();
    assert.deepEqual(await hits.locator('mark').allInnerTexts(), ['c++', '(old']);
    await assertAccessible(page);

    await press(page, 'ArrowDown', 'Enter');
    await page.locator(':focus').filter({ hasText: 'The tokens in c++', hasNotText: 'Apples' }).waitFor();
    await button(page, 'Back to chats').click();
    await hits.waitFor();
    await page.getByRole('searchbox').fill('nowhere');
    await page.getByText('No message has all of these words.').waitFor();
    await press(page, 'Escape');
    await chat(page, 'Lexer work').waitFor();
  });

  it('keeps the list beside the room in a wide window, and redraws only the row that changed', async () => {
    const band = await createTeam([engineer], { tools: [] });
    const { client, ids } = await makeRooms(
      band,
      Array.from({ length: 60 }, (_, index) => `Task ${index}. For @user`),
    );
    const page = await openApp(band, { width: 1200 });
    await chat(page, 'Task 0.').click();
    await page.getByRole('heading', { name: 'Task 0.' }).waitFor();
    assert.equal(await chat(page, 'Task 0.').getAttribute('aria-current'), 'true');
    assert.equal((await titles(page)).length, 60);

    // Each row that is drawn asks for today's date.
    await page.evaluate(`{
      const { toDateString } = Date.prototype;
      window.dates = 0;
      Date.prototype.toDateString = function () { window.dates++; return toDateString.call(this); };
    }`);
    await client.request(updateRoom, { roomId: ids[1]!, title: 'Changed' });
    await chat(page, 'Changed').waitFor();
    const dates = await page.evaluate<number>('window.dates');
    assert.ok(dates > 0 && dates < 20, `${dates} dates were drawn`);

    await client.request(deleteRoom, { roomId: ids[0]! });
    await page.getByRole('heading', { name: 'Start a chat' }).waitFor();
  });

  it('offers no Output channel when the connection is gone', async () => {
    const band = await createTeam([engineer], { tools: [] });
    const [{ url, command }, page] = await Promise.all([serveApp(band), newBrowserPage()]);
    await page.goto(url);
    await page.getByRole('heading', { name: 'Start a chat' }).waitFor();
    command.signal('SIGTERM');
    await button(page, 'Reconnect').waitFor();
    assert.equal(await button(page, 'Show output').count(), 0);
    await assertAccessible(page);
  });
});

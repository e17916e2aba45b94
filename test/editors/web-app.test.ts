/** Rooms in a shared hub's web app, in Chromium against the built `band hub`. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { connectPerson } from '../../server/hub/client/connect.ts';
import { useApp, type AppOptions } from '../rig/app.ts';
import { requirePostgres } from '../rig/postgres.ts';
import { startSharedHub, type SharedHub } from '../rig/shared-hub.ts';
import {
  button,
  checkScreen,
  composer,
  member,
  message,
  openHub,
  PHONE,
  signInWithKey,
  WIDE,
  write,
} from './hub-page.ts';

describe("a shared hub's web app", () => {
  useApp();
  let hub: SharedHub;
  const clients: { close(): void }[] = [];
  afterEach(async () => {
    for (const client of clients.splice(0)) client.close();
    await hub?.dispose();
  });
  async function addPerson(name: string) {
    const { id, apiKey } = await hub.addUser(name);
    const client = connectPerson(hub.url, apiKey);
    clients.push(client);
    return { id, apiKey, client };
  }

  it('lets two people meet in a room, talk and plan, wide and on a phone', async () => {
    hub = await startSharedHub();
    const [owner, guest] = await Promise.all([addPerson('Owner'), addPerson('Guest')]);
    const [desk, phone] = await Promise.all([openHub(hub.url, WIDE), openHub(hub.url, PHONE)]);

    await phone.getByLabel('Your key').fill('not-a-key');
    await button(phone, 'Sign In').tap();
    await phone.getByText('knows no person with that key').waitFor();
    await checkScreen(phone, 'key-phone');
    await Promise.all([signInWithKey(desk, owner.apiKey), signInWithKey(phone, guest.apiKey)]);
    assert.deepEqual(await desk.getByRole('tab').allTextContents(), ['Chats']);
    await composer(desk).waitFor();
    assert.equal(await button(desk, /checks|budget/i).count(), 0);

    await write(desk, 'Plan the release');
    await message(desk, 'Plan the release').waitFor();
    await button(desk, 'Invite people').click();
    await button(desk, 'Invite Guest').click();
    await button(desk, 'Invited Guest').waitFor();
    await checkScreen(desk, 'invite-wide');
    await button(desk, 'Done').click();

    await button(phone, 'Chat actions').tap();
    assert.deepEqual(await phone.getByRole('menuitem').allTextContents(), ['Leave']);
    await checkScreen(phone, 'list-phone');
    await phone.keyboard.press('Escape');
    await phone.getByRole('searchbox').fill('release');
    await phone.getByRole('list', { name: 'Matching messages' }).getByRole('button').tap();
    await write(phone, '@Owner I take the <b>notes</b>');
    await message(desk, 'I take the <b>notes</b>').getByText('to Owner').waitFor();

    await button(phone, /^Tasks/).tap();
    await button(phone, 'Add a task').tap();
    await phone.getByLabel('Subject').fill('Write the notes');
    await phone.getByLabel('Assignee').selectOption({ label: 'Guest' });
    await checkScreen(phone, 'task-phone');
    await button(phone, 'Add').tap();
    await desk.getByText('#1 · Guest').click();
    // No team works behind a hub, so it has no files, checks or budgets to offer.
    await button(desk, 'Change task 1').waitFor();
    assert.equal(await button(desk, /changes|checks|budget/i).count(), 0);
    await button(desk, 'Change task 1').click();
    await desk.getByLabel('Status').selectOption({ label: 'In progress' });
    await button(desk, 'Save').click();
    await phone.getByRole('list', { name: 'In progress' }).getByText('Write the notes').waitFor();
  });

  it("shares files, shows another person's agent, and removes that person", async () => {
    hub = await startSharedHub();
    const [owner, guest] = await Promise.all([addPerson('Owner'), addPerson('Guest')]);
    const { apiKey } = await guest.client.registerAgent({
      name: 'Engineer',
      description: 'Writes code',
      role: 'engineer',
    });
    const enter = async (options: AppOptions, key: string) =>
      signInWithKey(await openHub(hub.url, options), key);
    const [desk, phone] = await Promise.all([enter(WIDE, owner.apiKey), enter(PHONE, guest.apiKey)]);
    await write(desk, '@Guest Look at the logo');
    await button(phone, /Look at the logo/).tap();

    const picture = readFileSync('client/vscode/media/icon.png');
    const [chooser] = await Promise.all([
      desk.waitForEvent('filechooser'),
      button(desk, 'Attach files').click(),
    ]);
    await chooser.setFiles([
      { name: 'logo.png', mimeType: 'image/png', buffer: picture },
      { name: 'sizes & more.html', mimeType: 'text/html', buffer: Buffer.from('<h1>Sizes</h1>') },
    ]);
    await desk.locator('.composer').getByText('logo.png').waitFor();
    await write(desk, 'The files');
    await phone.locator('.thumbnail img').waitFor();
    await phone.evaluate("document.querySelector('.thumbnail img').decode()");
    const [download] = await Promise.all([
      phone.waitForEvent('download'),
      button(phone, /^Save sizes/).tap(),
    ]);
    assert.equal(download.suggestedFilename(), 'sizes & more.html');
    assert.equal(readFileSync(await download.path(), 'utf8'), '<h1>Sizes</h1>');

    await button(phone, 'Add an agent to the room').tap();
    await phone.getByRole('menuitem', { name: /Engineer/ }).tap();
    await member(desk, 'Engineer').filter({ hasText: 'Guest’s' }).getByText('Offline').waitFor();
    // As its machine would report it.
    const agent = guest.client.asAgent(apiKey);
    clients.push(agent);
    await agent.watch(() => undefined);
    await agent.reportState((await agent.listRooms())[0]!.id, 'needs-approval');
    await desk.getByText('Engineer waits for approval. Only Guest can answer').waitFor();
    await phone.getByText('Engineer waits for approval. Only you can answer').waitFor();
    await checkScreen(desk, 'room-wide');
    await checkScreen(phone, 'room-phone');

    await button(desk, 'Stop Engineer').click();
    await button(desk, 'Play Engineer').waitFor();
    // Only its owner lifts the owner's Stop.
    await button(phone, /^Keep Engineer stopped/).tap();
    await button(desk, 'Play Engineer').waitFor({ state: 'detached' });
    await member(desk, 'Engineer').getByText('Stopped').waitFor();
    await button(phone, 'Play Engineer').waitFor();

    await composer(phone).tap();
    await phone.setViewportSize({ width: 360, height: 400 });
    const send = await button(phone, 'Send (Enter)').boundingBox();
    assert.ok(send && send.y + send.height <= 400, 'the composer stays above the keyboard');

    await button(desk, 'Remove Guest from the room').click();
    await button(desk, 'Remove').click();
    await phone.getByRole('heading', { name: 'Start a chat' }).waitFor();
    await desk.getByText('No agent is in this room.').waitFor();
    assert.equal((await owner.client.listRooms()).length, 1);
  });

  describe('on two replicas', () => {
    before(function () {
      requirePostgres(this);
    });

    it('keeps what was typed, sends it once, and catches up, whichever replica is killed', async () => {
      hub = await startSharedHub({ replicas: 2 });
      const [owner, guest] = await Promise.all([addPerson('Owner'), addPerson('Guest')]);
      const page = await signInWithKey(await openHub(hub.url, WIDE), owner.apiKey);
      await write(page, '@Guest first');
      await message(page, 'first').waitFor();
      const roomId = (await guest.client.listRooms())[0]!.id;

      await composer(page).fill('typed before a reload');
      await page.reload();
      await composer(page).getByText('typed before a reload').waitFor();
      await message(page, 'first').waitFor();

      await Promise.all(hub.replicas.map((replica) => replica.kill()));
      await page.getByText('Offline. What you type is kept').waitFor();
      await button(page, 'Send (Enter)').click();
      await page.getByText('Sends once online…').waitFor();
      await checkScreen(page, 'offline-wide');
      await hub.replicas[0]!.restart();
      await message(page, 'typed before a reload').waitFor();

      // The tab is now on the first replica for certain.
      await hub.replicas[1]!.restart();
      await hub.replicas[0]!.kill();
      await guest.client.send(roomId, {
        text: 'meanwhile',
        mentions: [{ id: owner.id, wakes: true }],
        idempotencyKey: 'one',
      });
      await message(page, 'meanwhile').waitFor();
      await write(page, 'last');
      await message(page, 'last').waitFor();
      const { messages } = await guest.client.listMessages(roomId, { limit: 100 });
      assert.deepEqual(
        messages.map(({ text }) => text),
        ['@Guest first', 'typed before a reload', 'meanwhile', 'last'],
      );
    });
  });
});

/** The composer, its attachments and the Markdown that comes back, in the browser app. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import type { Locator, Page } from 'playwright-core';
import { stopRunningServer } from '../../client/sdk/index.ts';
import { insertText, reveal } from '../../client/ui/shell.ts';
import { limits, listRooms, setSetting } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, setTheme, useApp } from '../rig/app.ts';
import { say } from '../rig/model/steps.ts';
import { architect, ARCHITECT, engineer, heardBy, useTeams } from '../rig/team.ts';
import { standInForEditor } from './editor-stand-in.ts';

const field = (page: Page, name = 'Task') => page.getByRole('textbox', { name, exact: true });
const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const message = (page: Page, text: string) => page.getByRole('article').filter({ hasText: text });
/** A notification may cover the room's row. */
const enterRoom = (page: Page) => page.locator('.chat-title').getByText('hello').dispatchEvent('click');
const textFile = (name: string) => ({
  name,
  mimeType: 'text/plain',
  buffer: Buffer.from(`This is ${name}.`),
});

/** The editor's lines, less its placeholder. */
function draftIn(textbox: Locator): Promise<string> {
  return textbox.evaluate((element) =>
    element.querySelector('.cm-placeholder')
      ? ''
      : [...element.children].map((line) => line.textContent).join('\n'),
  );
}

async function attach(page: Page, files: { name: string; mimeType: string; buffer: Buffer }[]) {
  const [chooser] = await Promise.all([
    page.waitForEvent('filechooser'),
    button(page, 'Attach files').click(),
  ]);
  await chooser.setFiles(files);
}

describe('the composer in the browser app', () => {
  useApp();
  const createTeam = useTeams();

  async function openChats(reply = 'Noted.') {
    const band = await createTeam([architect, engineer]);
    band.model.respond(ARCHITECT, () => say(reply));
    const page = await openApp(band, { width: 280 });
    await page.getByText('Start a chat').waitFor();
    return { band, page };
  }

  async function openRoom(reply?: string) {
    const { band, page } = await openChats(reply);
    await field(page).fill('@Architect hello');
    await page.keyboard.press('Enter');
    await page.getByRole('article', { name: 'Message from Architect' }).waitFor();
    return { band, page };
  }

  it('completes mentions outside code, undoes, and sends only on a plain Enter', async () => {
    const { band, page } = await openChats();
    const task = field(page);
    await button(page, 'Mention someone').click();
    await page.getByRole('option', { name: /^Engineer/ }).waitFor();
    await assertAccessible(page);
    await page.keyboard.type('arc');
    await page.getByRole('option', { name: /^Engineer/ }).waitFor({ state: 'detached' });
    for (const inputMethod of [{ isComposing: true }, { keyCode: 229 }]) {
      await task.dispatchEvent('keydown', { key: 'Enter', ...inputMethod });
      assert.equal(await draftIn(task), '@arc');
    }
    await page.keyboard.press('Enter');
    assert.equal(await draftIn(task), '@Architect ');
    await page.keyboard.press('ControlOrMeta+z');
    assert.equal(await draftIn(task), '@arc');
    await page.keyboard.press('ControlOrMeta+Shift+Z');

    await page.keyboard.type('read');
    await task.dispatchEvent('keydown', { key: 'Enter', isComposing: true });
    await task.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
    await page.keyboard.press('Shift+Enter');
    await page.keyboard.type('`@Engineer` and `@Eng');
    assert.deepEqual(await task.locator('.mention').allTextContents(), ['@Architect']);
    await page.keyboard.press('Enter');

    const request = await band.model.waitForRequest(() => true);
    assert.deepEqual(heardBy(request), ['@Architect read\n`@Engineer` and `@Eng']);
    await field(page, 'Message').waitFor();
    await button(page, 'Back to chats').click();
    assert.equal(await draftIn(task), '');
  });

  it('keeps a refused draft, and one for each room, through a reload and a restart', async () => {
    const { band, page } = await openRoom();
    await field(page, 'Message').fill('For the room');
    await button(page, 'Back to chats').click();
    await field(page).fill('@Nobody for the list');
    await page.keyboard.press('Enter');
    await page.getByRole('alert').filter({ hasText: 'Nobody' }).waitFor();
    await page.reload();
    assert.equal(await draftIn(field(page)), '@Nobody for the list');

    // Another `band open` and another browser profile have only what the folder stored.
    const restarted = await openApp(band);
    await field(restarted).getByText('@Nobody for the list').waitFor();
    await restarted.getByText('hello').first().click();
    await field(restarted, 'Message').getByText('For the room').waitFor();
  });

  it('takes text from the editor, also while no composer is on screen', async () => {
    const { page } = await openChats();
    const editor = await standInForEditor(page);
    await page.getByText('Start a chat').waitFor();
    await field(page).fill('Look:');
    editor.notify(reveal, { target: 'agents' });
    await field(page).waitFor({ state: 'detached' });
    editor.notify(insertText, { text: '```ts\r\nconst a = 1;\r\n```' });
    await field(page).and(page.locator(':focus')).getByText('const a').waitFor();
    await page.keyboard.type('Why?');
    assert.equal(await draftIn(field(page)), 'Look:\n\n```ts\nconst a = 1;\n```\nWhy?');
  });

  it('sends once the uploads finish, then shows a thumbnail and saves a copy', async () => {
    const { page } = await openRoom();
    const picture = {
      name: 'screen.png',
      mimeType: 'image/png',
      buffer: await page.screenshot({ caret: 'initial' }),
    };
    await attach(page, [picture, textFile('unwanted.txt')]);
    await button(page, 'Remove unwanted.txt').click();

    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route('**/uploads/*', (route) => released.then(() => route.continue()));
    await attach(page, [textFile('notes.txt')]);
    await page.getByRole('progressbar', { name: 'Uploading notes.txt' }).waitFor();
    await field(page, 'Message').fill('See these');
    await page.keyboard.press('Enter');
    await page.getByRole('status').getByText('Sends once uploaded').waitFor();
    await assertAccessible(page);
    release();

    const sent = message(page, 'See these');
    await sent.locator('img').evaluate((image: HTMLImageElement) => image.decode());
    assert.deepEqual(await sent.locator('.file-chip .clip').allTextContents(), ['screen.png', 'notes.txt']);
    await page.getByRole('list', { name: 'Attached files' }).waitFor({ state: 'detached' });
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      button(page, /^Save notes/).click(),
    ]);
    assert.equal(readFileSync(await download.path(), 'utf8'), 'This is notes.txt.');
  });

  it('refuses to send without a file that failed, and sends after a retry', async () => {
    const { band, page } = await openRoom();
    const server = await band.serverPid();
    process.kill(server, 'SIGSTOP');
    try {
      await Promise.all([page.waitForResponse('**/uploads/*'), attach(page, [textFile('notes.txt')])]);
      await field(page, 'Message').fill('With a file');
      await page.keyboard.press('Enter');
    } finally {
      process.kill(server, 'SIGKILL');
    }
    await page.getByRole('alert').getByText('Not sent: notes.txt did not upload').waitFor();
    assert.equal(await draftIn(field(page, 'Message')), 'With a file');

    await button(page, 'Attach files').and(page.locator('[aria-disabled=false]')).waitFor();
    await assertAccessible(page);
    await button(page, 'Retry notes.txt').click();
    await button(page, 'Retry notes.txt').waitFor({ state: 'detached' });
    await page.keyboard.press('Enter');
    await message(page, 'With a file')
      .getByRole('button', { name: /^Save notes/ })
      .waitFor();
  });

  /** Asks to send a message whose file is still on its way. The result lets the file arrive, or fail. */
  async function sendWhileUploading(page: Page) {
    let release!: (outcome: 'continue' | 'abort') => void;
    const released = new Promise<'continue' | 'abort'>((resolve) => (release = resolve));
    await page.route('**/uploads/*', async (route) => route[await released]());
    await attach(page, [textFile('notes.txt')]);
    await page.getByRole('progressbar', { name: 'Uploading notes.txt' }).waitFor();
    await field(page, 'Message').fill('With a file');
    await page.keyboard.press('Enter');
    await page.getByRole('status').getByText('Sends once uploaded').waitFor();
    return release;
  }

  it('refuses a waiting send whose file vanished, and still says so after a visit to the list', async () => {
    const { page } = await openRoom();
    (await sendWhileUploading(page))('abort');
    const refusal = page.getByRole('alert').getByText('Not sent: notes.txt could not be attached');
    await refusal.waitFor();
    await button(page, 'Back to chats').click();
    await enterRoom(page);
    await refusal.waitFor();
    assert.equal(await draftIn(field(page, 'Message')), 'With a file');
    assert.equal(await message(page, 'With a file').count(), 0);
  });

  it('goes on with a waiting send after the room is left', async () => {
    const { band, page } = await openRoom();
    const release = await sendWhileUploading(page);
    await button(page, 'Back to chats').click();
    await field(page).waitFor();
    release('continue');
    await band.model.waitForRequest((request) => heardBy(request).includes('With a file'));
    await enterRoom(page);
    await button(page, /^Save notes/).waitFor();
  });

  it('brings back an uploaded file after a restart', async () => {
    const { band, page } = await openRoom();
    await attach(page, [textFile('notes.txt')]);
    await button(page, 'Remove notes.txt').waitFor();
    await page.getByRole('progressbar', { name: 'Uploading notes.txt' }).waitFor({ state: 'detached' });
    const restarted = await openApp(band);
    await enterRoom(restarted);
    await button(restarted, 'Remove notes.txt').waitFor();
    await button(restarted, 'Send (Enter)').click();
    await button(restarted, /^Save notes/).waitFor();
  });

  it("shows another tab's draft on getting the focus", async () => {
    const { band, page } = await openChats();
    const other = await openApp(band);
    await field(other).fill('@Nobody from the other tab');
    // A refused send has stored its draft.
    await other.keyboard.press('Enter');
    await other.getByRole('alert').filter({ hasText: 'Nobody' }).waitFor();
    // The two windows store and read on their own, so the first look may come too early.
    while ((await draftIn(field(page))) === '') await page.evaluate("dispatchEvent(new Event('focus'))");
    assert.equal(await draftIn(field(page)), '@Nobody from the other tab');
  });

  it('puts a local link in the draft where the hub takes no uploads', async () => {
    const band = await createTeam([architect]);
    band.model.respond(ARCHITECT, () => say('Noted.'));
    await (await band.connect()).request(setSetting, { key: 'hub.fileTransfer', value: false });
    await stopRunningServer({ home: band.bandHome, environment: band.environment });
    const page = await openApp(band);
    await page.getByText('Start a chat').waitFor();
    await field(page).fill('@Architect hello');
    await page.keyboard.press('Enter');
    await field(page, 'Message').waitFor();
    await attach(page, [textFile('notes.txt')]);
    await field(page, 'Message').getByText('file:').waitFor();
    const link = /^\[notes\.txt\]\(<(file:.+)>\)\n$/.exec(await draftIn(field(page, 'Message')));
    assert.equal(readFileSync(new URL(link![1]!), 'utf8'), 'This is notes.txt.');
    assert.equal(await button(page, 'Remove notes.txt').count(), 0);
  });

  it('names the file that a limit kept out', async () => {
    const { page } = await openRoom();
    await attach(
      page,
      Array.from({ length: limits.attachments + 1 }, (_, index) => textFile(`${index}.txt`)),
    );
    await page.getByRole('alert').getByText('10.txt was left out').waitFor();
    assert.equal(await button(page, /^Remove \d/).count(), limits.attachments);
  });

  it('colours and copies code, and opens a file from the keyboard', async () => {
    const code = "// Why\nexport function f(): string {\n  return { key: 'a' + 1 };\n}";
    const { band, page } = await openRoom(
      `Ask @Architect about \`src/a.ts:3:7\` at 12:30.\n\n\`\`\`ts\n${code}\n\`\`\``,
    );
    const editor = await standInForEditor(page);
    const reply = message(page, 'about');
    await reply.locator('.hljs-keyword').first().waitFor();
    assert.deepEqual(await reply.locator('.mention').allTextContents(), ['@Architect']);

    const { rooms } = await (await band.connect()).request(listRooms, {});
    assert.deepEqual(await editor.opened(() => reply.getByRole('link').press('Enter')), {
      roomId: rooms[0]!.id,
      path: 'src/a.ts',
      line: 3,
      column: 7,
    });

    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button(page, 'Copy code').press('Enter');
    await button(page, 'Copied').waitFor();
    assert.equal(await page.evaluate('navigator.clipboard.readText()'), code);
    for (const theme of ['light', 'dark', 'high-contrast', 'high-contrast-light'] as const) {
      await setTheme(page, theme);
      await assertAccessible(page);
    }
  });
});

/** What VS Code adds around the sidebar: notifications, the status bar, editors, file dialogs and settings. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { findPackageRoot } from '../../client/sdk/index.ts';
import * as protocol from '../../server/protocol/index.ts';
import { editFile, hold, roomTool, runCommand, say } from '../rig/model/steps.ts';
import { useVsCode } from './suite.ts';

const ARCHITECT = 'You are Architect,';
const ENGINEER = 'You are Engineer,';

describe('the VS Code window around the sidebar', () => {
  const startMachine = useVsCode();

  it('leads from the first run through an approval and a mention to the changed line', async () => {
    const { band, openWindow } = await startMachine({ files: { 'list.txt': 'one\ntwo\nthree\n' } });
    const edit = hold(editFile('list.txt', 'three', 'four'));
    const report = hold(say('See list.txt:3:2, not ../notes.txt:1. [Go](command:band.showOutput)'));
    band.model.script(ENGINEER, [edit, report]);
    const window = await openWindow();
    const { page } = window;

    await window.runCommand('Welcome: Open Walkthrough...');
    await window.pick('Get started with Band');
    const media = page.frameLocator('iframe.webview.ready').frameLocator('#active-frame');
    await media.getByText('A team from the tools you have').waitFor({ state: 'attached' });
    await page.getByRole('button', { name: 'Open Band' }).click();
    await window.sidebar.getByLabel('Team').getByText('Codex').first().waitFor();
    await window.runCommand('View: Close All Editors');
    await window.button('Set up the team').click();
    await window.sidebar.getByRole('heading', { name: 'Start a chat' }).waitFor();
    await window.send('@Engineer change the last line.');
    await edit.reached;
    await window.status('Band: Working').waitFor();

    await window.runCommand('View: Show Explorer');
    edit.release();
    await window.openToast('Engineer asks: Edit list.txt');
    await window.focused(window.button('Allow once')).waitFor();
    await window.status('Band: Needs you').waitFor();

    await window.button('Open in diff editor').click();
    const tab = page.getByRole('tab', { name: /list\.txt \(proposed by Engineer\)/ });
    await tab.waitFor();
    await page.locator('.monaco-diff-editor .modified .view-lines', { hasText: /one.*two.*four/s }).waitFor();
    assert.equal(band.project.read('list.txt'), 'one\ntwo\nthree\n');
    await window.button('Allow once').click();
    await tab.waitFor({ state: 'detached' });
    await report.reached;
    assert.equal(band.project.read('list.txt'), 'one\ntwo\nfour\n');

    await window.runCommand('View: Show Explorer');
    report.release();
    await window.toast('[Go] (command:band.showOutput)').waitFor();
    await window.badge.getByText('1').waitFor();
    await window.openToast('Engineer: ');
    const message = window.message('Engineer', 'See list.txt');
    await window.focused(message).waitFor();
    assert.equal((await (await band.connect()).request(protocol.listRooms, {})).rooms[0]?.unread, 1);

    await message.getByText('../notes.txt:1').click();
    await window.sidebar.getByText("is outside this chat's folder").waitFor();
    await message.getByText('list.txt:3:2').click();
    await window.status('Ln 3, Col 2').waitFor();
  });

  it('carries a selection and attachments to an agent, and saves a copy', async () => {
    const files = {
      'data.json': '{\n  "owner": "@Engineer"\n  "size": 2\n}\n',
      'notes.txt': 'The word is plum.',
    };
    const { band, openWindow } = await startMachine({ files });
    const picture = join(band.project.path, 'picture.png');
    fs.copyFileSync(join(findPackageRoot(), 'client/vscode/media/icon.png'), picture);
    band.model.script(ARCHITECT, [
      say('A comma is missing.'),
      ({ latestInput }) =>
        roomTool('read_attachment', { id: /attachment="(\S+) notes/.exec(latestInput)![1] }),
      ({ latestInput }) => say(`I read: ${/The word is \w+/.exec(latestInput)![0]}.`),
    ]);
    const window = await openWindow();
    const { page } = window;

    await page.getByRole('treeitem', { name: 'data.json' }).dblclick();
    await page.locator('.squiggly-error').waitFor();
    for (const key of ['ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowDown']) await page.keyboard.press(key);
    await window.runCommand('Band: Send Selection to Chat');
    await window.focused(window.composer).getByText('data.json:2-3').waitFor();
    await page.keyboard.type('What is wrong?');
    await page.keyboard.press('Enter');
    await window.message('Architect', 'A comma is missing.').waitFor();
    assert.match(
      band.model.requestsFrom(ARCHITECT)[0]!.latestInput,
      /`data\.json:2-3`\n```json\n.*@Engineer.*\n.*size.*\n```\nProblems:\n```text\n3:3 error: Expected comma.*\n```\s+What is wrong\?/,
    );

    for (const name of ['notes.txt', 'picture.png']) {
      await window.button('Attach files').click();
      await window.choosePath(join(band.project.path, name));
      await window.button(`Remove ${name}`).waitFor();
    }
    await window.send('Read these.');
    await window.message('Architect', 'I read: The word is plum.').waitFor();
    assert.equal(band.model.requestsFrom(ENGINEER).length, 0);

    const chip = window.sidebar.getByRole('button', { name: 'Save picture.png' });
    const loaded = await chip.locator('img').evaluate(async (thumbnail: HTMLImageElement) => {
      const outsideCache = new Image();
      outsideCache.src = document
        .querySelector('script[src]')!
        .getAttribute('src')!
        .replace('main.js', 'icon.png');
      const outcomes = await Promise.allSettled([thumbnail.decode(), outsideCache.decode()]);
      return outcomes.map(({ status }) => status);
    });
    assert.deepEqual(loaded, ['fulfilled', 'rejected']);

    await chip.click();
    await Promise.all([
      written(band.project.path, 'copy.png'),
      window.choosePath(join(band.project.path, 'copy.png')),
    ]);
    assert.deepEqual(fs.readFileSync(join(band.project.path, 'copy.png')), fs.readFileSync(picture));
  });

  it('asks only the hosting window, and tells the next one when that has closed', async () => {
    const { band, openWindow } = await startMachine();
    const command = hold(runCommand('touch first.txt'));
    band.model.script(ENGINEER, [command, runCommand('touch second.txt')]);
    const host = await openWindow();
    await host.openBand();
    await host.send('@Engineer make two files.');
    await command.reached;
    await host.runCommand('View: Show Explorer');
    const other = await openWindow();
    await other.openBand();
    await other.status('Band: Working').waitFor();

    command.release();
    await host.toast('Engineer asks: Run touch first.txt').waitFor();
    await other.status('Band: Needs you').click();
    const card = other.card('Engineer wants to run a command');
    await card.getByText('Another window or terminal runs this room').waitFor();
    assert.equal(await card.getByRole('button', { name: /Allow|Deny/ }).count(), 0);
    assert.equal(await other.toast('Engineer asks').count(), 0);

    await host.openToast('touch first.txt');
    await host.focused(host.button('Allow once')).waitFor();
    await host.page.keyboard.press('Enter');
    await card.getByText('touch second.txt', { exact: true }).waitFor();
    assert.equal(band.project.exists('first.txt'), true);
    assert.equal(await host.toast('touch second.txt').count(), 0);

    // The sidebar stays closed from here on, and the server's crash takes the approval with it.
    await other.page.close();
    await host.runCommand('View: Show Explorer');
    await host.reload();
    await host.toast('Engineer asks: Run touch second.txt').waitFor();
    await host.badge.getByText('1').waitFor();
    await band.killServer();
    await host.openToast('Engineer was waiting for your approval');
    await host.sidebar.getByText('make two files').first().waitFor();
    assert.equal(band.project.exists('second.txt'), false);

    // This time the window closes, and the server is gone before the next one opens.
    band.model.script(ENGINEER, [runCommand('touch third.txt')]);
    await host.sidebar.getByRole('button', { name: 'Start', exact: true }).click();
    await host.status('Band: Needs you').waitFor();
    await host.runCommand('View: Show Explorer');
    await host.page.goto('about:blank');
    await band.run(['server', 'stop']);
    await (await openWindow()).toast('Engineer was waiting for your approval').waitFor();
  });

  it('writes a changed setting through, and no other', async () => {
    const { band, openWindow } = await startMachine({ tools: [] });
    await band.run(['config', 'set', 'agents.reloadGraceSeconds', '77']);
    const window = await openWindow();
    const setting = (name: string) => window.page.getByRole('checkbox', { name: `band.${name}` });
    await window.runCommand('Band: Open Settings');
    await Promise.all([written(band.bandHome, 'settings.json'), setting('agents.keepRunning').click()]);
    const client = await band.connect();
    const values = async () =>
      (await client.request(protocol.getSettings, { key: 'agents' })).settings
        .filter(({ key }) => /keepRunning|reloadGraceSeconds/.test(key))
        .map(({ value }) => value);
    assert.deepEqual(await values(), [true, 77]);

    await window.openBand();
    await window.sidebar.getByLabel('Team').waitFor();
    await Promise.all([written(band.bandHome, 'settings.json'), setting('agents.keepRunning').click()]);
    assert.deepEqual(await values(), [false, 77]);
  });
});

/** Band moves a finished file into place, so it is whole as soon as its name appears. */
async function written(folder: string, name: string): Promise<void> {
  for await (const { filename } of fs.promises.watch(folder, { persistent: false })) {
    if (filename === name) return;
  }
}

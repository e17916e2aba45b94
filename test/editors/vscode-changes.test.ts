/** Changes in VS Code's own diff editor, comments on their lines, and undo. */
import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import * as protocol from '../../server/protocol/index.ts';
import { hold, roomTool, runCommand, say } from '../rig/model/steps.ts';
import { ENGINEER, engineer, watchRoom } from '../rig/team.ts';
import { useVsCode } from './suite.ts';

const ODD_NAME = 'né #1 ?50%.txt';
const files = { 'list.txt': 'one\ntwo\nthree\n', 'old.txt': 'moved\n', 'gone.txt': 'farewell\n' };

describe('changes in VS Code', () => {
  const startMachine = useVsCode();

  it('lead from unverified work through the diff editor and a comment to an undo', async () => {
    const { band, openWindow } = await startMachine({ files });
    const client = await band.connect();
    await client.request(protocol.addAgent, { ...engineer, harness: 'claude-code', permission: 'full' });
    await client.request(protocol.setSetting, { key: 'checks.returns', value: 1 });
    const work = hold(
      runCommand(
        `printf 'one\\ntwo\\nfour\\n' > list.txt; mv old.txt new.txt; rm gone.txt; ` +
          `printf 'a\\0b' > logo.bin; echo hello > '${ODD_NAME}'`,
      ),
    );
    band.model.script(ENGINEER, [
      roomTool('create_task', { subject: 'Tidy up', assignee: 'Engineer' }),
      work,
    ]);
    band.model.respond(ENGINEER, () => say('All tests pass.'));
    const window = await openWindow();
    const { page } = window;
    // Wide enough for the two sides to stand side by side.
    await page.setViewportSize({ width: 1500, height: 1100 });
    await window.openBand();
    await window.send('@Engineer tidy up.');
    await work.reached;
    const room = await watchRoom(client, (await client.request(protocol.listRooms, {})).rooms[0]!.id);
    await client.request(protocol.setChecks, { roomId: room.id, commands: ['grep -q three list.txt'] });

    await window.runCommand('View: Show Explorer');
    work.release();
    await window.status('Band: Needs you').waitFor();
    await window.openToast('not verified');
    await window.sidebar.getByText(protocol.resultTitles.unverified).first().waitFor();

    const entry = (name: string) => page.locator('.multiDiffEntry', { hasText: name });
    await window.button('View these changes').click();
    await page.getByRole('tab', { name: "Engineer's turn" }).waitFor();
    await entry('new.txt').getByText('old.txt').waitFor();
    await window.runCommand('Band: Show Changes...');
    await window.pick('Task 1');
    await page.getByRole('tab', { name: /Task #?1/ }).waitFor();
    await entry('list.txt').locator('.modified').getByText('four').waitFor();
    await window.runCommand('Band: Show Changes...');
    await window.pick('The latest request');
    await page.getByRole('tab', { name: 'Latest request' }).waitFor();
    await entry('gone.txt').locator('.original').getByText('farewell').waitFor();
    await entry('logo.bin').getByText('A binary file').waitFor();

    const thread = (text: string) => page.locator('.review-widget', { hasText: text });
    /** As with a mouse: a drag along the gutter, from one line to another. */
    const comment = async (side: 'original' | 'modified', [first, last]: [string, string], text: string) => {
      const editor = entry('list.txt').locator(`.editor.${side}`);
      const gutter = await boxOf(editor.locator('.comment-range-glyph').first());
      const pointAt = async (line: string) => {
        const { y, height } = await boxOf(editor.locator('.view-line').getByText(line));
        await page.mouse.move(gutter.x + 2, y + height / 2, { steps: 2 });
      };
      await pointAt(first);
      await page.mouse.down();
      await pointAt(last);
      await page.mouse.up();
      await page.locator('.review-widget .comment-form .monaco-editor.focused').waitFor();
      await page.keyboard.insertText(text);
      await thread(text.slice(0, 3)).getByRole('button', { name: 'Send to Chat' }).click();
    };
    const posted = async (words: string) =>
      (await room.until(() => room.messages().find(({ text }) => text.includes(words)))).text;

    await comment('original', ['two', 'three'], 'Keep these.');
    await thread('Keep these.').getByText('Sent to Engineer').waitFor();
    assert.match(await posted('Keep these.'), /earlier `list\.txt:2-3`\n```\ntwo\nthree\n```/);
    await room.rest();
    await comment('modified', ['four', 'four'], '@Enginer why four?');
    await window.toast('Your comment was not sent').waitFor();
    await window.reload();
    await thread('Not sent').locator('.edit-textarea .view-line', { hasText: 'why' }).click();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.insertText('Why four?');
    // The file moves on under the open editor, and the comment follows its line.
    band.project.write('list.txt', 'zero\none\ntwo\nfour\n');
    await thread('Not sent').getByRole('button', { name: 'Send Again' }).click();
    await thread('Why four?').getByText('Sent to Engineer').waitFor();
    assert.match(await posted('Why four?'), /`list\.txt:4`\n```\nfour\n```/);
    await room.rest();

    const undo = async () => {
      await window.runCommand('Band: Undo a Turn...');
      await window.pick('Engineer changed 5 files');
      await page.getByRole('dialog').getByRole('button', { name: 'Undo', exact: true }).click();
    };
    band.project.write('list.txt', 'zero\none\ntwo\nfive\n');
    await undo();
    await page.locator('.view-lines', { hasText: /list\.txt:.*<<<<<<<.*five/s }).waitFor();
    assert.equal(band.project.exists('new.txt'), true);

    await window.button(ODD_NAME).last().click();
    await page.getByRole('tab', { name: `${ODD_NAME} (added, +1 -0)` }).waitFor();
    await page.locator('.monaco-diff-editor .modified .view-lines', { hasText: 'hello' }).waitFor();

    band.project.write('list.txt', 'zero\none\ntwo\nfour\n');
    await undo();
    await window.toast('Undone: Engineer changed 5 files').waitFor();
    assert.equal(band.project.read('list.txt'), 'zero\none\ntwo\nthree\n');
  });
});

/** The editor replaces its elements as it draws, and one that has just gone has no box. */
async function boxOf(element: Locator) {
  await element.waitFor();
  return (await element.boundingBox()) ?? boxOf(element);
}

/** Approval cards in the browser app, answered from the keyboard. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { reveal } from '../../client/ui/shell.ts';
import { listApprovals } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp } from '../rig/app.ts';
import { rawTool, runCommand, say, writeFile, type Step } from '../rig/model/steps.ts';
import { ENGINEER, engineer, useTeams } from '../rig/team.ts';
import { standInForEditor } from './editor-stand-in.ts';

const card = (page: Page, wish: string) => page.getByRole('region', { name: `Engineer ${wish}` });
const focused = (page: Page, name: string) =>
  page.getByRole('button', { name, exact: true }).and(page.locator(':focus'));

/** From the composer or the card, whichever has the focus. */
async function pressByKeyboard(page: Page, name: string) {
  for (let presses = 0; (await focused(page, name).count()) === 0; presses++) {
    assert.ok(presses < 40, `Tab does not reach "${name}".`);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
}

describe('approval cards in the browser app', () => {
  useApp();
  const createTeam = useTeams();

  async function prepare(steps: Step[]) {
    const band = await createTeam([{ ...engineer, harness: 'claude-code' }]);
    band.model.script(ENGINEER, [...steps, say('All done.')]);
    const page = await openApp(band, { width: 280 });
    const start = async () => {
      await page.getByText('Start a chat').waitFor();
      await page.getByRole('textbox', { name: 'Task' }).fill('Begin');
      await page.keyboard.press('Enter');
    };
    const done = () => page.getByRole('article').getByText('All done.').waitFor();
    return { band, page, start, done };
  }

  it('shows the exact command, and the diff with its hidden lines counted', async () => {
    const command = 'echo "<b>*one*</b>"  > one.txt';
    const { band, page, start, done } = await prepare([
      runCommand(command),
      writeFile('long.txt', 'line\n'.repeat(1200)),
    ]);
    await start();
    assert.equal(await card(page, 'wants to run a command').locator('pre').textContent(), command);
    await assertAccessible(page);
    await pressByKeyboard(page, 'Allow once');

    const edit = card(page, 'wants to change a file');
    await edit.waitFor();
    assert.equal(await edit.getByRole('button', { name: 'Open in diff editor' }).count(), 0);
    await pressByKeyboard(page, 'Show more (201 not shown)');
    await edit.locator('.added').nth(1199).waitFor();
    await pressByKeyboard(page, 'Deny…');
    await page.getByLabel('Reason').and(page.locator(':focus')).waitFor();
    await page.keyboard.type('Too long');
    await page.keyboard.press('Enter');

    await done();
    assert.equal(band.project.read('one.txt'), '<b>*one*</b>\n');
    assert.equal(band.project.exists('long.txt'), false);
    assert.match(JSON.stringify(band.model.requests.at(-1)!.body), /Too long/);
  });

  it('opens the diff editor, and puts the focus on Allow each time that the window asks', async () => {
    const { band, page, start, done } = await prepare([writeFile('a.txt', 'one\n')]);
    const editor = await standInForEditor(page);
    await start();
    await card(page, 'wants to change a file').waitFor();
    const { approvals } = await (await band.connect()).request(listApprovals, {});
    const { id: approvalId, roomId } = approvals[0]!;
    assert.deepEqual(await editor.opened(() => pressByKeyboard(page, 'Open in diff editor')), {
      approvalId,
      path: join(band.project.path, 'a.txt'),
    });
    for (const theme of ['light', 'dark', 'high-contrast'] as const) {
      await setTheme(page, theme);
      await assertAccessible(page);
    }

    await page.getByRole('button', { name: 'Back to chats' }).click();
    editor.notify(reveal, { target: 'approval', roomId, approvalId });
    await focused(page, 'Allow once').waitFor();
    await page.getByRole('textbox', { name: 'Message' }).focus();
    editor.notify(reveal, { target: 'approval', roomId, approvalId });
    await focused(page, 'Allow once').waitFor();
    await page.keyboard.press('Enter');
    await done();
    assert.equal(band.project.read('a.txt'), 'one\n');
  });

  it('takes the answer to a question, and shows a plan as Markdown', async () => {
    const options = ['Tabs', 'Spaces'].map((label) => ({ label, description: `Indent with ${label}` }));
    const { band, page, start, done } = await prepare([
      rawTool('AskUserQuestion', {
        questions: [{ question: 'Indent?', header: 'Style', options, multiSelect: false }],
      }),
      rawTool('EnterPlanMode', {}),
      (request) => writeFile(/\S+\/plans\/\S+\.md/.exec(request.latestInput)![0], '1. Read\n2. **Write**\n'),
      rawTool('ExitPlanMode', {}),
    ]);
    await start();
    await card(page, 'has a question').getByRole('radio').first().press('ArrowDown');
    await assertAccessible(page);
    await page.keyboard.press('Enter');

    const plan = card(page, 'proposes a plan');
    assert.equal(await plan.locator('li strong').textContent(), 'Write');
    await assertAccessible(page);
    await pressByKeyboard(page, 'Allow');
    await done();
    assert.match(band.model.requests[1]!.latestInput, /"Indent\?"="Spaces"/);
  });

  it('keeps its buttons and the composer in a short, narrow view', async () => {
    const { page, start } = await prepare([writeFile('long.txt', 'line\n'.repeat(200))]);
    await page.setViewportSize({ width: 280, height: 520 });
    await start();
    for (const name of ['Always in this folder', 'Attach files']) {
      await card(page, 'wants to change a file').waitFor();
      const box = (await page.getByRole('button', { name }).boundingBox())!;
      assert.ok(box.y + box.height <= 520, `${name} is in sight.`);
    }
    await screenshot(page, 'short-approval');
  });
});

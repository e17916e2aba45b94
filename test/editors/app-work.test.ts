/** Checks, reviews, results, changes, budgets and worktrees in the browser app, with the real server, tools and git. */
import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { resultTitles, setSetting, type ResultEntry } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, useApp } from '../rig/app.ts';
import { files as medianFiles } from '../rig/fix-the-test.ts';
import { hold, roomTool, runCommand, say, withUsage, writeFile } from '../rig/model/steps.ts';
import { ARCHITECT, architect, ENGINEER, engineer, longCommand, useTeams } from '../rig/team.ts';
import { RoomPage } from './room-page.ts';

const SIDEBAR = { width: 280, height: 800 };
const writer = { ...engineer, harness: 'claude-code', permission: 'full' } as const;

class WorkPage extends RoomPage {
  readonly dialog = this.page.locator('dialog[open]');

  card(status: ResultEntry['status']): Locator {
    return this.page
      .getByRole('article', { name: 'Result' })
      .filter({ hasText: resultTitles[status] })
      .last();
  }

  async choose(item: string): Promise<void> {
    await this.button('Changes, checks and budget').click();
    await this.page.getByRole('menuitem', { name: item }).click();
  }

  async confirm(verb: string): Promise<void> {
    await this.dialog.getByRole('button', { name: verb, exact: true }).click();
  }

  async hasFocus(control: Locator): Promise<void> {
    await control.and(this.page.locator(':focus')).waitFor();
  }
}

async function checkScreen(page: Page, name: string): Promise<void> {
  await assertAccessible(page);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth > innerWidth'), false);
  await screenshot(page, `work-${name}`);
}

describe('a room’s work in the app', () => {
  useApp();
  const makeTeam = useTeams();

  it('goes from a new room’s checks through a failure and a review to a verified result, a comment and undo', async () => {
    const band = await makeTeam([architect, writer], { files: medianFiles });
    const gate = longCommand(band);
    band.project.write('lint.sh', `${gate.text}\n`);
    band.model.script(ARCHITECT, [
      roomTool('create_task', { subject: 'Fix the sort', assignee: 'Engineer' }),
      say('@Engineer task #1 is yours.'),
      roomTool('get_changes'),
      roomTool('review', { verdict: 'approve', text: 'It sorts a **copy**, numerically.' }),
      roomTool('update_task', { number: 1, status: 'completed' }),
      say('The median is fixed.'),
    ]);
    const mend = hold(
      runCommand(`sed -i 's/sort()/sort((a, b) => a - b)/' median.js; echo Fixed. > NEWS.md`),
    );
    band.model.script(ENGINEER, [
      roomTool('update_task', { number: 1, status: 'in_progress' }),
      runCommand(`sed -i 's/values.sort/[...values].sort/' median.js`),
      roomTool('run_checks'),
      mend,
      roomTool('run_checks'),
      say('It sorts numerically now.'),
    ]);
    const page = await openApp(band, SIDEBAR);
    const room = new WorkPage(page);

    await room.button('Checks and budget').click();
    await room.hasFocus(page.getByLabel('Check 1', { exact: true }));
    await page.keyboard.type('sh lint.sh');
    await checkScreen(page, 'new-room');
    await room.button('Add the check npm test').click();
    await page.getByLabel('Dollars').fill('1,5');
    await page.keyboard.press('Enter');
    await room.dialog.getByRole('alert').getByText('“1,5” is not a limit in dollars').waitFor();
    await page.getByLabel('Dollars').fill('$5');
    await page.keyboard.press('Enter');
    await room.hasFocus(room.button('Checks and budget: 2 checks · $5.00'));
    await checkScreen(page, 'new-room-set');
    await room.send('Fix the median.');

    const runs = page.getByRole('article', { name: 'Checks' });
    await runs.getByText('Checks are running').waitFor();
    await runs.getByText(/sh lint\.sh\s+running/).waitFor();
    await checkScreen(page, 'checks-running');
    writeFileSync(gate.releaseFile, '');
    await runs.locator('pre', { hasText: 'fail 1' }).waitFor();
    await runs.getByText(/npm test\s+failed with exit code 1/).waitFor();
    await checkScreen(page, 'checks-failed');
    mend.release();

    const card = room.card('verified');
    await card.waitFor();
    assert.match(
      await card.innerText(),
      /Checks\s+passed.*npm test.*approved by Architect.*2 files, \+2\s-1.*\$0\.\d\d/s,
    );
    await runs.getByText('Checks passed').waitFor();
    await page.getByText('Architect approved the work of Engineer').click();
    await page.getByRole('article', { name: 'Review by Architect' }).locator('strong').waitFor();
    await room.button(/^Budget .* of \$5\.00/).waitFor();
    await room.scrollBy(2000);
    await checkScreen(page, 'verified');

    await room.button(/^Tasks/).click();
    await page.getByText('#1 · Engineer').click();
    await room.button('View changes of task 1').click();
    await room.dialog.locator('.added', { hasText: 'Fixed.' }).waitFor();
    await page.keyboard.press('Escape');
    await room.hasFocus(room.button('View changes of task 1'));
    await room.button(/^Tasks/).click();

    band.model.script(ENGINEER, [say('So that the caller’s array keeps its order.')]);
    const turn = page.getByRole('article', { name: 'Changes by Engineer' });
    await turn.getByRole('button', { name: 'View these changes' }).click();
    const file = room.dialog.locator('.diff', { hasText: 'median.js' });
    await file.getByRole('button', { name: 'Comment on line 1' }).focus();
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await room.hasFocus(page.getByLabel('Your comment on line 2'));
    await page.keyboard.type('Why a copy?');
    await checkScreen(page, 'changes');
    await page.keyboard.press('Enter');
    await file.getByText('Sent to Engineer').waitFor();
    await room.hasFocus(file.getByRole('button', { name: 'Comment on line 2' }));
    await page.keyboard.press('Escape');
    await room.message('keeps its order').waitFor();
    assert.match(await room.message('Why a copy?').innerText(), /median\.js:2.*\[\.\.\.values\]/s);
    await checkScreen(page, 'comment');

    const fixed = band.project.read('median.js');
    band.project.write('median.js', fixed.replace('a - b', 'b - a'));
    const undo = turn.getByRole('button', { name: 'Undo these changes' });
    await undo.click();
    await room.hasFocus(room.button('Cancel'));
    await checkScreen(page, 'undo');
    await room.confirm('Undo');
    await room.dialog.locator('pre', { hasText: /<<<<<<<.*b - a/s }).waitFor();
    await checkScreen(page, 'conflict');
    await page.keyboard.press('Escape');
    await room.hasFocus(undo);
    assert.equal(band.project.exists('NEWS.md'), true);

    band.project.write('median.js', `${fixed}// Mine.\n`);
    await undo.click();
    await room.confirm('Undo');
    await turn.getByText('(undone)').waitFor();
    assert.equal(band.project.read('median.js'), `${medianFiles['median.js']}// Mine.\n`);
    assert.equal(band.project.exists('NEWS.md'), false);
    await checkScreen(page, 'undone');
  });

  it('says what is unchecked or unverified, whatever the agent claims, until the person accepts it', async () => {
    const band = await makeTeam([writer], { files: medianFiles });
    await (await band.connect()).request(setSetting, { key: 'checks.returns', value: 1 });
    band.model.script(ENGINEER, [writeFile('a.txt', 'a\n'), say('Written.'), writeFile('b.txt', 'b\n')]);
    band.model.respond(ENGINEER, () => say('All tests pass.'));
    const page = await openApp(band, SIDEBAR);
    const room = new WorkPage(page);
    await room.send('Write a.');
    await room.card('unchecked').waitFor();
    await checkScreen(page, 'unchecked');
    await room.button('Add the check npm test').click();
    await room.button('Added the check npm test').waitFor();
    await room.choose('Checks…');
    assert.equal(await page.getByLabel('Check 1', { exact: true }).inputValue(), 'npm test');
    await page.getByLabel('Check 2', { exact: true }).fill('test -f b.txt');
    await checkScreen(page, 'checks-form');
    await room.confirm('Save');
    await room.hasFocus(room.button('Changes, checks and budget'));

    await room.send('Write b.');
    await room.card('unverified').waitFor();
    assert.match(await room.card('unverified').innerText(), /npm test\s+failed.*test -f b\.txt\s+skipped/s);
    const banner = page.locator('.banner', { has: room.button('Accept as it is') });
    await checkScreen(page, 'unverified');
    await room.button('Back to chats').click();
    await checkScreen(page, 'list');
    await room.open('Write a.');
    await room.button('Accept as it is').click();
    assert.match(await room.dialog.innerText(), /npm test.* failed with exit code 1/);
    assert.doesNotMatch(await room.dialog.innerText(), /band accept/);
    await checkScreen(page, 'accept');
    await room.confirm('Accept');
    await room.card('accepted').getByText('it is not verified').waitFor();
    await banner.waitFor({ state: 'detached' });
    await room.hasFocus(room.composer);
    await checkScreen(page, 'accepted');
  });

  it('warns of an unpriced model and a silent turn, pauses at a budget, and says what is off outside git', async () => {
    const band = await makeTeam([{ ...writer, harness: 'codex', model: 'mystery' }]);
    rmSync(join(band.project.path, '.git'), { recursive: true });
    await (await band.connect()).request(setSetting, { key: 'agents.stallSeconds', value: 1 });
    const usage = { inputTokens: 6000, cachedInputTokens: 0, outputTokens: 0 };
    const first = hold(withUsage(say('Which file?'), usage));
    band.model.script(ENGINEER, [first, runCommand('touch a.txt'), say('Written.')]);
    const page = await openApp(band, SIDEBAR);
    const room = new WorkPage(page);
    await room.button('Checks and budget').click();
    await page.getByLabel('Check 1', { exact: true }).fill('test -f a.txt');
    await page.getByLabel('Dollars').fill('1');
    await page.getByLabel('Tokens').fill('5,000');
    await room.confirm('Save');
    await room.send('Write a file.');
    await room.timeline.getByText(/no price for Engineer.s model/).waitFor();
    await room.timeline.getByText('Engineer has been silent').first().waitFor();
    await checkScreen(page, 'stall');
    await (await band.connect()).request(setSetting, { key: 'agents.stallSeconds', value: 0 });
    first.release();
    await room.message('Which file?').waitFor();

    await room.send('a.txt');
    const banner = page.locator('.banner', { has: room.button('Raise budget') });
    await banner.getByText('6,000').waitFor();
    assert.doesNotMatch(await banner.innerText(), /band budget/);
    await room.button(/^Budget/).click();
    const meters = await page.getByRole('meter').all();
    assert.deepEqual(await Promise.all(meters.map((meter) => meter.getAttribute('aria-valuetext'))), [
      '$0.00+ of $1.00',
      '6,000 of 5,000 tokens',
    ]);
    await checkScreen(page, 'paused');
    await room.button('Raise budget').click();
    await room.hasFocus(page.getByRole('group', { name: 'This room' }).getByLabel('Tokens'));
    await checkScreen(page, 'budget-form');
    await page.keyboard.type('50000');
    await page.keyboard.press('Enter');
    await room.card('verified').getByText(/git/i).first().waitFor();
    await room.hasFocus(room.composer);
    await checkScreen(page, 'outside-git');
    await room.choose('View changes');
    await room.dialog.getByText(/git/i).waitFor();
    await checkScreen(page, 'outside-git-view');
  });

  it('shows who works in a worktree, its approvals with paths from there, and its work until that lands', async () => {
    const band = await makeTeam([
      { ...writer, permission: 'ask' },
      { ...writer, name: 'Tester' },
    ]);
    band.model.script(ENGINEER, [writeFile('src/a.txt', 'a\n'), say('Written.')]);
    band.model.respond(ENGINEER, () => say('All tests pass.'));
    band.model.respond('You are Tester,', () => say('Nothing to test yet.'));
    await (await band.connect()).request(setSetting, { key: 'checks.returns', value: 1 });
    const page = await openApp(band, SIDEBAR);
    const room = new WorkPage(page);
    await room.button('Checks and budget').click();
    await page.getByLabel('Check 1', { exact: true }).fill('test -f b.txt');
    await room.confirm('Save');
    await room.send('@Engineer @Tester write a file.');

    const approval = page.getByRole('region', { name: 'Engineer wants to change a file' });
    await approval.getByText('It works in its own worktree').waitFor();
    await page
      .getByRole('list', { name: 'Agents' })
      .getByRole('img', { name: 'Works in a worktree' })
      .first()
      .waitFor();
    assert.match(await approval.locator('.diff-file').innerText(), /^src\/a\.txt/);
    await checkScreen(page, 'worktree-approval');
    await room.button('Allow once').click();

    await room.card('unverified').waitFor();
    await checkScreen(page, 'worktrees');
    const unlanded = room.button('View unlanded work of Engineer');
    await unlanded.click();
    await room.dialog.locator('.diff', { hasText: 'src/a.txt' }).locator('.added').waitFor();
    await page.keyboard.press('Escape');
    assert.equal(band.project.exists('src/a.txt'), false);
    await room.button('Accept as it is').click();
    await room.confirm('Accept');
    await room.card('accepted').waitFor();
    await unlanded.waitFor({ state: 'detached' });
    assert.equal(band.project.read('src/a.txt'), 'a\n');
    await checkScreen(page, 'landed');
  });
});

/** The Sessions tab in the real app: listing, reading and resuming. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { assertAccessible, openApp, setTheme, useApp } from '../rig/app.ts';
import { createBand, type Band } from '../rig/band.ts';
import { runCommand, say } from '../rig/model/steps.ts';
import { runOutsideBand } from '../rig/outside-run.ts';

describe('the Sessions tab', () => {
  useApp();
  let band: Band;
  beforeEach(async () => (band = await createBand()));
  afterEach(() => band.dispose());

  it('reads a session with its tool calls, resumes it with the chosen agent, and then leads to its chat', async () => {
    band.model.script('', [runCommand('cat README.md'), say('It names the **project**.'), say('Yes.')]);
    await runOutsideBand(band, 'claude-code', 'What is in <b>the readme</b>?');
    await runOutsideBand(band, 'codex', 'Is the build green?');
    await band.run(['agent', 'add', 'Engineer', '--harness', 'claude-code']);
    await band.run(['agent', 'add', 'Adviser', '--harness', 'claude-code', '--role', 'consultant']);
    const page = await openApp(band, { width: 280 });
    await page.getByRole('tab', { name: 'Sessions' }).click();
    const rows = page.getByRole('list', { name: 'Sessions' }).getByRole('button');
    await rows.nth(1).waitFor();
    assert.match(
      (await rows.allInnerTexts()).join(' '),
      /build green.*Codex.*main.*<b>the readme.*Claude Code/s,
    );
    await assertAccessible(page);

    await page.getByRole('searchbox', { name: 'Filter sessions' }).fill('CLAUDE readme');
    await rows.nth(1).waitFor({ state: 'detached' });
    await rows.click();
    await page.getByText('Bash cat README.md').click();
    await page.getByText('# Project').waitFor();
    await setTheme(page, 'light');
    await assertAccessible(page);

    band.model.script('You are Adviser', [say('Nothing more.')]);
    await page.getByLabel('Resume with').selectOption({ label: 'Adviser (Read only)' });
    await page.getByRole('textbox', { name: 'First message' }).fill('Anything else?');
    await page.keyboard.press('Enter');
    await page.getByRole('article', { name: 'Message from Adviser' }).getByText('Nothing more.').waitFor();
    assert.match(JSON.stringify(band.model.requests.at(-1)), /It names the/);

    await page.setViewportSize({ width: 1100, height: 720 });
    await page.getByRole('tab', { name: 'Sessions' }).click();
    await rows.filter({ has: page.getByRole('img', { name: 'In a chat' }) }).click();
    await page.getByRole('region', { name: 'Messages' }).getByText('Anything else?').waitFor();
    await assertAccessible(page);
    await page.getByRole('button', { name: 'Open the chat' }).click();
    await page.getByRole('article', { name: 'Message from Adviser' }).waitFor();
  });

  it('pages a long, damaged session, and keeps the message when a resume fails', async () => {
    const cwd = band.project.path;
    const records = Array.from({ length: 250 }, (_, index) =>
      JSON.stringify({ payload: { type: 'user_message', message: `Prompt ${index + 1}.` } }),
    );
    const header = JSON.stringify({ type: 'session_meta', payload: { id: 'damaged', cwd } });
    const folder = join(band.home, '.codex', 'sessions');
    fs.mkdirSync(folder);
    fs.writeFileSync(join(folder, 'rollout-damaged.jsonl'), [header, '{"lost', ...records].join('\n'));
    const page = await openApp(band, { width: 280 });
    await page.getByRole('tab', { name: 'Sessions' }).click();
    await page.getByRole('button', { name: /Prompt 1\./ }).click();
    await page.getByText('151–250 of 250').waitFor();
    await page.getByText('Records left out: 1.').waitFor();
    for (const [button, range] of [
      ['Earlier', '51–150'],
      ['First', '1–100'],
      ['Later', '101–200'],
    ]) {
      await page.getByRole('button', { name: `${button} messages` }).click();
      await page.getByText(`${range} of 250`, { exact: true }).waitFor();
    }
    await page.getByText('Prompt 200.').waitFor();

    const composer = page.getByRole('textbox', { name: 'First message' });
    await composer.fill('Go on');
    await page.keyboard.press('Enter');
    await page.getByRole('alert').getByText('The session was not resumed').waitFor();
    assert.equal(await composer.innerText(), 'Go on');
    await assertAccessible(page);
  });
});

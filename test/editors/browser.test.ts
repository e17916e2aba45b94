/** What is special about the app in a browser: its link, its tabs, its files, its theme, and the demo. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { findPackageRoot } from '../../client/sdk/index.ts';
import { assertAccessible, newBrowserPage, openApp, serveApp, setTheme, useApp } from '../rig/app.ts';
import { approvals } from '../rig/fix-the-test.ts';
import { say } from '../rig/model/steps.ts';
import { RunningCommand } from '../rig/running-command.ts';
import { ENGINEER, engineer, useTeams } from '../rig/team.ts';

describe('the app in a browser', () => {
  useApp();
  const createTeam = useTeams();
  const chatsTab = (page: Page) => page.getByRole('tab', { name: 'Chats' });

  async function send(page: Page, text: string) {
    await page.locator('.composer').getByRole('textbox').fill(text);
    await page.getByRole('button', { name: 'Send (Enter)' }).click();
  }

  it('lets in one browser for each link, with its reloads and tabs', async () => {
    const { command, url } = await serveApp(await createTeam([engineer]));
    const page = await newBrowserPage();
    await page.goto(url);
    await chatsTab(page).waitFor();
    assert.deepEqual([new URL(page.url()).hash, await page.context().cookies()], ['', []]);
    await page.reload();
    await chatsTab(page).waitFor();
    const second = await page.context().newPage();
    await second.goto(url);
    await chatsTab(second).waitFor();

    const stranger = await newBrowserPage();
    await stranger.goto(url);
    await stranger.getByText(/has been used.*press Enter in the terminal/).waitFor();
    await assertAccessible(stranger);
    command.write('\n');
    await stranger.goto((await command.waitForEvent((event) => event.url !== url)).url);
    await chatsTab(stranger).waitFor();

    command.signal('SIGINT');
    await page.getByText('"band open" has stopped.').waitFor();
  });

  it('keeps each tab in its own room through a reload and a crash of the server', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('Reply one.'), say('Reply two.')]);
    const first = await openApp(band);
    await send(first, 'Task one');
    await first.getByText('Reply one.').first().waitFor();
    const second = await first.context().newPage();
    await second.goto(first.url());
    await send(second, 'Task two');
    await second.getByText('Reply two.').first().waitFor();

    await first.reload();
    await first.getByText('Reply one.').first().waitFor();
    await band.killServer();
    const { events } = await band.run(['rooms', '--json']);
    for (const [page, title] of [
      [first, 'Task one'],
      [second, 'Task two'],
    ] as const) {
      await band.run(['send', events.find((room) => room.title === title)!.id, `More on ${title}`]);
      await page.getByText(`More on ${title}`).first().waitFor();
    }
  });

  it('uploads picked files, shows a thumbnail, and saves a page as a download', async () => {
    const band = await createTeam([engineer]);
    band.model.script(ENGINEER, [say('Ready.'), say('Seen.')]);
    const page = await openApp(band);
    await send(page, 'Hello');
    const [name, content] = ["l'été (1).html", '<script>document.title = "ran"</script>'];
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('button', { name: 'Attach files' }).click();
    const picture = fs.readFileSync(join(findPackageRoot(), 'client', 'vscode', 'media', 'icon.png'));
    await (
      await chooser
    ).setFiles([
      { name, mimeType: 'text/html', buffer: Buffer.from(content) },
      { name: 'empty.txt', mimeType: 'text/plain', buffer: Buffer.alloc(0) },
      { name: 'icon.png', mimeType: 'image/png', buffer: picture },
    ]);
    await page.getByRole('button', { name: 'Remove icon.png' }).waitFor();
    await send(page, 'Look');

    await page.locator('.thumbnail img').evaluate((image: HTMLImageElement) => image.decode());
    await page.getByRole('button', { name: 'Save empty.txt' }).waitFor();
    const started = page.waitForEvent('download');
    await page.getByRole('button', { name: `Save ${name}` }).click();
    const download = await started;
    assert.deepEqual(
      [download.suggestedFilename(), fs.readFileSync(await download.path(), 'utf8')],
      [name, content],
    );
    assert.equal((await fetch(download.url())).status, 404);
  });

  it("follows the system's theme as it changes", async () => {
    const page = await openApp(await createTeam([engineer]), { width: 1400 });
    await chatsTab(page).waitFor();
    for (const [theme, classes, background] of [
      ['light', 'vscode-light', 'rgb(248, 248, 248)'],
      ['dark', 'vscode-dark', 'rgb(24, 24, 24)'],
      ['high-contrast', 'vscode-high-contrast', 'rgb(0, 0, 0)'],
      ['high-contrast-light', 'vscode-high-contrast vscode-high-contrast-light', 'rgb(255, 255, 255)'],
      ['forced-colors', 'vscode-high-contrast', 'rgb(0, 0, 0)'],
    ] as const) {
      await setTheme(page, theme);
      const seen = await page.evaluate(() => [
        document.body.className,
        getComputedStyle(document.body).backgroundColor,
      ]);
      assert.deepEqual(seen, [classes, background]);
      await assertAccessible(page);
    }
  });

  it('shows the demo from inside its own network namespace, and takes the approvals there', async () => {
    const words = ['--import', 'tsx', 'test/rig/isolate.ts', 'test/rig/demo.ts', '--open', '--no-browser'];
    const demo = new RunningCommand([process.execPath, ...words], {
      cwd: findPackageRoot(),
      env: { ...process.env, BAND_TEST_ISOLATION_TRIED: undefined },
    });
    try {
      const page = await newBrowserPage({ width: 1200 });
      await page.goto((await demo.waitForLine(/http:/)).trim());
      await page
        .getByRole('button', { name: /^(\w+ ){0,3}Demo with a scripted model/ })
        .first()
        .click();
      for (const _ of approvals) {
        const allow = await page
          .getByRole('button', { name: /^(Approve|Allow)/ })
          .first()
          .elementHandle();
        await allow!.click();
        await allow!.waitForElementState('hidden');
      }
      await page.getByText('I reviewed the diff').first().waitFor();
    } finally {
      demo.signal('SIGINT');
      await demo.finished;
    }
    const { code, stdout } = await demo.finished;
    assert.match(stdout, /model in this demo is scripted[^]*The test now passes/);
    assert.equal(code, 0);
  });
});

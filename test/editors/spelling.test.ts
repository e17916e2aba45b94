/** Spelling in the composer, with the real checker: in the browser app, and in VS Code. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';
import { checkSpelling, setSetting } from '../../server/protocol/index.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp } from '../rig/app.ts';
import { useSpellChecker } from '../rig/prerequisite.ts';
import { architect, engineer, useTeams } from '../rig/team.ts';
import { useVsCode } from './suite.ts';

describe('spelling in the browser app', () => {
  useSpellChecker();
  useApp();
  const createTeam = useTeams();

  async function openComposer(prepare?: (page: Page) => Promise<unknown>) {
    const band = await createTeam([architect, engineer]);
    const page = await openApp(band, { width: 280, height: 480 });
    await prepare?.(page);
    await page.getByText('Start a chat').waitFor();
    const field = page.getByRole('textbox', { name: 'Task', exact: true });
    await page.getByRole('button', { name: 'Mention someone', disabled: false }).waitFor();
    await field.focus();
    const status = page.getByRole('status', { name: 'Spelling' });
    return {
      band,
      page,
      field,
      says: (text: string) =>
        status.filter({ hasText: new RegExp(`^${text}$`) }).waitFor({ state: 'attached' }),
      underlined: () => page.locator('.misspelling').allTextContents(),
    };
  }

  it('underlines, moves, replaces one occurrence, ignores for a draft, and follows the setting', async () => {
    const { band, page, field, says, underlined } = await openComposer();
    const { keyboard } = page;
    await keyboard.type('Teh wrld and `wrld` wrld is smal');
    await says('3 misspellings');
    assert.deepEqual(await underlined(), ['Teh', 'wrld', 'wrld']);
    await keyboard.type('.');
    await says('4 misspellings');

    await keyboard.press('Alt+F7');
    await says('Misspelling 1 of 4: Teh');
    await keyboard.press('Alt+Shift+F7');
    await keyboard.press('Alt+Shift+F7');
    await says('Misspelling 3 of 4: wrld');
    await keyboard.press('Control+.');
    const world = page.getByRole('option', { name: 'world', exact: true });
    await world.waitFor();
    for (const theme of ['light', 'dark', 'forced-colors'] as const) {
      await setTheme(page, theme);
      if (theme !== 'forced-colors') await assertAccessible(page);
      await screenshot(page, `spelling-${theme}`);
    }
    await world.click();
    assert.equal(await field.textContent(), 'Teh wrld and `wrld` world is smal.');

    await page.locator('.misspelling', { hasText: 'wrld' }).click({ button: 'right' });
    await world.waitFor();
    await keyboard.press('ArrowUp');
    await keyboard.press('Enter');
    await says('2 misspellings');
    await keyboard.press('End');
    await keyboard.type(' wrld agian ');
    await says('3 misspellings');
    assert.deepEqual(await underlined(), ['Teh', 'smal', 'agian']);

    const client = await band.connect();
    await client.request(setSetting, { key: 'spelling.typoDetection', value: false });
    await says('');
    assert.deepEqual(await underlined(), []);
    await client.request(setSetting, { key: 'spelling.typoDetection', value: true });
    await says('3 misspellings');

    await keyboard.press('Control+a');
    await keyboard.press('Delete');
    await keyboard.type('wrld ');
    await says('1 misspelling');
    await keyboard.type('recieve');
    await keyboard.press('Control+.');
    await page.getByRole('option', { name: 'receive', exact: true }).waitFor();
  });

  it('puts no late answer on newer text, and waits for an input method', async () => {
    const answers = new EventEmitter();
    const { page, says, underlined } = await openComposer(async (opened) => {
      await opened.routeWebSocket(/\/socket$/, (route) => {
        const real = route.connectToServer();
        const texts = new Map<string, string>();
        route.onMessage((frame) => {
          const { id, method, params } = JSON.parse(String(frame));
          if (method === checkSpelling.method) texts.set(id, params.text);
          real.send(frame);
        });
        real.onMessage((frame) => {
          const text = texts.get(JSON.parse(String(frame)).id);
          if (!text || !answers.emit(text, () => route.send(frame))) route.send(frame);
        });
      });
      await opened.reload();
    });
    const holdAnswer = async (typed: string, whole: string) => {
      const held = once(answers, whole);
      await page.keyboard.insertText(typed);
      return (await held)[0] as () => void;
    };
    const late = await holdAnswer('so wrld ', 'so wrld ');
    await page.keyboard.press('Home');
    await page.keyboard.insertText('Good teh ');
    await says('2 misspellings');
    late();
    const beforeComposing = await holdAnswer('new ', 'Good teh new so wrld ');
    assert.deepEqual(await underlined(), ['teh', 'wrld']);

    const input = await page.context().newCDPSession(page);
    await input.send('Input.imeSetComposition', { text: 'nihon go ', selectionStart: 9, selectionEnd: 9 });
    beforeComposing();
    await page.keyboard.insertText('日本語 smal ');
    await says('3 misspellings');
    assert.deepEqual(await underlined(), ['teh', 'smal', 'wrld']);
  });
});

describe('spelling in VS Code', () => {
  useSpellChecker();
  const startMachine = useVsCode();

  it('underlines a typed misspelling and replaces it by keyboard', async () => {
    const window = await (await startMachine()).openWindow();
    const { sidebar, page } = window;
    await window.openBand();
    await window.composer.pressSequentially('Please recieve this ');
    await sidebar.locator('.misspelling', { hasText: 'recieve' }).waitFor();
    // The webview passes the keys that reach its window on to the workbench.
    await window.composer.evaluate(({ ownerDocument: { body, defaultView } }) =>
      defaultView?.addEventListener(
        'keydown',
        ({ key }) => void (body.dataset.keys = `${body.dataset.keys ?? ''}${key} `),
      ),
    );
    await page.keyboard.press('Alt+F7');
    await page.keyboard.press('Control+.');
    await sidebar.getByRole('option', { name: 'receive', exact: true, selected: true }).waitFor();
    assert.equal(await sidebar.locator('body').getAttribute('data-keys'), 'Alt Control ');
    await screenshot(page, 'spelling-vscode');
    await page.keyboard.press('Enter');
    await sidebar.locator('.misspelling').waitFor({ state: 'detached' });
    assert.equal(await window.draft(), 'Please receive this ');
  });
});

/** Signing in and out in the app that `band open` serves. */
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import { addAgent } from '../../server/protocol/index.ts';
import { useParts } from '../integration/account/fixture.ts';
import { assertAccessible, openApp, screenshot, setTheme, useApp } from '../rig/app.ts';
import { say } from '../rig/model/steps.ts';
import { engineer, ENGINEER } from '../rig/team.ts';

async function look(page: Page, name: string): Promise<void> {
  for (const theme of ['light', 'dark'] as const) {
    await setTheme(page, theme);
    await assertAccessible(page);
    await screenshot(page, `account-${name}-${theme}`);
  }
}

describe('the account in the app', () => {
  useApp();
  const start = useParts();

  it('signs in with Retry, shows an outage, and keeps drafts across accounts', async () => {
    const provider = await start.provider();
    const [band, hub] = await Promise.all([start.band(), start.hub({ provider })]);
    const { apiKey } = await hub.addUser('colleague');
    band.model.script(ENGINEER, [say('Local answer.'), say('Shared answer.')]);
    await (await band.connect()).request(addAgent, engineer);
    const page = await openApp(band, { width: 280 });
    const button = (name: string) => page.getByRole('button', { name, exact: true });
    const composer = page.getByRole('textbox', { name: /^(Task|Message)$/ });
    const [dialog, bar] = [page.getByRole('dialog'), page.getByRole('region', { name: 'Account' })];
    const link = () => dialog.getByRole('link', { name: 'Open the sign-in page' }).getAttribute('href');
    const send = async (text: string, answer: string) => {
      await composer.fill(text);
      await composer.press('Enter');
      await page.getByRole('article').getByText(answer).waitFor();
    };
    const signOut = async () => {
      await bar.getByRole('button', { name: 'Sign Out' }).click();
      await page.getByRole('alertdialog').getByRole('button', { name: 'Sign Out' }).click();
      await bar.waitFor({ state: 'detached' });
    };

    await send('Local task', 'Local answer.');
    await composer.fill('A local draft');
    await page.getByRole('button', { name: /^Back/ }).click();
    await button('Sign in to a shared hub').click();
    await dialog.getByLabel('Server URL').fill(hub.url);
    await look(page, 'form');
    await page.keyboard.press('Enter');
    await link();
    await look(page, 'waiting');
    await button('Cancel').click();
    await button('Sign In').click();
    await provider.deny((await link())!);
    await dialog.getByRole('alert').getByText('The sign-in was denied').waitFor();
    await look(page, 'denied');
    await button('Retry').click();
    await provider.approve((await link())!, 'owner');
    await bar.getByText('owner').waitFor();
    await dialog.waitFor({ state: 'detached' });
    assert.equal(await page.getByText('Local task').count(), 0);

    await (await band.connect()).request(addAgent, engineer);
    await send('Shared task', 'Shared answer.');
    await hub.replicas[0]!.kill();
    await page.getByText('Offline. Band keeps what you type').waitFor();
    await look(page, 'offline');
    await hub.replicas[0]!.restart();
    await page.getByText('Offline. Band keeps what you type').waitFor({ state: 'detached' });

    await signOut();
    await page.getByText('Local task').first().click();
    await composer.getByText('A local draft').waitFor();

    await page.setViewportSize({ width: 1000, height: 600 });
    await button('Sign in to a shared hub').click();
    assert.equal(await dialog.getByLabel('Server URL').inputValue(), hub.url);
    await button('Use a key instead').click();
    await dialog.getByLabel('Key').fill('band_u_unknown');
    await page.keyboard.press('Enter');
    await dialog.getByText('does not know that key').waitFor();
    assert.equal(await dialog.getByLabel('Key').inputValue(), '');
    await look(page, 'key');
    await dialog.getByLabel('Key').fill(apiKey);
    await button('Retry').click();
    await bar.getByText('colleague').waitFor();
    await dialog.waitFor({ state: 'detached' });
    await look(page, 'wide');
    assert.ok(
      !(await page.evaluate<string>('JSON.stringify([localStorage, sessionStorage])')).includes(apiKey),
    );
  });
});

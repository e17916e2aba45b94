/** Sign In and Sign Out in VS Code, and its Secret Storage behind them. */
import assert from 'node:assert/strict';
import { dataFile, useParts } from '../integration/account/fixture.ts';
import { screenshot } from '../rig/app.ts';
import { useVsCode } from './suite.ts';

describe('the account in VS Code', () => {
  const startMachine = useVsCode();
  const start = useParts();

  it('signs in once the setting allows a remote window, keeps the session in Secret Storage, and signs out', async () => {
    const provider = await start.provider();
    const [{ band, openWindow }, hub] = await Promise.all([
      startMachine({ tools: ['codex'] }),
      start.hub({ provider }),
    ]);
    const window = await openWindow();
    const bar = window.sidebar.getByRole('region', { name: 'Account' });

    await window.runCommand('Band: Sign In');
    await window.sidebar.getByLabel('Server URL').fill(hub.url);
    await window.button('Sign In').click();
    await window.sidebar.getByRole('alert').getByText('hub.allowRemoteWindows').waitFor();

    await band.run(['config', 'set', 'hub.allowRemoteWindows', 'true']);
    const context = window.page.context();
    const opening = context.waitForEvent('request', (request) => request.url().includes('code_challenge'));
    await window.button('Retry').click();
    // code-server opens a loopback address through its proxy, under which the provider's cookies do not work.
    const { search } = new URL((await opening).url());
    const browser = await context.newPage();
    await browser.goto(`${provider.issuer}/auth${search}`);
    await browser.getByLabel('Name').fill('owner');
    await browser.getByRole('button', { name: 'Sign in' }).click();
    await browser.getByText('You can close this tab').waitFor();
    await window.page.bringToFront();
    await bar.getByText('owner').waitFor();
    assert.equal(dataFile(band, 'secrets.json'), '');
    await window.sidebar.getByText('Welcome to Band').waitFor();
    await screenshot(window.page, 'account-vscode');

    // A new server has nothing in memory, so the session can only come from the reloaded window.
    await band.run(['server', 'stop']);
    await window.reload();
    await window.openBand();
    await bar.getByText('owner').waitFor();
    assert.equal((await band.run(['rooms'])).code, 0);

    await window.runCommand('Band: Sign Out');
    await window.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Sign Out' }).click();
    await bar.waitFor({ state: 'detached' });
    // Its answer comes after the first Sign Out has ended.
    await band.run(['logout']);
    assert.equal(provider.revocations, 1);
    assert.deepEqual(JSON.parse(dataFile(band, 'account.json')), {
      version: 1,
      signedIn: null,
      discarded: [],
      lastUrl: hub.url,
    });
  });
});

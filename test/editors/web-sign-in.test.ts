/** Signing in to the web app through a real provider, and controlling a real agent from there. */
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { addAgent } from '../../server/protocol/index.ts';
import { useApp } from '../rig/app.ts';
import { createBand, type Band } from '../rig/band.ts';
import { startIdentityProvider, type IdentityProvider } from '../rig/identity-provider.ts';
import { say } from '../rig/model/steps.ts';
import { startSharedHub, type SharedHub } from '../rig/shared-hub.ts';
import { engineer, ENGINEER, openWindow } from '../rig/team.ts';
import {
  button,
  checkScreen,
  composer,
  member,
  message,
  openHub,
  PHONE,
  signInAtProvider,
  WIDE,
  write,
} from './hub-page.ts';

describe('signing in to the web app', () => {
  useApp();
  let provider: IdentityProvider;
  let hub: SharedHub;
  let band: Band | undefined;
  afterEach(async () => {
    await band?.dispose();
    band = undefined;
    await Promise.all([hub?.dispose(), provider?.dispose()]);
  });

  it('says what went wrong, renews for all tabs one at a time, and signs out', async () => {
    provider = await startIdentityProvider({ tokenSeconds: 14 });
    hub = await startSharedHub({ provider });
    const page = await openHub(hub.url, WIDE);
    await button(page, 'Sign In').waitFor();
    await checkScreen(page, 'sign-in-wide');

    provider.isReachable = false;
    await button(page, 'Sign In').click();
    await page.getByText('cannot reach its sign-in provider').waitFor();
    provider.isReachable = true;
    await button(page, 'Retry').click();
    await button(page, 'Deny').click();
    await page.getByText('the provider did not let you in').waitFor();
    await signInAtProvider(page, 'Owner');

    const second = await page.context().newPage();
    const sockets = new EventEmitter();
    second.on('websocket', () => sockets.emit('opened'));
    await second.goto(hub.url);
    const renewals = () => provider.issued.filter(({ grantType }) => grantType === 'refresh_token').length;
    // A refresh token that was used twice would end the session.
    while (renewals() < 2) await once(sockets, 'opened');
    await write(page, 'Still signed in');
    await second.getByRole('button', { name: /Still signed in/ }).waitFor();
    const readable = await page.evaluate('document.cookie + JSON.stringify([localStorage, sessionStorage])');
    assert.ok(
      provider.issued.every(
        ({ id_token, refresh_token }) =>
          ![id_token, refresh_token!].some((token) => String(readable).includes(token)),
      ),
    );

    await composer(page).fill('Kept for the next sign-in');
    await provider.endSessions();
    await page.getByText('Your sign-in has expired').or(button(page, 'Sign In')).first().waitFor();
    await signInAtProvider(page, 'Owner');
    await composer(page).getByText('Kept for the next sign-in').waitFor();

    await second.reload();
    await button(second, 'Sign Out').waitFor();
    await button(page, 'Sign Out').click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Sign Out' }).click();
    await Promise.all([button(page, 'Sign In').waitFor(), button(second, 'Sign In').waitFor()]);
    assert.equal(await page.evaluate('localStorage.length'), 0);
    assert.deepEqual(
      (await page.context().cookies()).filter(({ name }) => name.includes('band')),
      [],
    );
  });

  it('stops and plays an agent, and its machine follows', async () => {
    provider = await startIdentityProvider();
    [hub, band] = await Promise.all([startSharedHub({ provider }), createBand()]);
    const login = band.start(['login', hub.url, '--no-browser', '--json']);
    await provider.approve((await login.waitForEvent('sign-in')).url, 'Owner');
    assert.equal((await login.finished).code, 0);
    band.model.script(ENGINEER, [say('Ready to work.'), say('Back again.')]);
    await (await band.connect()).request(addAgent, engineer);
    const room = await (await openWindow(band)).start('Say when you are ready');
    const sessionIs = (wanted: string) =>
      room.until(({ room }) => room.participants.some(({ session }) => session?.state === wanted));

    const page = await signInAtProvider(await openHub(hub.url, PHONE), 'Owner');
    await page.getByRole('button', { name: /Say when you are ready/ }).tap();
    await message(page, 'Ready to work.').waitFor();
    await member(page, 'Engineer').getByText('Ready').waitFor();

    await button(page, 'Stop Engineer').tap();
    await sessionIs('stopped');
    await write(page, 'Are you back?');
    await page.getByText('Messages wait for Engineer, which is stopped.').waitFor();
    await checkScreen(page, 'stopped-phone');
    assert.equal(await message(page, 'Back again.').count(), 0);

    await button(page, 'Play Engineer').tap();
    await message(page, 'Back again.').waitFor();
    await sessionIs('idle');
    assert.deepEqual(
      room.messages().map(({ text }) => text),
      ['Say when you are ready', 'Ready to work.', 'Are you back?', 'Back again.'],
    );
  });
});

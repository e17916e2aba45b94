/** `band login` and `account/signIn` against a real hub and provider, and each way in which they fail. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import * as protocol from '../../../server/protocol/index.ts';
import { dataFile, signInAs, useParts } from './fixture.ts';

describe('signing in', () => {
  const start = useParts();

  it('goes through the browser with PKCE, offers Retry after a denial, and revokes at Sign Out', async () => {
    const provider = await start.provider();
    const [band, hub] = await Promise.all([start.band(), start.hub({ provider })]);
    assert.match((await band.run(['login'])).stderr, /Give the URL of the hub/);

    const denied = band.start(['login', hub.url, '--no-browser', '--json']);
    const page = new URL((await denied.waitForEvent('sign-in')).url);
    assert.equal(page.searchParams.get('code_challenge_method'), 'S256');
    const redirect = page.searchParams.get('redirect_uri') ?? '';
    assert.match(redirect, /^http:\/\/127\.0\.0\.1:\d+\/callback$/);
    assert.equal((await fetch(`${redirect}?code=other&state=other`)).status, 400);
    await provider.deny(page.href);
    const { code, events } = await denied.finished;
    assert.deepEqual(
      [code, events.at(-1)?.type, events.at(-1)?.reason],
      [1, 'sign-in-failed', 'sign-in-denied'],
    );

    const terminal = band.startOnTerminal(['login', hub.url, '--no-browser']);
    const linkIn = (line: string) => /http:\S+/.exec(line)![0];
    const firstLink = linkIn(await terminal.waitForLine(/\/auth\?/));
    await provider.deny(firstLink);
    await terminal.waitForLine(/The sign-in was denied/);
    terminal.child.stdin.write('y\n');
    const firstState = new URL(firstLink).searchParams.get('state');
    await provider.approve(
      linkIn(await terminal.waitForLine(new RegExp(`/auth\\?(?!.*${firstState})`))),
      'owner',
    );
    assert.match((await terminal.finished).stdout, /Retry\? \[Y\/n\][^]*Signed in as owner at /);

    const doctor = await band.run(['doctor', '--json']);
    assert.equal(
      doctor.events.find(({ name }) => name === 'Account')?.detail,
      `Signed in as owner at ${hub.url}.`,
    );
    const refreshToken = provider.issued[0]!.refresh_token!;
    assert.ok(dataFile(band, 'secrets.json').includes(refreshToken));
    await band.run(['logout']);
    assert.equal(provider.revocations, 1);
    assert.ok(!dataFile(band, 'secrets.json').includes(refreshToken));
  });

  it('uses the access token where the hub has an audience, and bars a remote window until the setting allows it', async () => {
    const audience = 'https://hub.example.test';
    const provider = await start.provider({ audience });
    const [band, hub] = await Promise.all([
      start.band(),
      start.hub({ provider, words: ['--oidc-audience', audience] }),
    ]);
    const client = await band.connect();
    await client.request(protocol.openHost, {
      kind: 'editor',
      folder: band.project.path,
      trusted: true,
      remote: true,
    });
    await assert.rejects(signInAs('owner', client, hub.url, provider), {
      reason: 'not-allowed',
      message: /hub\.allowRemoteWindows/,
    });
    await client.request(protocol.setSetting, { key: 'hub.allowRemoteWindows', value: true });

    const stop = client.on(protocol.signInOpened, () => client.notify(protocol.cancelSignIn, {}));
    await assert.rejects(client.request(protocol.signIn, { url: hub.url }), {
      message: 'The sign-in was cancelled.',
    });
    stop();
    assert.equal((await signInAs('owner', client, hub.url, provider)).person.name, 'owner');
    assert.ok(dataFile(band, 'secrets.json').includes(provider.issued[0]!.access_token));
  });

  it('names each cause of a failure, and stays on the local account', async () => {
    const provider = await start.provider();
    const [band, hub] = await Promise.all([start.band(), start.hub()]);
    const client = await band.connect();
    client.on(protocol.signInOpened, ({ url }) => void provider.approve(url, 'owner'));

    // A hub that names whichever provider it is told to, and takes no token.
    let named = { issuer: provider.issuer, client_id: provider.clientId };
    const misconfigured = createServer(({ url }, response) => {
      const offer = { provider: { ...named, scope: 'openid', audience: null, bearer: 'id_token' } };
      if (url === '/api/team/v1/sign-in') response.end(JSON.stringify({ data: offer }));
      else if (url?.startsWith('/api/'))
        response.writeHead(401).end('{"error":{"code":"unauthorized","message":"Wrong audience."}}');
      else response.writeHead(404).end('<h1>Not found</h1>');
    });
    await once(misconfigured.listen(0, '127.0.0.1'), 'listening');
    const url = `http://127.0.0.1:${(misconfigured.address() as AddressInfo).port}`;
    const fails = (
      params: protocol.ParamsOf<typeof protocol.signIn>,
      reason: protocol.RefusalReason,
      message: RegExp,
    ) => assert.rejects(client.request(protocol.signIn, params), { reason, message });
    try {
      await fails({ url: hub.url }, 'sign-in-misconfigured', /has no sign-in provider.*band hub add-user/);
      await fails({ url: hub.url, apiKey: 'band_u_unknown' }, 'sign-in-denied', /does not know that key/);
      await fails({ url: hub.url, apiKey: 'two words' }, 'invalid-input', /one word/);
      await fails({ url: `${url}/wiki` }, 'sign-in-misconfigured', /may not be a Band hub/);
      await fails(
        { url: `${url}/wiki`, apiKey: 'key' },
        'sign-in-misconfigured',
        /does not answer as a Band hub/,
      );
      await fails({ url }, 'sign-in-misconfigured', /the hub rejects its token: Wrong audience/);
      named = { issuer: provider.issuer, client_id: 'stranger' };
      await fails({ url }, 'sign-in-misconfigured', /has no public client "stranger"/);
      named = { issuer: `${url}/realm`, client_id: provider.clientId };
      await fails(
        { url },
        'sign-in-misconfigured',
        /does not describe itself as that OpenID provider: HTTP 404/,
      );
      named = { issuer: 'file:///provider', client_id: provider.clientId };
      await fails({ url }, 'sign-in-misconfigured', /is not an https URL/);
      named = { issuer: provider.issuer, client_id: provider.clientId };
      provider.isReachable = false;
      await fails({ url }, 'sign-in-unreachable', /Cannot reach the sign-in provider/);
      await hub.replicas[0]!.kill();
      await fails({ url: hub.url }, 'sign-in-unreachable', /Cannot reach the hub/);
    } finally {
      misconfigured.close().closeAllConnections();
    }
    assert.equal((await client.request(protocol.getAccount, {})).lastHubUrl, undefined);
    assert.equal(dataFile(band, 'secrets.json'), '');
  });
});

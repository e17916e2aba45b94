/** `band hub` with a real OpenID provider. */
import assert from 'node:assert/strict';
import { connectPerson } from '../../../../server/hub/client/connect.ts';
import type { HubLink } from '../../../../server/hub/client/hub.ts';
import { webPaths } from '../../../../server/protocol/web.ts';
import {
  startIdentityProvider,
  type IdentityProvider,
  type IdentityProviderOptions,
} from '../../../rig/identity-provider.ts';
import { Inbox, outcome } from '../fixture.ts';
import { call, data, dial, PROFILE, untilLogged, useSharedHubs } from './calls.ts';

describe('band hub: sign-in', () => {
  const startHub = useSharedHubs();
  let provider: IdentityProvider;
  const startProvider = async (options?: IdentityProviderOptions) =>
    (provider = await startIdentityProvider(options));
  afterEach(() => provider.dispose());

  it("makes a person of a first token, beside a namesake's account, and can disable them", async () => {
    const hub = await startHub({ provider: await startProvider() });
    const { issuer, clientId: client_id } = provider;
    assert.deepEqual(await data(hub, '', 'GET /api/team/v1/sign-in'), {
      provider: {
        issuer,
        client_id,
        scope: 'openid email profile offline_access',
        audience: null,
        bearer: 'id_token',
      },
    });
    const added = await hub.addUser('Owner');
    const { id_token, access_token } = await provider.signIn('Owner');
    const profiles = await Promise.all([1, 2, 3].map(() => data(hub, id_token, PROFILE)));
    const { id } = profiles[0];
    assert.notEqual(id, added.id);
    assert.deepEqual(
      profiles.map((each) => [each.id, each.name]),
      Array.from({ length: 3 }, () => [id, 'Owner 2']),
    );
    assert.equal((await call(hub, access_token, PROFILE)).status, 401);
    assert.match(
      (await hub.start(['users']).finished).stdout,
      /Owner +key .*\nOwner 2 +Owner@example\.test +active/,
    );

    const socket = await dial(hub, id_token);
    await hub.start(['disable-user', 'Owner 2']).finished;
    assert.equal((await socket.closed).code, 1008);
    assert.deepEqual(outcome(await call(hub, id_token, PROFILE)), [403, 'account_disabled']);
    assert.ok(!hub.replicas[0]!.command.stderr.includes(id_token.slice(-20)));
  });

  it('tells a disabled person why, in the client and in the web app', async () => {
    const hub = await startHub({ provider: await startProvider() });
    const { id_token } = await provider.signIn('Owner');
    const client = connectPerson(hub.url, { token: { current: async () => id_token, reject() {} } });
    const links = new Inbox<HubLink>();
    const detail = 'Your account on this hub is disabled. Ask whoever runs the hub.';
    try {
      client.onLink(links.add);
      await client.watch(() => {});
      await hub.start(['disable-user', 'Owner']).finished;
      assert.deepEqual(await links.take(({ state }) => state === 'unauthorized'), {
        state: 'unauthorized',
        detail,
      });
    } finally {
      client.close();
    }

    const later = Number.MAX_SAFE_INTEGER;
    const cookie = `band-${new URL(hub.url).port}-session-0=token=${id_token}&renewAt=${later}&expiresAt=${later}`;
    const { body } = await call(hub, '', `POST ${webPaths.session}`, {}, { origin: hub.url, cookie });
    assert.deepEqual(
      [body.state, body.problem],
      ['signed-out', { reason: 'sign-in-denied', message: detail }],
    );
  });

  it('admits only those on its list', async () => {
    const words = ['--oidc-allow', 'other.test', '--oidc-allow', 'owner@Example.test'];
    const hub = await startHub({ provider: await startProvider(), words });
    const enter = async (name: string) =>
      outcome(await call(hub, (await provider.signIn(name)).id_token, PROFILE));
    assert.deepEqual(
      [await enter('Owner'), await enter('Stranger')],
      [
        [200, undefined],
        [403, 'not_allowed'],
      ],
    );
    assert.deepEqual(
      (await hub.start(['users', '--json']).finished).events.map(({ name }) => name),
      ['Owner'],
    );
  });

  it('takes the access token when it has an audience, and closes a socket as that expires', async () => {
    const audience = 'https://band.example/';
    await startProvider({ audience, tokenSeconds: 5 });
    const hub = await startHub({ provider, words: ['--oidc-audience', audience, '--failure-limit', '1'] });
    const { id_token, access_token } = await provider.signIn('Owner');
    const socket = await dial(hub, access_token);
    assert.deepEqual(await socket.closed, { code: 1008, reason: 'token_expired' });
    assert.equal((await call(hub, id_token, PROFILE)).status, 401);
    // The address has used up its failures, and the client must still learn that it is to refresh.
    const { status, body } = await call(hub, access_token, PROFILE);
    assert.deepEqual([status, /expired/.test(body.error.message)], [401, true]);
  });

  it('starts and serves keys while the provider is away, and signs nobody out for it', async () => {
    const { id_token } = await (await startProvider()).signIn('Owner');
    provider.isReachable = false;
    const hub = await startHub({ provider, words: ['--rate-limit', '0'] });
    await untilLogged(hub.replicas[0]!, 'provider_unavailable');
    assert.deepEqual(outcome(await call(hub, id_token, PROFILE)), [503, 'provider_unavailable']);
    assert.equal((await data(hub, (await hub.addUser('Guest')).apiKey, PROFILE)).name, 'Guest');

    provider.isReachable = true;
    // The hub says nothing when its pause between tries is over.
    while ((await call(hub, id_token, PROFILE)).status === 503);
    provider.isReachable = false;
    assert.equal((await data(hub, id_token, PROFILE)).name, 'Owner');
  });
});

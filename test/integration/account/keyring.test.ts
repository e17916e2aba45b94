/** Renewing a sign-in at a real provider, whose refresh tokens work once. */
import assert from 'node:assert/strict';
import { parseCredential, type Session } from '../../../server/account/credential.ts';
import { Keyring } from '../../../server/account/keyring.ts';
import { authorize } from '../../../server/account/provider.ts';
import { Secrets, type SecretStore } from '../../../server/team/secrets.ts';
import { useParts } from './fixture.ts';

const NAME = 'account/test';
const HOUR_MS = 3_600_000;

describe('the keyring', () => {
  const start = useParts();

  /** A session of an hour in an editor's storage, of which `secondsLeft` remain. */
  async function signedIn(secondsLeft: number) {
    const provider = await start.provider();
    const { issuer, clientId } = provider;
    const fresh = await authorize(
      { issuer, clientId, scope: 'openid offline_access', audience: null, bearer: 'access_token' },
      'http://localhost',
      { open: (url) => void provider.approve(url, 'owner'), signal: new AbortController().signal },
    );
    const expiresAt = Date.now() + secondsLeft * 1000;
    const session: Session = { ...fresh, issuedAt: expiresAt - HOUR_MS, expiresAt };
    const storage = new Map([[NAME, JSON.stringify(session)]]);
    const store: SecretStore = {
      kind: 'editor',
      keys: async () => [...storage.keys()],
      get: async (key) => storage.get(key),
      set: async (key, value) => void storage.set(key, value ?? ''),
    };
    const secrets = new Secrets('unused.json');
    return {
      provider,
      token: session.token,
      keyring: new Keyring(secrets, assert.fail, { keptIn: 'editor', name: NAME }),
      closeEditor: secrets.offer(store),
      openEditor: () => secrets.offer(store),
      storedRefreshToken: () => (parseCredential(storage.get(NAME)) as Session).refreshToken,
      refreshes: () => provider.issued.filter(({ grantType }) => grantType === 'refresh_token'),
    };
  }

  it('uses a token with more than a minute left as it is, until the hub rejects it', async () => {
    const { keyring, token, refreshes } = await signedIn(600);
    assert.equal(await keyring.current(), token);
    keyring.reject(token);
    assert.equal(await keyring.current(), refreshes()[0]?.access_token);
    keyring.reject(token);
    await keyring.current();
    assert.equal(refreshes().length, 1);
  });

  it('renews in the last minute, once for all callers, and stores the rotated token before any gets an answer', async () => {
    const { keyring, refreshes, storedRefreshToken } = await signedIn(59);
    const answers = await Promise.all(
      Array.from({ length: 20 }, async () => [await keyring.current(), storedRefreshToken()]),
    );
    const [renewal, ...others] = refreshes();
    assert.deepEqual(others, []);
    for (const answer of answers) assert.deepEqual(answer, [renewal?.access_token, renewal?.refresh_token]);
  });

  it('takes a provider that is away for offline, and loses nothing', async () => {
    const { provider, keyring, token, refreshes } = await signedIn(59);
    provider.isReachable = false;
    assert.equal(await keyring.current(), token);
    keyring.reject(token);
    await assert.rejects(keyring.current(), { status: 0, message: /Cannot renew your sign-in/ });
    provider.isReachable = true;
    assert.equal(await keyring.current(), refreshes()[0]?.access_token);
    assert.equal(keyring.problem, undefined);
  });

  it('takes invalid_grant for expired, also when the provider then goes away', async () => {
    const { provider, keyring } = await signedIn(0);
    await provider.endSessions();
    await assert.rejects(keyring.current(), { status: 401, message: /expired/ });
    provider.isReachable = false;
    await assert.rejects(keyring.current(), { status: 401 });
  });

  it('renews from memory while the editor is closed, and stores that when it is back', async () => {
    const { keyring, token, refreshes, closeEditor, openEditor, storedRefreshToken } = await signedIn(600);
    await keyring.current();
    closeEditor();
    keyring.reject(token);
    keyring.reject(await keyring.current());
    assert.equal(await keyring.current(), refreshes()[1]?.access_token);
    openEditor();
    await keyring.flush();
    assert.equal(storedRefreshToken(), refreshes()[1]?.refresh_token);
  });
});

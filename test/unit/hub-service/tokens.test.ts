/** Which tokens a shared hub believes, and what it makes of their claims. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import fc from 'fast-check';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT, type GenerateKeyPairResult } from 'jose';
import { identityOf, isAllowed } from '../../../server/hub/service/claims.ts';
import { Provider } from '../../../server/hub/service/provider.ts';
import { MemberName } from '../../../server/hub/wire/fields.ts';

describe("a shared hub's check of a token", () => {
  const server = createServer();
  const logged: object[] = [];
  let issuer: string;
  let keys: GenerateKeyPairResult;

  before(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    keys = await generateKeyPair('ES256');
    const answer = { issuer, jwks_uri: `${issuer}/keys`, keys: [await exportJWK(keys.publicKey)] };
    server.on('request', (_request, response) => response.end(JSON.stringify(answer)));
  });
  after(() => server.close().closeAllConnections());

  const trusting = (trusted: string) =>
    new Provider(
      { issuer: trusted, clientId: 'band', scope: 'openid', allowed: [] },
      (_level, _event, fields) => logged.push({ ...fields }),
    );
  const claimsWith = (change: object) => ({
    iss: issuer,
    aud: 'band',
    sub: 'owner',
    exp: Date.now() / 1000 + 600,
    ...change,
  });
  const sign = (change: object, key: Parameters<SignJWT['sign']>[0] = keys.privateKey, alg = 'ES256') =>
    new SignJWT(claimsWith(change)).setProtectedHeader({ alg }).sign(key);

  it('takes one that the issuer signed for it, and no other', async () => {
    const provider = trusting(issuer);
    assert.equal(
      (await provider.verify(await sign({ aud: ['band', 'other'], azp: 'band' }))).identity.subject,
      'owner',
    );
    const tokens = {
      'another issuer': await sign({ iss: `${issuer}/` }),
      'another audience': await sign({ aud: 'other' }),
      'another client': await sign({ aud: ['band', 'other'], azp: 'other' }),
      expired: await sign({ exp: 1 }),
      'no expiry': await sign({ exp: undefined }),
      'not yet valid': await sign({ nbf: Date.now() / 1000 + 600 }),
      'no subject': await sign({ sub: undefined }),
      'a logout token': await sign({ events: {} }),
      'another key': await sign({}, (await generateKeyPair('ES256')).privateKey),
      'a key of another kind': await sign({}, (await generateKeyPair('ES384')).privateKey, 'ES384'),
      symmetric: await sign({}, new Uint8Array(32), 'HS256'),
      unsigned: new UnsecuredJWT(claimsWith({})).encode(),
      garbage: 'a.b.c',
    };
    for (const [name, token] of Object.entries(tokens))
      await assert.rejects(provider.verify(token), { status: 401 }, name);
    assert.deepEqual(logged, []);
  });

  it('logs the right issuer when it was given a slightly wrong one', async () => {
    await trusting(`${issuer}/`).probe();
    assert.deepEqual(logged.splice(0), [
      { issuer: `${issuer}/`, reason: `it calls itself ${issuer}, which --oidc-issuer must match exactly` },
    ]);
  });
});

describe("a token's claims", () => {
  const identity = (claims: object) => identityOf('https://issuer.example', { sub: 'subject', ...claims });

  it('give a name that a mention can use', () => {
    const cases: [claims: object, name: string][] = [
      [{ name: ' The\n\u202eOwner\0 ' }, 'The Owner'],
      [{ name: '🎉', given_name: 'Größe', family_name: '日本' }, 'Größe 日本'],
      [{ name: 7, preferred_username: 'owner@example.test' }, 'owner'],
      [{ name: '@owner/engineer' }, 'owner engineer'],
      [{}, 'Person'],
    ];
    for (const [claims, name] of cases) assert.equal(identity(claims).name, name);
    const anyText = fc.string({ unit: 'binary', maxLength: 200, size: 'max' });
    fc.assert(
      fc.property(anyText, (name) => MemberName.safeParse(`${identity({ name }).name} 999`).success),
      { seed: 7 },
    );
  });

  it('pass the list only with a verified address that is on it, or whose domain is', () => {
    const cases: [email: string, verified: unknown, isIn: boolean][] = [
      ['Owner@Work.example', true, true],
      ['guest@other.example', 'true', true],
      ['owner@work.example', false, false],
      ['owner@work.example', undefined, false],
      ['owner@sub.work.example', true, false],
      ['owner@network.example', true, false],
      ['owner@wor\u212a.example', true, false],
      ['"owner@work.example"@other.example', true, false],
      ['stranger@other.example', true, false],
    ];
    for (const [email, email_verified, isIn] of cases) {
      assert.equal(
        isAllowed(identity({ email, email_verified }), ['@work.example', 'guest@other.example']),
        isIn,
        email,
      );
    }
  });
});

/** Signing in to an OAuth-protected MCP server, and keeping its tokens fresh. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { McpAuthorizations } from '../../../server/team/mcp/authorizations.ts';
import { checkSecure, type Grant } from '../../../server/team/mcp/grant.ts';
import { signIn, type SignInOptions, type SignInTarget } from '../../../server/team/mcp/oauth.ts';
import { Secrets, type SecretStore } from '../../../server/team/secrets.ts';
import { ProtectedMcpServer, type ProtectedServerOptions } from '../../rig/protected-mcp-server.ts';

describe('signing in to an MCP server', () => {
  let root: string;
  let secrets: Secrets;
  let authorizations: McpAuthorizations;
  const servers: ProtectedMcpServer[] = [];
  beforeEach(() => {
    root = fs.mkdtempSync(join(tmpdir(), 'band-'));
    secrets = new Secrets(join(root, 'secrets.json'));
    authorizations = new McpAuthorizations(secrets, () => undefined);
  });
  afterEach(async () => {
    await Promise.all(servers.splice(0).map((server) => server.close()));
    fs.rmSync(root, { recursive: true });
  });

  async function serve(options?: ProtectedServerOptions) {
    const server = await ProtectedMcpServer.start(options);
    servers.push(server);
    return server;
  }
  const enter = (url: string, options: Partial<SignInOptions> = {}, oauth: SignInTarget['oauth'] = {}) =>
    signIn(
      { name: 'tracker', type: 'http', url, oauth },
      { signal: new AbortController().signal, openBrowser: (page) => void fetch(page.url), ...options },
    );
  const expired = (grant: Grant): Grant => ({ ...grant, issuedAt: 0, expiresAt: 1 });

  it('turns away an answer with the wrong state, and still takes the right one', async () => {
    const server = await serve();
    const page = await new Promise<{ url: string; redirectUrl: string; grant: Promise<Grant> }>((resolve) => {
      const grant: Promise<Grant> = enter(server.url, {
        openBrowser: (opened) => resolve({ ...opened, grant }),
      });
    });
    assert.equal(new URL(page.url).searchParams.get('code_challenge_method'), 'S256');
    assert.equal((await fetch(`${page.redirectUrl}?code=stray&state=stale`)).status, 400);
    assert.match(await (await fetch(page.url)).text(), /You can close this tab/);
    assert.equal((await page.grant).accessToken, server.issued[0]?.access_token);
    await assert.rejects(fetch(page.redirectUrl), 'The port is given up.');
  });

  it('uses a configured client where the provider registers none', async () => {
    const redirectUri = 'http://127.0.0.1:0/back';
    const server = await serve({
      clients: [{ client_id: 'ours', client_secret: 'hush', redirect_uris: [redirectUri] }],
    });
    await assert.rejects(enter(server.url), { outcome: 'misconfigured', message: /"clientId"/ });
    await assert.rejects(enter(server.url, {}, { clientId: 'ours', clientSecret: 'wrong', redirectUri }), {
      outcome: 'misconfigured',
      message: /invalid_client/,
    });
    const grant = await enter(server.url, {}, { clientId: 'ours', clientSecret: 'hush', redirectUri });
    await authorizations.save(expired(grant), secrets.file);
    assert.equal(await authorizations.accessToken(server.url), server.issued[1]!.access_token);
  });

  it('names each way in which it fails', async () => {
    const server = await serve();
    const cancel = new AbortController();
    await assert.rejects(enter(server.url, { signal: cancel.signal, openBrowser: () => cancel.abort() }), {
      outcome: 'cancelled',
    });
    await assert.rejects(enter(server.url, { timeoutMs: 1, openBrowser: () => undefined }), {
      outcome: 'timed-out',
    });
    const taken = { callbackPort: Number(new URL(server.url).port) };
    await assert.rejects(enter(server.url, {}, taken), { outcome: 'misconfigured', message: /EADDRINUSE/ });
    server.consents = false;
    await assert.rejects(enter(server.url), { outcome: 'denied' });

    const other = await serve({ resourceMetadata: { resource: server.url } });
    await assert.rejects(enter(other.url), { outcome: 'misconfigured', message: /meant for/ });
    await server.close();
    await assert.rejects(enter(server.url), { outcome: 'unreachable' });
  });

  it('allows plain http only from loopback to loopback', () => {
    const check = (url: string, mcpServer: string) => () => checkSecure(new URL(url), new URL(mcpServer));
    assert.doesNotThrow(check('https://a.example', 'http://localhost:1'));
    assert.doesNotThrow(check('http://[::1]:2', 'http://127.0.0.1:1'));
    assert.throws(check('http://127.0.0.1.example', 'http://127.0.0.1:1'), /is not https/);
    assert.throws(check('http://127.0.0.1:1', 'https://a.example'), /is not https/);
    assert.throws(check('file://localhost/page', 'http://localhost:1'), /is not https/);
  });

  it('renews a token once for all who ask, and keeps each new refresh token', async () => {
    const server = await serve();
    server.tokenSeconds = 30;
    await authorizations.save(await enter(server.url), secrets.file);
    assert.equal(await authorizations.accessToken(server.url), server.issued[1]!.access_token);

    server.tokenSeconds = 3600;
    const restarted = new McpAuthorizations(new Secrets(join(root, 'secrets.json')), () => undefined);
    const tokens = await Promise.all(
      [server.url, `${server.url}/`, server.url].map((url) => restarted.accessToken(url)),
    );
    assert.equal(server.issued.length, 3);
    assert.deepEqual(new Set(tokens), new Set([server.issued[2]!.access_token]));
    for (const near of [
      `${server.url}/other`,
      `${server.url}?x=1`,
      server.url.replace('127.0.0.1', 'localhost'),
    ]) {
      assert.equal(await restarted.accessToken(near), undefined);
    }
  });

  it('tells a revoked authorization from a provider that is down', async () => {
    const server = await serve();
    const grant = await enter(server.url);
    const state = async () => (await authorizations.list()).map((one) => one.state);
    await authorizations.save(expired(grant), secrets.file);
    server.refreshTokens.clear();
    await assert.rejects(authorizations.accessToken(server.url), {
      outcome: 'denied',
      message: 'The provider no longer accepts it.',
    });
    assert.deepEqual(await state(), ['expired']);

    await server.close();
    await authorizations.save(expired(grant), secrets.file);
    await assert.rejects(authorizations.accessToken(server.url), { outcome: 'unreachable' });
    assert.deepEqual(await state(), ['authorized']);
    await authorizations.save({ ...grant, issuedAt: 0 }, secrets.file);
    assert.equal(
      await authorizations.accessToken(server.url),
      grant.accessToken,
      'A token that still works is used.',
    );
  });

  it('loses no renewal to a window that closes before storing it', async () => {
    const server = await serve();
    const kept = new Map<string, string | undefined>();
    let isClosing = false;
    const editor: SecretStore = {
      kind: 'editor',
      keys: async () => [...kept.keys()],
      get: async (key) => kept.get(key),
      async set(key, value) {
        if (isClosing) throw new Error('The connection ended.');
        kept.set(key, value);
      },
    };
    secrets.offer(editor);
    await authorizations.save(expired(await enter(server.url)), editor);
    isClosing = true;
    const renewed = await authorizations.accessToken(server.url);
    isClosing = false;
    assert.equal(await authorizations.accessToken(server.url), renewed);
    assert.ok([...kept.values()].join().includes(server.issued[1]!.refresh_token!));
    assert.deepEqual(fs.readdirSync(root), []);
  });

  it('keeps its file private, and never writes over one that it cannot read', async () => {
    const file = join(root, 'secrets.json');
    fs.writeFileSync(file, '{"version":1,"secrets":{"hub/one":"kept"}}', { mode: 0o644 });
    await Promise.all([secrets.file.set('mcp/a', 'a'), secrets.file.set('mcp/b', 'b')]);
    assert.deepEqual(await secrets.file.keys(), ['hub/one', 'mcp/a', 'mcp/b']);
    assert.equal(fs.statSync(file).mode & 0o777, 0o600);
    for (const [content, message] of [
      ['{"version":2}', /newer Band/],
      ['{"version":1,"secrets":{"a":hush', /is damaged\. Delete it/],
    ] as const) {
      fs.writeFileSync(file, content);
      await assert.rejects(secrets.file.set('mcp/a', 'a'), { message });
      assert.equal(fs.readFileSync(file, 'utf8'), content);
    }
  });
});

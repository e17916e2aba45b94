/** What the web app of a built `band hub` refuses, and how it keeps credentials, seen without a browser. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { connectPerson } from '../../../server/hub/client/connect.ts';
import { webPaths } from '../../../server/protocol/web.ts';
import { startIdentityProvider, type IdentityProvider } from '../../rig/identity-provider.ts';
import { startSharedHub, type SharedHub } from '../../rig/shared-hub.ts';

type Headers = Record<string, string>;

function cookieOf(response: Response): string {
  return response.headers
    .getSetCookie()
    .map((line) => line.split(';')[0])
    .join('; ');
}

describe("the guards of a hub's web app", () => {
  let provider: IdentityProvider;
  let hub: SharedHub;
  let owner: { apiKey: string; headers: Headers };
  let stranger: Headers;

  const post = (path: string, body: object, headers: Headers = { origin: hub.url }) =>
    fetch(hub.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
  const signIn = async (apiKey: string) => ({
    origin: hub.url,
    cookie: cookieOf(await post(webPaths.signIn, { apiKey })),
  });
  async function openSocket(headers: Headers) {
    const socket = new WebSocket(hub.url + webPaths.socket, { headers });
    await once(socket, 'open');
    return async (method: string, params: object) => {
      const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
      socket.send(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
      const [frame] = await once(socket, 'message');
      return JSON.parse(String(frame).split('\r\n\r\n')[1]!);
    };
  }

  before(async () => {
    provider = await startIdentityProvider();
    hub = await startSharedHub({ provider: { ...provider, clientId: 'not-registered' } });
    const [first, second] = await Promise.all([hub.addUser('Owner'), hub.addUser('Stranger')]);
    owner = { apiKey: first.apiKey, headers: await signIn(first.apiKey) };
    stranger = await signIn(second.apiKey);
  });
  after(() => Promise.all([hub?.dispose(), provider?.dispose()]));

  it('keeps the key from scripts and other sites, and behind TLS from plain HTTP too', async () => {
    const { apiKey } = owner;
    const plain = (await post(webPaths.signIn, { apiKey })).headers.getSetCookie();
    assert.match(plain.join('\n'), /^band-\d+-session-0=[^\n]*; HttpOnly; SameSite=Strict$/);
    const proxy = { 'x-forwarded-host': 'band.example.test', origin: 'https://band.example.test' };
    const proxied = await post(webPaths.signIn, { apiKey }, proxy);
    assert.match(proxied.headers.getSetCookie().join('\n'), /^__Host-band-session-0=[^\n]*; Secure$/);
    const session = await (await post(webPaths.session, {}, { ...proxy, cookie: cookieOf(proxied) })).text();
    assert.equal(JSON.parse(session).account.hubUrl, proxy.origin);
    assert.ok(!session.includes(apiKey));
    const policy = (await fetch(hub.url)).headers.get('content-security-policy');
    assert.match(policy!, /^default-src 'none'; script-src 'self';/);
  });

  it('takes writes and sockets only from its own pages, and sockets only with a session', async () => {
    const { cookie = '' } = owner.headers;
    for (const headers of [{ cookie }, { cookie, origin: 'https://other.example.test' }] as Headers[]) {
      for (const path of [webPaths.session, webPaths.signIn, webPaths.signOut])
        assert.equal((await post(path, {}, headers)).status, 403);
      assert.equal(
        (await fetch(`${hub.url}/files/room?name=a`, { method: 'PUT', headers, body: 'a' })).status,
        403,
      );
      await assert.rejects(openSocket(headers), /403/);
    }
    await assert.rejects(openSocket({ origin: hub.url }), /403/);
  });

  it('offers no request that names a path, a setting or the server', async () => {
    const request = await openSocket(owner.headers);
    for (const method of [
      'file/upload',
      'file/download',
      'host/open',
      'settings/get',
      'server/stop',
      'agent/add',
    ])
      assert.equal((await request(method, {})).error.code, -32601, method);
    const { result } = await request('initialize', { capabilities: {} });
    assert.ok(result.capabilities.experimental.band.features.includes('people'));
    assert.ok(!result.capabilities.experimental.band.features.includes('team'));
  });

  it('shows a room and its files only to members, and never serves a file as a page', async () => {
    const request = await openSocket(owner.headers);
    const { roomId } = (await request('web/prepareRoom', { text: 'Private' })).result;
    assert.equal((await request('web/prepareRoom', { text: 'Private' })).result.roomId, roomId);
    const put = (headers: Headers) =>
      fetch(`${hub.url}/files/${roomId}?name=größe.html`, { method: 'PUT', headers, body: '<p>' });
    const { id } = (await (await put(owner.headers)).json()) as { id: string };
    const get = (headers: Headers) => fetch(`${hub.url}/files/${roomId}/${id}?inline`, { headers });
    assert.equal((await get(owner.headers)).headers.get('content-type'), 'application/octet-stream');
    assert.match((await get(owner.headers)).headers.get('content-disposition')!, /''gr%C3%B6%C3%9Fe\.html$/);
    const refused = await Promise.all([get(stranger), put(stranger), get({}), put({ origin: hub.url })]);
    assert.deepEqual(
      refused.map(({ status }) => status),
      [404, 404, 401, 401],
    );
    const { error } = await (await openSocket(stranger))('room/history', { roomId });
    assert.equal(error.data.reason, 'not-found');
  });

  it("refuses an agent's key, a callback that it did not ask for, and a client that the provider lacks", async () => {
    const client = connectPerson(hub.url, owner.apiKey);
    const { apiKey } = await client.registerAgent({
      name: 'Engineer',
      description: 'Writes code',
      role: null,
    });
    client.close();
    const reasonOf = async (response: Response) => ((await response.json()) as { reason: string }).reason;
    assert.equal(await reasonOf(await post(webPaths.signIn, { apiKey })), 'sign-in-denied');
    const callback = await fetch(`${hub.url}${webPaths.callback}?code=a&state=b`, { redirect: 'manual' });
    assert.match(cookieOf(callback), /^band-\d+-problem-0=reason=sign-in-denied[^;]*$/);
    assert.equal(await reasonOf(await post(webPaths.signIn, {})), 'sign-in-misconfigured');
  });
});

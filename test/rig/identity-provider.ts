/** A real OpenID provider on loopback, with one public client. Any name signs in, with no password. */
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair } from 'jose';
import Provider, { type Configuration } from 'oidc-provider';

const CLIENT_ID = 'band';
const SCOPE = 'openid profile email offline_access';
/** The port of a loopback redirect is free, so these serve every `band login` and every hub. */
const LOOPBACK_REDIRECTS = ['http://127.0.0.1/callback', 'http://127.0.0.1/auth/callback'];
const DAY_SECONDS = 86_400;

/** In Chromium: fill the field "Name", then press "Sign in" or "Deny". */
const LOGIN_FORM = `<!doctype html><html lang="en"><title>Sign in</title><form method="post">
<label>Name <input name="login"></label>
<button name="decision" value="approve">Sign in</button><button name="decision" value="deny">Deny</button></form></html>`;

export interface IdentityProviderOptions {
  redirectUris?: string[];
  /** How long ID tokens and access tokens last. */
  tokenSeconds?: number;
  /** A URL. With it, access tokens are JWTs for this audience. */
  audience?: string;
}

export interface IssuedTokens {
  id_token: string;
  access_token: string;
  refresh_token?: string;
}

export interface IdentityProvider {
  issuer: string;
  clientId: string;
  /** Every answer of the token endpoint so far, oldest first. Refresh tokens rotate and work once. */
  issued: (IssuedTokens & { grantType: string })[];
  /** How many grants a client has revoked. */
  revocations: number;
  /** While false, every connection is cut. */
  isReachable: boolean;
  /** Does what a browser would, up to and including the visit to the redirect. */
  approve(authorizationUrl: string, name: string): Promise<Response>;
  deny(authorizationUrl: string): Promise<Response>;
  /** The redirect, not yet visited. With no name, the person denies. */
  redirectFor(authorizationUrl: string, name?: string): Promise<URL>;
  /** A whole sign-in, for a test that only needs a token. */
  signIn(name: string): Promise<IssuedTokens>;
  /** As an administrator might: no refresh token works any longer. */
  endSessions(): Promise<void>;
  dispose(): Promise<void>;
}

export async function startIdentityProvider(
  options: IdentityProviderOptions = {},
): Promise<IdentityProvider> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const provider = new Provider(issuer, await configure(options));
  const grantIds: string[] = [];

  const interact = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    if (request.method !== 'POST')
      return void response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_FORM);
    const form = new URLSearchParams(await text(request));
    const accountId = form.get('login');
    if (form.get('decision') !== 'approve' || !accountId)
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
    grant.addOIDCScope(SCOPE);
    if (options.audience) grant.addResourceScope(options.audience, SCOPE);
    const grantId = await grant.save();
    grantIds.push(grantId);
    return provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId } });
  };

  const rig: IdentityProvider = {
    issuer,
    clientId: CLIENT_ID,
    issued: [],
    revocations: 0,
    isReachable: true,
    redirectFor,
    approve: async (url, name) => fetch(await redirectFor(url, name), { redirect: 'manual' }),
    deny: async (url) => fetch(await redirectFor(url), { redirect: 'manual' }),
    signIn: (name) => signIn(issuer, name),
    async endSessions() {
      for (const id of grantIds.splice(0)) await (await provider.Grant.find(id))?.destroy();
    },
    async dispose() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  provider.on('grant.success', ({ body, oidc }) =>
    rig.issued.push({ ...(body as IssuedTokens), grantType: String(oidc.params?.grant_type) }),
  );
  provider.on('grant.revoked', ({ oidc }) => oidc.route === 'revocation' && rig.revocations++);

  const serve = provider.callback();
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    if (!rig.isReachable) request.socket.destroy();
    else if (!request.url?.startsWith('/interaction/')) void serve(request, response);
    else interact(request, response).catch((error: unknown) => response.writeHead(400).end(String(error)));
  });
  return rig;
}

async function configure(options: IdentityProviderOptions): Promise<Configuration> {
  const { redirectUris = [], tokenSeconds = 3600, audience } = options;
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  return {
    clients: [
      {
        client_id: CLIENT_ID,
        application_type: 'native',
        token_endpoint_auth_method: 'none',
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [...LOOPBACK_REDIRECTS, ...redirectUris],
      },
    ],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: [randomBytes(16).toString('hex')] },
    claims: { openid: ['sub'], profile: ['name'], email: ['email', 'email_verified'] },
    conformIdTokenClaims: false,
    findAccount: (_context, name) => ({
      accountId: name,
      claims: () => ({
        sub: name,
        name,
        email: `${encodeURIComponent(name)}@example.test`,
        email_verified: true,
      }),
    }),
    extraTokenClaims: (_context, token) => ('accountId' in token ? { name: token.accountId } : undefined),
    clientBasedCORS: () => true,
    // The built-in pages load a font from the internet.
    renderError(context, out) {
      context.type = 'text';
      context.body = `${out.error}: ${out.error_description}`;
    },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { enabled: false },
      revocation: { enabled: true },
      resourceIndicators: {
        enabled: audience !== undefined,
        defaultResource: () => audience ?? [],
        useGrantedResource: () => true,
        getResourceServerInfo: () => ({ scope: SCOPE, audience, accessTokenFormat: 'jwt' }),
      },
    },
    ttl: {
      AccessToken: tokenSeconds,
      IdToken: tokenSeconds,
      Grant: DAY_SECONDS,
      Interaction: DAY_SECONDS,
      RefreshToken: DAY_SECONDS,
      Session: DAY_SECONDS,
    },
  };
}

async function redirectFor(authorizationUrl: string, name?: string): Promise<URL> {
  const cookies = new Map<string, string>();
  let url = new URL(authorizationUrl);
  const { origin } = url;
  while (url.origin === origin) {
    const form = new URLSearchParams({ login: name ?? '', decision: name ? 'approve' : 'deny' });
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
      ...(url.pathname.startsWith('/interaction/') && { method: 'POST', body: form }),
    });
    for (const [cookie = ''] of response.headers.getSetCookie().map((line) => line.split(';')))
      cookies.set(cookie.slice(0, cookie.indexOf('=')), cookie);
    const location = response.headers.get('location');
    if (!location) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
    url = new URL(location, url);
  }
  return url;
}

async function signIn(issuer: string, name: string): Promise<IssuedTokens> {
  const verifier = randomBytes(32).toString('base64url');
  const client = { client_id: CLIENT_ID, redirect_uri: 'http://127.0.0.1/callback' };
  const query = new URLSearchParams({
    ...client,
    response_type: 'code',
    scope: SCOPE,
    prompt: 'consent',
    code_challenge_method: 'S256',
    code_challenge: createHash('sha256').update(verifier).digest('base64url'),
  });
  const redirect = await redirectFor(`${issuer}/auth?${query.toString()}`, name);
  const code = redirect.searchParams.get('code') ?? '';
  const body = new URLSearchParams({
    ...client,
    grant_type: 'authorization_code',
    code,
    code_verifier: verifier,
  });
  const response = await fetch(`${issuer}/token`, { method: 'POST', body });
  if (!response.ok) throw new Error(`The provider answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as IssuedTokens;
}

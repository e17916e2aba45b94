/** The OAuth exchanges with an MCP server and its provider: discovery, registration, PKCE and refresh. */
import * as auth from '@modelcontextprotocol/sdk/client/auth.js';
import { OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { checkResourceAllowed } from '@modelcontextprotocol/sdk/shared/auth-utils.js';
import type { OAuthTokens } from '@modelcontextprotocol/sdk/shared/auth.js';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { oneLine } from '../../protocol/index.ts';
import { canonicalUrl, checkSecure, SignInFailure, type Grant } from './grant.ts';
import { listenForRedirect } from './redirect-listener.ts';
import type { OAuthSettings } from './server-file.ts';

const REQUEST_SECONDS = 15;
const SIGN_IN_MS = 5 * 60_000;
/** The provider's ways to say that this refresh token will never work again. */
const FINAL_REFUSALS = ['invalid_grant', 'invalid_client', 'unauthorized_client'];

export interface SignInTarget {
  name: string;
  type: 'http' | 'sse';
  url: string;
  oauth: OAuthSettings;
}

export interface SignInOptions {
  signal: AbortSignal;
  openBrowser: (page: { url: string; redirectUrl: string }) => void;
  timeoutMs?: number;
}

/** Throws a `SignInFailure`. */
export async function signIn(target: SignInTarget, options: SignInOptions): Promise<Grant> {
  const deadline = AbortSignal.timeout(options.timeoutMs ?? SIGN_IN_MS);
  try {
    return await runSignIn(target, { ...options, signal: AbortSignal.any([options.signal, deadline]) });
  } catch (error) {
    if (options.signal.aborted) throw new SignInFailure('cancelled', 'The sign-in was cancelled.');
    if (deadline.aborted)
      throw new SignInFailure('timed-out', 'The sign-in was not finished in time. Try again.');
    throw error;
  }
}

/** Throws a `SignInFailure`, which is `denied` when only a new sign-in can help. */
export async function refresh(grant: Grant & { refreshToken: string }): Promise<Grant> {
  const { tokenEndpoint, client, refreshToken, resource } = grant;
  const metadata = {
    issuer: tokenEndpoint,
    authorization_endpoint: tokenEndpoint,
    response_types_supported: ['code'],
    token_endpoint: tokenEndpoint,
    token_endpoint_auth_methods_supported: grant.authMethods,
  };
  const fetchFn = guardedFetch(new URL(grant.url));
  try {
    const request = { metadata, clientInformation: client, refreshToken, resource, fetchFn };
    return { ...grant, ...fieldsOf(await auth.refreshAuthorization(tokenEndpoint, request)) };
  } catch (error) {
    if (error instanceof OAuthError && FINAL_REFUSALS.includes(error.errorCode)) {
      throw new SignInFailure('denied', 'The provider no longer accepts it.');
    }
    throw failureOf(error, 'The provider gave no new token');
  }
}

async function runSignIn(target: SignInTarget, { signal, openBrowser }: SignInOptions): Promise<Grant> {
  const server = new URL(target.url);
  const fetchFn = guardedFetch(server, signal);
  const { provider, metadata, resource, offeredScope } = await discover(target, fetchFn);
  const tokenEndpoint = new URL(metadata?.token_endpoint ?? '/token', provider);
  checkSecure(tokenEndpoint, server);
  checkSecure(new URL(metadata?.authorization_endpoint ?? '/authorize', provider), server);
  const { clientId, clientSecret, scope = offeredScope } = target.oauth;

  const listener = await listenForRedirect(target.oauth);
  try {
    const redirectUrl = listener.url;
    const clientMetadata = {
      client_name: 'Band',
      redirect_uris: [redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: auth.selectClientAuthMethod(
        { client_id: '', ...(takesPublicClients(metadata) ? {} : { client_secret: '' }) },
        metadata?.token_endpoint_auth_methods_supported ?? [],
      ),
    };
    const client: Grant['client'] = clientId
      ? { client_id: clientId, client_secret: clientSecret }
      : await auth
          .registerClient(provider, { metadata, clientMetadata, scope, fetchFn })
          .catch((error: unknown) => {
            const fix =
              'Register a client with it, and give its id as "oauth": { "clientId": … } in the server\'s entry.';
            throw failureOf(error, 'The provider did not register Band as a client', fix);
          });
    const shared = { metadata, clientInformation: client, resource };
    const { authorizationUrl, codeVerifier } = await auth
      .startAuthorization(provider, { ...shared, redirectUrl, scope, state: listener.state })
      .catch((error: unknown) => {
        throw failureOf(error, 'The provider does not offer the code flow with PKCE');
      });
    signal.throwIfAborted();
    openBrowser({ url: authorizationUrl.href, redirectUrl });

    const authorizationCode = codeIn(await listener.answer(signal), metadata?.issuer);
    const tokens = await auth
      .exchangeAuthorization(provider, {
        ...shared,
        authorizationCode,
        codeVerifier,
        redirectUri: redirectUrl,
        fetchFn,
      })
      .catch((error: unknown) => {
        throw failureOf(error, 'The provider gave no token for the sign-in');
      });
    return {
      version: 1,
      name: target.name,
      url: canonicalUrl(target.url),
      resource,
      tokenEndpoint: tokenEndpoint.href,
      authMethods: metadata?.token_endpoint_auth_methods_supported,
      client,
      ...fieldsOf(tokens),
    };
  } finally {
    listener.close();
  }
}

interface Discovery {
  provider: string;
  metadata: auth.OAuthServerInfo['authorizationServerMetadata'];
  resource?: string;
  offeredScope?: string;
}

/** A request with no token comes first, because the refusal may say where the server's metadata is. */
async function discover({ url, type }: SignInTarget, fetchFn: FetchLike): Promise<Discovery> {
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const ping = { method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'ping' }) };
  const response = await fetchFn(url, { headers, ...(type === 'http' && ping) });
  await response.body?.cancel();
  const { status } = response;
  if (status >= 500)
    throw new SignInFailure('unreachable', `The server answered ${status}. Try again later.`);
  const { resourceMetadataUrl, scope } = auth.extractWWWAuthenticateParams(response);
  const found = await auth
    .discoverOAuthServerInfo(url, { resourceMetadataUrl, fetchFn })
    .catch((error: unknown) => {
      throw failureOf(error, "The provider's OAuth metadata cannot be read");
    });
  const { authorizationServerUrl: provider, authorizationServerMetadata: metadata, resourceMetadata } = found;
  if (!metadata && !resourceMetadata && status !== 401) {
    // 400 is the answer of a server that wants a session first.
    if (response.ok || status === 400) throw new SignInFailure('not-needed', 'It asks for no sign-in.');
    throw new SignInFailure('misconfigured', `It answered ${status} and offers no sign-in. Check its "url".`);
  }
  const resource = resourceMetadata?.resource;
  if (resource && !checkResourceAllowed({ requestedResource: url, configuredResource: resource })) {
    throw new SignInFailure(
      'misconfigured',
      `It asks for a token that is meant for ${oneLine(resource, 200)}.`,
    );
  }
  return {
    provider,
    metadata,
    resource,
    offeredScope: scope ?? resourceMetadata?.scopes_supported?.join(' '),
  };
}

function takesPublicClients(metadata: Discovery['metadata']): boolean {
  return metadata?.token_endpoint_auth_methods_supported?.includes('none') ?? true;
}

function codeIn(answer: URLSearchParams, issuer: string | undefined): string {
  const [code, error, answeredBy] = [answer.get('code'), answer.get('error'), answer.get('iss')];
  if (issuer && answeredBy && answeredBy.replace(/\/$/, '') !== issuer.replace(/\/$/, '')) {
    throw new SignInFailure(
      'misconfigured',
      'The answer came from another provider than the one that was asked.',
    );
  }
  if (error === 'access_denied') throw new SignInFailure('denied', 'Access was denied in the browser.');
  if (code && !error) return code;
  const detail = oneLine(
    [error ?? 'no code', answer.get('error_description')].filter(Boolean).join(': '),
    200,
  );
  throw new SignInFailure('misconfigured', `The provider refused the request (${detail}).`);
}

function fieldsOf(
  tokens: OAuthTokens,
): Pick<Grant, 'accessToken' | 'refreshToken' | 'issuedAt' | 'expiresAt'> {
  if (!/^[!-~]+$/.test(tokens.access_token)) {
    throw new SignInFailure('misconfigured', 'The provider gave a token that no HTTP header can hold.');
  }
  const issuedAt = Date.now();
  const expiresAt = tokens.expires_in ? issuedAt + tokens.expires_in * 1000 : undefined;
  return { accessToken: tokens.access_token, refreshToken: tokens.refresh_token, issuedAt, expiresAt };
}

/** Names only the OAuth error code, since a provider's own words may repeat what it was sent. */
function failureOf(error: unknown, what: string, fix = ''): SignInFailure {
  if (error instanceof SignInFailure) return error;
  const code = error instanceof OAuthError ? ` (${error.errorCode})` : '';
  return new SignInFailure('misconfigured', `${what}${code}. ${fix}`.trim());
}

/** Follows no redirect by itself, so that every address is checked. */
function guardedFetch(server: URL, signal?: AbortSignal): FetchLike {
  return async (address, init) => {
    const url = new URL(address);
    checkSecure(url, server);
    const timeout = AbortSignal.timeout(REQUEST_SECONDS * 1000);
    try {
      return await fetch(url, {
        ...init,
        redirect: 'manual',
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
    } catch (error) {
      const code = ((error as Error).cause as NodeJS.ErrnoException | undefined)?.code ?? 'no connection';
      const why = timeout.aborted ? `no answer in ${REQUEST_SECONDS} seconds` : code;
      throw new SignInFailure(
        'unreachable',
        `${url.host} cannot be reached (${why}). Check the address and the network.`,
      );
    }
  };
}

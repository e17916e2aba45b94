/** What signing in from a machine and from the web app both ask of an OpenID provider. */
import * as oidc from 'openid-client';
import type { ProviderChoice } from './credential.ts';

export interface SignInAttempt {
  state: string;
  verifier: string;
  redirectUri: string;
}

export async function authorizationUrl(
  configuration: oidc.Configuration,
  provider: ProviderChoice,
  { state, verifier, redirectUri }: SignInAttempt,
): Promise<string> {
  const { scope, audience } = provider;
  return oidc.buildAuthorizationUrl(configuration, {
    redirect_uri: redirectUri,
    scope,
    state,
    code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    // Without it, a provider that follows the standard gives no refresh token.
    ...(scope.split(' ').includes('offline_access') && { prompt: 'consent' }),
    ...(audience !== null && { audience }),
    ...resourceOf(provider),
  }).href;
}

/** Providers know an audience under one of two names, and `resource` must be a URL. Each token request repeats it. */
export function resourceOf({ audience }: ProviderChoice): Record<string, string> {
  return audience !== null && URL.canParse(audience) ? { resource: audience } : {};
}

/**
 * A provider shows an unknown client its own error page, and never sends the browser back. So Band asks first, with
 * a code that cannot be good: a known client is told `invalid_grant`. Rejects only for an unknown one.
 */
export async function checkClient(configuration: oidc.Configuration, redirectUri: string): Promise<void> {
  const grant = {
    code: 'client-check',
    redirect_uri: redirectUri,
    code_verifier: oidc.randomPKCECodeVerifier(),
  };
  await oidc.genericGrantRequest(configuration, 'authorization_code', grant).catch((error: unknown) => {
    if (isUnknownClient(error)) throw error;
  });
}

export function isUnknownClient(error: unknown): boolean {
  if (error instanceof oidc.WWWAuthenticateChallengeError)
    return error.cause.some(({ parameters }) => parameters.error === 'invalid_client');
  return error instanceof oidc.ResponseBodyError && error.error === 'invalid_client';
}

export function isUnreachable(error: unknown): boolean {
  if (error instanceof TypeError) return error.message === 'fetch failed';
  if (error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError)
    return ['temporarily_unavailable', 'server_error'].includes(error.error);
  if (!(error instanceof oidc.ClientError)) return false;
  return error.code === 'OAUTH_TIMEOUT' || (error.cause instanceof Response && error.cause.status >= 500);
}

/** The web app's dealings with the hub's OIDC provider: authorization code with PKCE, renewal and revocation. */
import { decodeJwt } from 'jose';
import * as oidc from 'openid-client';
import {
  authorizationUrl,
  checkClient,
  isUnknownClient,
  isUnreachable,
  resourceOf,
} from '../account/oidc.ts';
import type { SignInProvider } from '../hub/client/connect.ts';
import { errorMessage, Refusal } from '../protocol/index.ts';
import type { Attempt, Tokens } from './cookies.ts';

const ANSWER_SECONDS = 15;
const RENEW_AHEAD_MILLISECONDS = 60_000;
/** How long a renewal's outcome stands for its refresh token, which a provider may take only once. */
const RENEWAL_MEMORY_MILLISECONDS = 10_000;

export class Provider {
  private discovered: Promise<oidc.Configuration> | undefined;
  /** Only a second guard, for a tab that reloads in mid-renewal. The tabs take turns among themselves. */
  private readonly renewals = new Map<string, Promise<Tokens>>();

  constructor(private readonly settings: SignInProvider) {}

  async begin(redirectUri: string): Promise<{ url: string; attempt: Attempt }> {
    // Afresh, so that a provider that is away is reported here and not by the browser's error page.
    this.discovered = undefined;
    const attempt = { state: oidc.randomState(), verifier: oidc.randomPKCECodeVerifier(), redirectUri };
    return this.call(async (configuration) => {
      await checkClient(configuration, redirectUri);
      return { url: await authorizationUrl(configuration, this.settings, attempt), attempt };
    });
  }

  finish({ state, verifier, redirectUri }: Attempt, search: string): Promise<Tokens> {
    const checks = { expectedState: state, pkceCodeVerifier: verifier };
    return this.call(async (configuration) =>
      this.tokensOf(
        await oidc.authorizationCodeGrant(
          configuration,
          new URL(redirectUri + search),
          checks,
          resourceOf(this.settings),
        ),
      ),
    );
  }

  /** Refuses as `signed-out` when only a new sign-in helps. */
  renew(refreshToken: string): Promise<Tokens> {
    const known = this.renewals.get(refreshToken);
    if (known) return known;
    const renewal = this.call(async (configuration) => {
      const tokens = this.tokensOf(
        await oidc.refreshTokenGrant(configuration, refreshToken, resourceOf(this.settings)),
      );
      return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
    });
    const forget = (): void => void this.renewals.delete(refreshToken);
    this.renewals.set(refreshToken, renewal);
    renewal.then(({ renewAt }) => {
      setTimeout(forget, Math.min(RENEWAL_MEMORY_MILLISECONDS, (renewAt - Date.now()) / 2)).unref();
    }, forget);
    return renewal;
  }

  revoke(refreshToken: string): Promise<void> {
    return this.call(async (configuration) => {
      if (configuration.serverMetadata().revocation_endpoint)
        await oidc.tokenRevocation(configuration, refreshToken);
    });
  }

  private tokensOf(answer: oidc.TokenEndpointResponse): Tokens {
    const token = answer[this.settings.bearer];
    const expiry = token && decodeJwt(token).exp;
    if (!token || !expiry) throw new Error(`its answer has no ${this.settings.bearer} that expires`);
    const expiresAt = expiry * 1000;
    const renewAt = Math.round(expiresAt - Math.min(RENEW_AHEAD_MILLISECONDS, (expiresAt - Date.now()) / 2));
    return { token, refreshToken: answer.refresh_token, renewAt, expiresAt };
  }

  private async call<Result>(work: (configuration: oidc.Configuration) => Promise<Result>): Promise<Result> {
    const { issuer, clientId } = this.settings;
    try {
      // Whether an issuer may do without TLS was decided when the hub accepted it.
      const execute = issuer.startsWith('http:') ? [oidc.allowInsecureRequests] : [];
      this.discovered ??= oidc
        .discovery(new URL(issuer), clientId, undefined, oidc.None(), { execute, timeout: ANSWER_SECONDS })
        .catch((error: unknown) => {
          this.discovered = undefined;
          throw error;
        });
      return await work(await this.discovered);
    } catch (error) {
      throw explain(error, this.settings);
    }
  }
}

function explain(error: unknown, { issuer, clientId }: SignInProvider): Refusal {
  if (isUnknownClient(error)) return misconfigured(`${issuer}: it has no public client "${clientId}"`);
  const isAnswer =
    error instanceof oidc.AuthorizationResponseError || error instanceof oidc.ResponseBodyError;
  const code = isAnswer ? error.error : undefined;
  if (code === 'access_denied')
    return new Refusal('sign-in-denied', 'The sign-in was cancelled, or the provider did not let you in.');
  if (code === 'invalid_grant') return new Refusal('signed-out', 'Your sign-in has expired. Sign in again.');
  if (isUnreachable(error))
    return new Refusal('sign-in-unreachable', `The hub cannot reach its sign-in provider, ${issuer}.`);
  const cause = isAnswer ? (error.error_description ?? error.error) : errorMessage(error);
  return misconfigured(`${issuer}: ${cause}`);
}

export function misconfigured(cause: string): Refusal {
  const message = `Sign-in is not set up correctly (${cause.slice(0, 300)}). Tell whoever runs this hub.`;
  return new Refusal('sign-in-misconfigured', message);
}

/** Talks to an OpenID provider: the sign-in in a browser, renewing it, and revoking it. Load it on first use. */
import * as oidc from 'openid-client';
import { oneLine, Refusal } from '../protocol/index.ts';
import { isLoopback } from '../protocol/loopback.ts';
import { listenForRedirect } from '../team/mcp/redirect-listener.ts';
import { Session, type ProviderChoice } from './credential.ts';
import { describeFault, misconfigured } from './failures.ts';
import { authorizationUrl, checkClient, isUnknownClient, isUnreachable, resourceOf } from './oidc.ts';

const BROWSER_MINUTES = 10;
const ANSWER_SECONDS = 15;
const REVOKE_SECONDS = 3;
/** For a provider that does not say how long its tokens last. */
const ASSUMED_LIFETIME_SECONDS = 3600;

export interface Browser {
  open(url: string): void;
  /** Aborts when the person cancels. */
  signal: AbortSignal;
}

/** After `ended` only a new sign-in helps. After `failed` the same refresh token may work later. */
export type Renewal =
  { outcome: 'renewed'; session: Session } | { outcome: 'ended' | 'failed'; message: string };

/** Every failure is a `Refusal` whose reason starts with `sign-in-`. */
export async function authorize(
  provider: ProviderChoice,
  hubUrl: string,
  browser: Browser,
): Promise<Session> {
  const configuration = await discover(provider, hubUrl);
  const metadata = Session.shape.metadata.safeParse(configuration.serverMetadata()).data;
  if (!metadata) throw misconfigured(`The sign-in provider ${provider.issuer} names no token endpoint.`);
  const listener = await listenForRedirect({});
  const patience = AbortSignal.timeout(BROWSER_MINUTES * 60_000);
  try {
    await checkClient(configuration, listener.url);
    const verifier = oidc.randomPKCECodeVerifier();
    const attempt = { state: listener.state, verifier, redirectUri: listener.url };
    const page = await authorizationUrl(configuration, provider, attempt);
    browser.signal.throwIfAborted();
    browser.open(page);
    const query = await listener.answer(AbortSignal.any([browser.signal, patience]));
    const tokens = await oidc.authorizationCodeGrant(
      configuration,
      new URL(`?${query.toString()}`, listener.url),
      { pkceCodeVerifier: verifier, expectedState: listener.state },
      resourceOf(provider),
    );
    const session = toSession({ provider, metadata }, tokens);
    if (!session)
      throw misconfigured('The sign-in provider gave no ID token. The scope must include "openid".');
    return session;
  } catch (error) {
    if (!patience.aborted) throw asRefusal(error, provider);
    throw new Refusal(
      'sign-in-denied',
      `The browser did not finish the sign-in within ${BROWSER_MINUTES} minutes.`,
    );
  } finally {
    listener.close();
  }
}

export async function refresh(session: Session, refreshToken: string): Promise<Renewal> {
  const ended = (cause: string): Renewal => ({ outcome: 'ended', message: `${cause} Sign in again.` });
  try {
    const renewed = toSession(
      session,
      await oidc.refreshTokenGrant(
        configure(session, ANSWER_SECONDS),
        refreshToken,
        resourceOf(session.provider),
      ),
    );
    if (!renewed) return ended('The sign-in provider does not renew ID tokens.');
    return {
      outcome: 'renewed',
      session: { ...renewed, refreshToken: renewed.refreshToken ?? refreshToken },
    };
  } catch (error) {
    if (error instanceof oidc.ResponseBodyError && error.error === 'invalid_grant')
      return ended('Your sign-in has expired.');
    if (isUnknownClient(error)) return ended('The sign-in provider no longer knows Band.');
    return {
      outcome: 'failed',
      message: `Cannot renew your sign-in at ${session.provider.issuer}: ${describe(error)}.`,
    };
  }
}

export async function revoke(session: Session): Promise<void> {
  if (!session.refreshToken || !session.metadata.revocation_endpoint) return;
  await oidc.tokenRevocation(configure(session, REVOKE_SECONDS), session.refreshToken, {
    token_type_hint: 'refresh_token',
  });
}

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

function toSession(
  { provider, metadata }: Pick<Session, 'provider' | 'metadata'>,
  tokens: Tokens,
): Session | undefined {
  const token = tokens[provider.bearer];
  if (token === undefined) return undefined;
  const claims = provider.bearer === 'id_token' ? tokens.claims() : undefined;
  const seconds = claims ? claims.exp - claims.iat : (tokens.expires_in ?? ASSUMED_LIFETIME_SECONDS);
  const issuedAt = Date.now();
  const times = { issuedAt, expiresAt: issuedAt + seconds * 1000 };
  return {
    version: 1,
    kind: 'session',
    provider,
    metadata,
    token,
    refreshToken: tokens.refresh_token,
    ...times,
  };
}

async function discover(provider: ProviderChoice, hubUrl: string): Promise<oidc.Configuration> {
  const issuer = URL.canParse(provider.issuer) ? new URL(provider.issuer) : undefined;
  // Only a hub on this machine may send Band to a provider on this machine without TLS.
  const isPlain = issuer?.protocol === 'http:' && isLoopback(issuer) && isLoopback(new URL(hubUrl));
  if (!issuer || (issuer.protocol !== 'https:' && !isPlain))
    throw misconfigured(`The sign-in provider "${oneLine(provider.issuer, 200)}" is not an https URL.`);
  const options = { timeout: ANSWER_SECONDS, execute: isPlain ? [oidc.allowInsecureRequests] : [] };
  return oidc
    .discovery(issuer, provider.clientId, undefined, oidc.None(), options)
    .catch((error: unknown) => {
      if (isUnreachable(error)) throw asRefusal(error, provider);
      throw misconfigured(
        `${issuer.href} does not describe itself as that OpenID provider: ${describe(error)}.`,
      );
    });
}

function configure({ provider, metadata }: Session, seconds: number): oidc.Configuration {
  const configuration = new oidc.Configuration(metadata, provider.clientId, undefined, oidc.None());
  if (/^http:/i.test(provider.issuer)) oidc.allowInsecureRequests(configuration);
  configuration.timeout = seconds;
  return configuration;
}

function asRefusal(error: unknown, { issuer, clientId }: ProviderChoice): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof oidc.AuthorizationResponseError && error.error === 'access_denied')
    return new Refusal('sign-in-denied', `The sign-in was denied (${describe(error)}).`);
  if (isUnknownClient(error))
    return misconfigured(`The sign-in provider ${issuer} has no public client "${oneLine(clientId, 200)}".`);
  if (!isUnreachable(error)) return misconfigured(`The sign-in at ${issuer} failed: ${describe(error)}.`);
  return new Refusal(
    'sign-in-unreachable',
    `Cannot reach the sign-in provider ${issuer}: ${describe(error)}. Check your network.`,
  );
}

function describe(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return oneLine([error.error, error.error_description].filter(Boolean).join(': '), 300);
  if (error instanceof oidc.ClientError && error.cause instanceof Response)
    return `HTTP ${error.cause.status}`;
  return describeFault(error);
}

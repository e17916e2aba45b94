/** Checks tokens against the OpenID Connect provider that a shared hub trusts. */
import {
  createRemoteJWKSet,
  customFetch,
  decodeJwt,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import * as z from 'zod';
import { isSafeForSecrets, type ProviderSettings } from '../../protocol/hub-commands.ts';
import { errorMessage } from '../../protocol/refusal.ts';
import { NotNow, Refusal } from '../refusal.ts';
import type { Identity } from '../store/accounts.ts';
import { identityOf } from './claims.ts';
import type { Logger } from './logger.ts';

/** With a symmetric one, whoever knows the public key could sign. */
const ALGORITHMS = [
  ...['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => `${family}${bits}`)),
  'EdDSA',
  'Ed25519',
];
const CLOCK_TOLERANCE_SECONDS = 5;
const TIMEOUT_MILLISECONDS = 5000;
/** However many tokens come, the provider is asked no more often than this. */
const PAUSE_MILLISECONDS = 2000;

const Discovery = z.object({ issuer: z.string(), jwks_uri: z.url() });

/** The provider really issued it, so it is no guess and counts as no failure. */
export class ExpiredToken extends Refusal {
  constructor() {
    super(401, 'unauthorized', 'The token has expired. Refresh it, or sign in again.');
  }
}

export class Provider {
  private keys: Promise<JWTVerifyGetKey> | undefined;
  private outage: { refusal: NotNow; until: number } | undefined;

  constructor(
    readonly settings: ProviderSettings,
    private readonly logger: Logger,
  ) {}

  /** What a client needs in order to sign in. */
  describe(): object {
    const { issuer, clientId, scope, audience = null } = this.settings;
    return { issuer, client_id: clientId, scope, audience, bearer: audience ? 'access_token' : 'id_token' };
  }

  /** Puts a wrong issuer in the log before anyone tries to sign in. The hub serves keys either way. */
  async probe(): Promise<void> {
    await this.askProvider(() => this.loadKeys()).catch(() => undefined);
  }

  async verify(token: string): Promise<{ identity: Identity; expiresAt: number }> {
    const { issuer, clientId, audience } = this.settings;
    const { sub, exp = 0, ...claims } = await this.readClaims(token);
    if (typeof sub !== 'string' || !/^[^\p{Cc}\p{Surrogate}]{1,255}$/u.test(sub))
      throw badToken('it names no subject');
    if ('events' in claims) throw badToken('it reports an event, and signs nobody in');
    if (!audience && (claims.azp ?? clientId) !== clientId) throw badToken('it was issued to another client');
    return {
      identity: identityOf(issuer, { ...claims, sub }),
      expiresAt: (exp + CLOCK_TOLERANCE_SECONDS) * 1000,
    };
  }

  private async readClaims(token: string): Promise<JWTPayload> {
    const { issuer, clientId, audience = clientId } = this.settings;
    const findKey: JWTVerifyGetKey = (...header) =>
      this.askProvider(async () => (await this.loadKeys())(...header));
    try {
      // Somebody else's token is wrong even while the provider is away.
      if (decodeJwt(token).iss !== issuer) throw badToken(`it is not from ${issuer}`);
      const checks = { issuer, audience, algorithms: ALGORITHMS, clockTolerance: CLOCK_TOLERANCE_SECONDS };
      return (await jwtVerify(token, findKey, { ...checks, requiredClaims: ['exp'] })).payload;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw error instanceof errors.JWTExpired ? new ExpiredToken() : badToken(errorMessage(error));
    }
  }

  private loadKeys(): Promise<JWTVerifyGetKey> {
    return (this.keys ??= this.discover().catch((error: unknown) => {
      this.keys = undefined;
      throw error;
    }));
  }

  private async discover(): Promise<JWTVerifyGetKey> {
    const { issuer } = this.settings;
    const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
    const found = Discovery.safeParse(await (await this.request(url)).json().catch(() => undefined));
    if (!found.success) throw new Error(`${url} is no OpenID configuration`);
    const { issuer: stated, jwks_uri } = found.data;
    if (stated !== issuer)
      throw new Error(`it calls itself ${stated}, which --oidc-issuer must match exactly`);
    if (!isSafeForSecrets(new URL(jwks_uri))) throw new Error('its keys are not served over https');
    return createRemoteJWKSet(new URL(jwks_uri), {
      cooldownDuration: PAUSE_MILLISECONDS,
      [customFetch]: (keysUrl: string) => this.request(keysUrl),
    });
  }

  private async request(url: string): Promise<Response> {
    if (this.outage && Date.now() < this.outage.until) throw this.outage.refusal;
    const answer = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
    if (answer.ok) return answer;
    await answer.body?.cancel();
    throw new Error(`${url} answered ${answer.status}`);
  }

  /** A failure to get the keys says nothing about a token, so its bearer must not be signed out. */
  private async askProvider<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
    try {
      return await ask();
    } catch (error) {
      const isAboutToken =
        error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys;
      if (isAboutToken || error instanceof Refusal) throw error;
      const reason = errorMessage(
        error instanceof Error && error.cause instanceof Error ? error.cause : error,
      );
      this.logger('error', 'provider_unavailable', { issuer: this.settings.issuer, reason });
      const message = `The hub cannot get the keys of ${this.settings.issuer}. Try again later; the hub's log has the cause.`;
      const refusal = new NotNow(503, 'provider_unavailable', message, PAUSE_MILLISECONDS / 1000);
      this.outage = { refusal, until: Date.now() + PAUSE_MILLISECONDS };
      throw refusal;
    }
  }
}

function badToken(reason: string): Refusal {
  return new Refusal(401, 'unauthorized', `The token is not valid for this hub: ${reason}. Sign in again.`);
}

/** Who may call a shared hub, and how often. */
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import type { HubSettings } from '../../protocol/hub-commands.ts';
import { admitKey, credentialOf, foreignOrigin, type Access, type Admission } from '../access.ts';
import { NotNow, Refusal } from '../refusal.ts';
import { enrol, findSignedIn } from '../store/accounts.ts';
import type { Store } from '../store/store.ts';
import { isAllowed } from './claims.ts';
import { ExpiredToken, type Provider } from './provider.ts';
import { RateLimit } from './rate-limit.ts';

type AccessSettings = Pick<HubSettings, 'publicUrl' | 'trustProxy' | 'rateLimit' | 'failureLimit'>;

export class SharedAccess implements Access {
  private readonly calls: RateLimit;
  private readonly failures: RateLimit;
  /** Tells a wrong credential that was seen within the minute from a new one. */
  private readonly firstSights = new RateLimit(1);
  private readonly callerIds = new WeakMap<IncomingMessage, string>();

  constructor(
    private readonly store: Store,
    private readonly provider: Provider | undefined,
    private readonly settings: AccessSettings,
  ) {
    this.calls = new RateLimit(settings.rateLimit);
    this.failures = new RateLimit(settings.failureLimit);
  }

  /** A credential is checked before its address is, so nobody's failures lock out a caller who shares the address. */
  async admit(request: IncomingMessage, keyFromUrl?: string): Promise<Admission> {
    this.checkOrigin(request);
    const admission = await this.confirm(request, keyFromUrl).catch((error: unknown) => {
      const isWrong = error instanceof Refusal && error.status === 401 && !(error instanceof ExpiredToken);
      const wait = isWrong ? this.countFailure(request, credentialOf(request) ?? keyFromUrl) : 0;
      throw wait > 0
        ? tooMany(`The key or token is not valid, like too many from this address.`, wait)
        : error;
    });
    this.callerIds.set(request, admission.caller.id);
    const wait = this.calls.take(admission.caller.id);
    if (wait > 0)
      throw tooMany(`This hub takes ${this.calls.perMinute} requests a minute from one caller.`, wait);
    return admission;
  }

  async confirm(request: IncomingMessage, keyFromUrl?: string): Promise<Admission> {
    const credential = credentialOf(request) ?? keyFromUrl;
    // A key has no dot.
    if (!this.provider || !credential?.includes('.')) return admitKey(this.store, credential);
    const { identity, expiresAt } = await this.provider.verify(credential);
    if (!isAllowed(identity, this.provider.settings.allowed)) {
      const cause = identity.email
        ? `${identity.email} may not join this hub`
        : 'Your token has no verified email address';
      throw new Refusal(403, 'not_allowed', `${cause}. Use another account, or ask whoever runs the hub.`);
    }
    const { disabled_at, ...caller } =
      (await findSignedIn(this.store.database, identity)) ??
      (await this.store.write((work) => enrol(work, identity)));
    if (disabled_at === null) return { caller, expiresAt };
    throw new Refusal(
      403,
      'account_disabled',
      'Your account on this hub is disabled. Ask whoever runs the hub.',
    );
  }

  /** `Host` needs no check: no credential is sent unasked, as a cookie would be, so rebinding a name gains nothing. */
  checkOrigin({ headers: { origin, host = '' } }: IncomingMessage): void {
    if (origin === undefined || origin === this.settings.publicUrl) return;
    if (!['http', 'https'].some((scheme) => origin === `${scheme}://${host.toLowerCase()}`))
      throw foreignOrigin();
  }

  callerIdOf(request: IncomingMessage): string | undefined {
    return this.callerIds.get(request);
  }

  /** Each trusted proxy has added one address at the end. Any before those is the client's own claim. */
  addressOf({ headers, socket }: IncomingMessage): string {
    const forwarded = String(headers['x-forwarded-for'] ?? '').split(',');
    const stated = this.settings.trustProxy > 0 ? forwarded.slice(-this.settings.trustProxy)[0] : undefined;
    // Some proxies add the port.
    const address = stated?.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2') ?? '';
    return (isIP(address) ? address : (socket.remoteAddress ?? 'unknown')).replace(/^::ffff:(?=\d+\.)/, '');
  }

  /** No key, or the same wrong one again, is no guess: a client whose key was replaced must get to hear 401. */
  private countFailure(request: IncomingMessage, credential: string | undefined): number {
    const isGuess =
      credential && this.firstSights.take(createHash('sha256').update(credential).digest('base64')) === 0;
    return (isGuess ? this.failures : this.calls).take(this.addressOf(request));
  }
}

function tooMany(cause: string, seconds: number): NotNow {
  return new NotNow(429, 'too_many_requests', `${cause} Try again in ${seconds} s.`, seconds);
}

/** Checks the options of `band hub` against each other, before anything is opened. */
import {
  type HubSettings,
  isSafeForSecrets,
  type ProviderSettings,
} from '../../../server/protocol/hub-commands.ts';
import { wrongUsage } from '../exit-codes.ts';

export interface ServeOptions extends Omit<HubSettings, 'home' | 'provider'> {
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcAudience?: string;
  oidcScope: string;
  oidcAllow?: string;
}

export function readHubSettings(options: ServeOptions, home: string): HubSettings {
  const { host, port, database, publicUrl, trustProxy, rateLimit, failureLimit, maxSockets } = options;
  return {
    home,
    host: host.replace(/^\[(.*)\]$/, '$1'),
    port,
    database,
    publicUrl: publicUrl ? readOrigin(publicUrl) : undefined,
    trustProxy,
    rateLimit,
    failureLimit,
    maxSockets,
    provider: readProvider(options),
  };
}

function readOrigin(typed: string): string {
  const url = URL.canParse(typed) ? new URL(typed) : undefined;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw wrongUsage(
    'Give --public-url as a scheme and a host with no path, such as https://band.example.com.',
  );
}

function readProvider(options: ServeOptions): ProviderSettings | undefined {
  const [issuer, clientId, audience] = [options.oidcIssuer, options.oidcClientId, options.oidcAudience].map(
    (typed) => typed?.trim() || undefined,
  );
  if (!issuer && !clientId && !audience && !options.oidcAllow) return undefined;
  if (!issuer || !clientId) throw wrongUsage('Sign-in needs both --oidc-issuer and --oidc-client-id.');
  if (!URL.canParse(issuer) || !isSafeForSecrets(new URL(issuer)) || /[?#@]|\.well-known/.test(issuer)) {
    throw wrongUsage(
      'Give --oidc-issuer as the https URL that the provider\'s configuration has under "issuer".',
    );
  }
  const scopes = options.oidcScope.split(/[\s,]+/).filter(Boolean);
  if (!scopes.includes('openid')) throw wrongUsage('--oidc-scope must include openid.');
  const allowed = options.oidcAllow === undefined ? [] : readAllowed(options.oidcAllow);
  return { issuer, clientId, audience, scope: scopes.join(' '), allowed };
}

/** An empty list, as from an unset shell variable, must not open the hub to everyone. */
function readAllowed(typed: string): string[] {
  const entries = typed
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const wrong = entries.find((entry) => !/^([^@*]*@)?[\p{L}\p{N}-]+(\.[\p{L}\p{N}-]+)*$/u.test(entry));
  if (entries.length === 0 || wrong) {
    const forms = 'Give addresses such as owner@example.com, or domains such as example.com.';
    throw wrongUsage(`--oidc-allow ${wrong ? `cannot use "${wrong}"` : 'is empty'}. ${forms}`);
  }
  return entries.map((entry) => (entry.includes('@') ? entry : `@${entry}`));
}

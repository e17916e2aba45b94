/** One try at signing in: asks the hub how, gets a credential, and sees whom the hub takes it for. Stores nothing. */
import { probeHub, readSignIn } from '../hub/client/connect.ts';
import { HubError } from '../hub/client/hub.ts';
import { oneLine, Refusal, type CheckedParamsOf, type signIn } from '../protocol/index.ts';
import type { PersonCredential, ProviderChoice } from './credential.ts';
import { misconfigured } from './failures.ts';
import type { Browser } from './provider.ts';
import type { SignedIn } from './record.ts';

const DEFAULT_SCOPE = 'openid email profile offline_access';

export type SignInParams = CheckedParamsOf<typeof signIn>;
type Identity = Omit<SignedIn, 'credential'>;
type Outcome = { identity: Identity; credential: PersonCredential };

/** `url` has been through `parseHubUrl`. */
export function attemptSignIn(params: SignInParams, browser: Browser): Promise<Outcome> {
  const { url, apiKey } = params;
  const attempt = async (): Promise<Outcome> => {
    const credential = apiKey === undefined ? await throughBrowser(params, browser) : asKey(apiKey);
    return { identity: await identify(url, credential), credential };
  };
  // A hub that is slow to answer must not hold up Cancel.
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(new Refusal('sign-in-denied', 'The sign-in was cancelled.'));
    if (browser.signal.aborted) return cancel();
    browser.signal.addEventListener('abort', cancel);
    attempt().then(resolve, reject);
  });
}

function asKey(token: string): PersonCredential {
  if (/^[!-~]+$/.test(token)) return { version: 1, kind: 'key', token };
  throw new Refusal('invalid-input', 'A key is one word with no spaces or accents. Copy it again.');
}

async function throughBrowser(params: SignInParams, browser: Browser): Promise<PersonCredential> {
  const provider = await providerOf(params);
  const { authorize } = await import('./provider.ts');
  return authorize(provider, params.url, browser);
}

async function providerOf({ url, issuer, clientId }: SignInParams): Promise<ProviderChoice> {
  if ((issuer === undefined) !== (clientId === undefined))
    throw new Refusal('invalid-input', 'Give the issuer and the client id together.');
  const offer = await readSignIn(url).catch((error: unknown) => {
    throw explain(error, url);
  });
  if (offer?.provider) return offer.provider;
  if (offer) {
    throw new Refusal(
      'sign-in-misconfigured',
      `The hub at ${url} has no sign-in provider. Sign in with a key, which whoever runs the hub makes with \`band hub add-user\`.`,
    );
  }
  if (issuer && clientId)
    return { issuer, clientId, scope: DEFAULT_SCOPE, audience: null, bearer: 'access_token' };
  throw new Refusal(
    'sign-in-misconfigured',
    `${url} does not say how to sign in, so it may not be a Band hub. Check the URL, or sign in with a key.`,
  );
}

async function identify(url: string, { kind, token }: PersonCredential): Promise<Identity> {
  const fixed = { current: () => Promise.resolve(token), reject: () => undefined };
  try {
    const { person, ...offered } = await probeHub(url, kind === 'key' ? token : { token: fixed });
    return { url, person: { id: person.id, name: person.name }, ...offered };
  } catch (error) {
    throw explain(error, url, kind);
  }
}

function explain(error: unknown, url: string, shown?: PersonCredential['kind']): unknown {
  if (!(error instanceof HubError)) return error;
  const { status, code } = error;
  const said = oneLine(error.message, 300).replace(/\.$/, '');
  if (status === 0) return unreachable(said);
  if (status === 429 || status >= 500)
    return unreachable(`The hub at ${url} cannot answer now (HTTP ${status})`);
  if (!shown || code === 'bad_answer' || (status !== 401 && status !== 403))
    return new Refusal(
      'sign-in-misconfigured',
      `${url} does not answer as a Band hub (HTTP ${status}). Check the URL.`,
    );
  if (status === 403) return new Refusal('sign-in-denied', `The hub does not let you in: ${said}.`);
  if (shown === 'session')
    return misconfigured(`The provider signed you in, but the hub rejects its token: ${said}.`);
  return new Refusal(
    'sign-in-denied',
    `The hub at ${url} does not know that key. Check it, or ask for a new one.`,
  );
}

function unreachable(cause: string): Refusal {
  return new Refusal('sign-in-unreachable', `${cause}. Check the URL and your network.`);
}

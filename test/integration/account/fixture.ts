/** A machine, a real `band hub` and a real provider, for tests of signing in. */
import { EventEmitter, once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Account,
  accountChanged,
  type BandClient,
  getAccount,
  signIn,
  signInOpened,
} from '../../../client/sdk/index.ts';
import { getSecret, listSecrets, offerSecrets, setSecret } from '../../../server/protocol/secrets.ts';
import { type Band, createBand } from '../../rig/band.ts';
import {
  type IdentityProvider,
  type IdentityProviderOptions,
  startIdentityProvider,
} from '../../rig/identity-provider.ts';
import { type SharedHubOptions, startSharedHub } from '../../rig/shared-hub.ts';

/** Call it inside `describe`: whatever it starts is disposed of after each test. */
export function useParts() {
  const parts: { dispose(): Promise<void> }[] = [];
  const own = async <Part extends (typeof parts)[number]>(starting: Promise<Part>) => {
    const part = await starting;
    parts.push(part);
    return part;
  };
  afterEach(async () => {
    for (const part of parts.splice(0).reverse()) await part.dispose();
  });
  return {
    band: () => own(createBand({ tools: ['codex'] })),
    hub: (options?: SharedHubOptions) => own(startSharedHub(options)),
    provider: (options?: IdentityProviderOptions) => own(startIdentityProvider(options)),
  };
}

export async function signInAs(name: string, client: BandClient, url: string, provider: IdentityProvider) {
  const stop = client.on(signInOpened, (page) => void provider.approve(page.url, name));
  return client.request(signIn, { url }).finally(stop);
}

/** Connects as VS Code does, with `storage` for its Secret Storage. */
export async function connectEditor(band: Band, storage = new Map<string, string>()) {
  const client = await band.connect();
  const changes = new EventEmitter();
  client.handle(listSecrets, () => ({ keys: [...storage.keys()] }));
  client.handle(getSecret, ({ key }) => ({ secret: storage.get(key) ?? null }));
  client.handle(setSecret, ({ key, secret }) => {
    if (secret === null) storage.delete(key);
    else storage.set(key, secret);
    changes.emit('change');
    return null;
  });
  const switches: Account['kind'][] = [];
  let latest: Account | undefined;
  client.on(accountChanged, ({ account, switched }) => {
    latest = account;
    if (switched) switches.push(account.kind);
    changes.emit('change');
  });
  client.notify(offerSecrets, {});
  const first = await client.request(getAccount, { follow: true });
  const until = async (isSo: (account: Account) => boolean) => {
    while (!isSo(latest ?? first)) await once(changes, 'change');
    return latest ?? first;
  };
  return { client, storage, switches, until };
}

export function dataFile({ bandHome }: Band, name: string): string {
  const path = join(bandHome, 'data', name);
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** Keeps one connection on the right account, and answers its requests about accounts and secret storage. */
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Accounts } from '../../account/accounts.ts';
import type { OpenAccount } from '../../account/open-account.ts';
import * as protocol from '../../protocol/index.ts';
import { getSecret, listSecrets, offerSecrets, setSecret } from '../../protocol/secrets.ts';
import { isBarredAsRemote } from '../../team/remote-window.ts';
import type { SecretStore } from '../../team/secrets.ts';
import { Client } from '../client.ts';
import type { Peer } from '../peer.ts';
import { editorFeatures } from '../rooms/features.ts';

/** How long `account/get` waits for a slow hub. `account/changed` tells the rest. */
const CHECK_MS = 2000;

export class AccountVisit {
  private account: OpenAccount;
  private client: Client;
  /** What the connection last heard. Unset until it has asked. */
  private told: protocol.Account | undefined;
  private signingIn: AbortController | undefined;
  private ownChange = Promise.resolve();

  /** `serve` gives a client every handler of an account but those here. */
  constructor(
    private readonly peer: Peer,
    private readonly accounts: Accounts,
    private readonly serve: (account: OpenAccount, client: Client) => void,
  ) {
    this.account = accounts.current;
    this.client = this.enter();
    const onSwitch = (ended: OpenAccount | undefined): void => {
      if (peer.followsAccount) this.moveTo(accounts.current);
      else if (ended === this.account) this.end();
    };
    accounts.events.on('switched', onSwitch);
    peer.closed.addEventListener('abort', () => accounts.events.off('switched', onSwitch));
  }

  describe(account = this.account): protocol.Account {
    const { local, lastUrl, problem } = this.accounts;
    const { hubFeatures, ...standing } = account.standing();
    return {
      ...standing,
      ...(account === local ? { detail: problem } : { localSessions: local.team.sessionCount }),
      features: [...editorFeatures(hubFeatures), 'team'],
      lastHubUrl: lastUrl,
    };
  }

  private get staysLocal(): boolean {
    return this.peer.environment.BAND_ACCOUNT?.trim().toLowerCase() === 'local';
  }

  private enter(): Client {
    const { account, accounts, peer } = this;
    const client = new Client(peer, account.team.services.log);
    this.serve(account, client);
    const tell = (): void => this.tell({ switched: false });
    account.events.on('changed', tell);
    client.onClose(() => account.events.off('changed', tell));

    client.receive(protocol.clientEnvironment, ({ variables }) => {
      peer.environment = variables;
      if (this.staysLocal) this.moveTo(accounts.local);
    });
    client.receive(offerSecrets, () => {
      if (peer.secretStore) return;
      peer.secretStore = storeOf(client);
      peer.closed.addEventListener('abort', accounts.offerStore(peer.secretStore));
    });
    client.handle(protocol.getAccount, async ({ follow }) => {
      if (follow && !this.staysLocal) {
        peer.followsAccount = true;
        this.moveTo(accounts.current);
      }
      await Promise.race([this.account.check(), delay(CHECK_MS, undefined, { ref: false })]);
      return (this.told = this.describe());
    });
    client.handle(protocol.signIn, (params) => this.signIn(params));
    client.receive(protocol.cancelSignIn, () => this.signingIn?.abort());
    client.handle(protocol.signOut, () => this.answering(accounts.signOut()));
    return client;
  }

  private async signIn(params: protocol.CheckedParamsOf<typeof protocol.signIn>): Promise<protocol.Account> {
    this.signingIn?.abort();
    this.signingIn = new AbortController();
    const signal = AbortSignal.any([this.signingIn.signal, this.peer.closed]);
    const { secrets, settings } = this.accounts.local.team.services;
    const { window } = this.client;
    if (params.apiKey === undefined && window && isBarredAsRemote(window, await settings.read())) {
      throw new protocol.Refusal(
        'not-allowed',
        'Browser sign-in is off in a remote window, because the browser must return to the machine that Band runs on. ' +
          'Sign in with a key. If your browser does run on that machine, turn on the setting `hub.allowRemoteWindows`.',
      );
    }
    const open = (url: string): void => this.client.notify(protocol.signInOpened, { url });
    return this.answering(
      this.accounts.signIn(params, this.peer.secretStore ?? secrets.file, { open, signal }),
    );
  }

  /** A connection that ends its own account gets the answer before it is closed. */
  private async answering(change: Promise<void>): Promise<protocol.Account> {
    this.ownChange = change.catch(() => undefined);
    await change;
    return this.describe(this.accounts.current);
  }

  private end(): void {
    this.client.leave();
    void this.ownChange.then(() => setImmediate(() => this.peer.close()));
  }

  private moveTo(account: OpenAccount): void {
    if (account === this.account) return;
    this.client.leave();
    this.account = account;
    this.client = this.enter();
    this.tell({ switched: true });
  }

  private tell({ switched }: { switched: boolean }): void {
    if (!this.told) return;
    const account = this.describe();
    if (!switched && isDeepStrictEqual(account, this.told)) return;
    this.told = account;
    this.client.notify(protocol.accountChanged, { account, switched });
  }
}

/** Requests go to the connection, so this outlives the client. */
function storeOf(client: Client): SecretStore {
  return {
    kind: 'editor',
    keys: async () => (await client.request(listSecrets, {})).keys,
    get: async (key) => (await client.request(getSecret, { key })).secret ?? undefined,
    async set(key, secret) {
      await client.request(setSecret, { key, secret: secret ?? null });
    },
  };
}

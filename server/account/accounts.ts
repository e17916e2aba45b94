/** The server's accounts: the local one, which is always open, and the one that the person has signed in to. */
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { errorMessage, Refusal } from '../protocol/index.ts';
import type { SecretStore } from '../team/secrets.ts';
import { Serial } from '../team/serial.ts';
import type { PersonCredential } from './credential.ts';
import { deleteDiscarded, revokeQuietly, withDiscarded } from './discard.ts';
import { parseHubUrl } from './hub-url.ts';
import type { Machine, OpenAccount } from './open-account.ts';
import type { Browser } from './provider.ts';
import { accountKeyOf, AccountRecord, type SignedIn } from './record.ts';
import { SharedAccount } from './shared-account.ts';
import { attemptSignIn, type SignInParams } from './sign-in.ts';

export class Accounts {
  readonly events = new EventEmitter<{
    /** `current` is another account. `ended` is the one that was signed out, if any. */
    switched: [ended: OpenAccount | undefined];
    /** `sessionCount` may have changed. */
    sessions: [];
  }>().setMaxListeners(0);
  private shared: SharedAccount | undefined;
  /** Why the signed-in account did not open. */
  private fault: string | undefined;
  private readonly changes = new Serial();
  private isClosed = false;

  private constructor(
    private readonly parts: { machine: Machine; folder: string; record: AccountRecord },
    readonly local: OpenAccount,
  ) {
    this.countSessionsOf(local);
  }

  /** A signed-in account that does not open leaves the local one current, so that the person can still sign out. */
  static async start(machine: Machine, dataFolder: string, local: OpenAccount): Promise<Accounts> {
    const record = await AccountRecord.load(join(dataFolder, 'account.json'));
    const accounts = new Accounts({ machine, folder: join(dataFolder, 'accounts'), record }, local);
    const { signedIn } = record.content;
    try {
      if (signedIn) accounts.shared = await accounts.open(signedIn);
    } catch (error) {
      accounts.fault = `Band is on the local account, because that of ${signedIn?.url} did not open: ${errorMessage(error)}`;
    }
    if (accounts.problem) machine.log(accounts.problem);
    void accounts.shared?.check();
    return accounts;
  }

  get current(): OpenAccount {
    return this.shared ?? this.local;
  }

  get sessionCount(): number {
    return this.local.team.sessionCount + (this.shared?.team.sessionCount ?? 0);
  }

  get lastUrl(): string | undefined {
    return this.parts.record.content.lastUrl;
  }

  /** Why the local account is current though the person did not sign out. */
  get problem(): string | undefined {
    return this.fault ?? this.parts.record.problem;
  }

  /** Until it has succeeded, nothing changes. */
  async signIn(params: SignInParams, store: SecretStore, browser: Browser): Promise<void> {
    const url = parseHubUrl(params.url);
    this.parts.record.checkWritable();
    if (url !== this.shared?.signedIn.url) this.checkCanLeave();
    const { identity, credential } = await attemptSignIn({ ...params, url }, browser);
    const place = { kind: credential.kind, keptIn: store.kind, name: `account/${randomUUID()}` };
    await this.changes.run(async () => {
      if (this.isClosed) throw new Refusal('busy', 'The Band server is stopping. Sign in again.');
      await store.set(place.name, JSON.stringify(credential));
      try {
        await this.enter({ ...identity, credential: place }, credential);
      } catch (error) {
        if (this.shared?.signedIn.credential.name !== place.name) await store.set(place.name, undefined);
        throw error;
      }
      await this.deleteDiscarded();
    });
  }

  /** On the local account it changes nothing. */
  signOut(): Promise<void> {
    return this.changes.run(async () => {
      const { record, machine } = this.parts;
      if (!record.content.signedIn) return;
      // First, so that a crash from here on cannot leave the person signed in.
      await this.write(null, { revoke: true });
      const held = await this.switchTo(undefined);
      // What is in memory is newer than what a closed editor has.
      if (held) await revokeQuietly(held, machine.log);
      await this.deleteDiscarded(held !== undefined);
    });
  }

  /** Returns a function that withdraws the store. */
  offerStore(store: SecretStore): () => void {
    const withdraw = this.parts.machine.secrets.offer(store);
    if (this.shared?.signedIn.credential.keptIn === store.kind) void this.shared.checkAfresh();
    void this.changes.run(() => this.deleteDiscarded());
    return withdraw;
  }

  async stopTeams(): Promise<void> {
    this.isClosed = true;
    await this.changes.run(() => Promise.all([this.local.team.close(), this.shared?.team.close()]));
    // A renewal that is under way must reach its editor while that is still connected.
    await this.shared?.keyring.close();
  }

  async dispose(): Promise<void> {
    await Promise.all([this.local.dispose(), this.shared?.dispose()]);
  }

  private async enter(signedIn: SignedIn, credential: PersonCredential): Promise<void> {
    const { shared } = this;
    if (shared && accountKeyOf(shared.signedIn) === accountKeyOf(signedIn)) {
      // A provider may end the new session along with the old one, so that is only deleted.
      await this.write(signedIn, { revoke: false });
      return shared.renew(signedIn, credential);
    }
    this.checkCanLeave();
    const next = await this.open(signedIn, credential);
    try {
      // One person's sessions for two hubs may be one grant at their provider.
      await this.write(signedIn, { revoke: shared?.signedIn.person.name !== signedIn.person.name });
    } catch (error) {
      await next.team.close().finally(() => next.dispose());
      throw error;
    }
    await this.switchTo(next);
  }

  /** Ends the signed-in account, if there is one, and gives the credential that it held. */
  private async switchTo(next: SharedAccount | undefined): Promise<PersonCredential | undefined> {
    const ended = this.shared;
    try {
      await ended?.team.hosting.stop('You signed out.', () => true);
      await ended?.team.close();
    } catch (error) {
      this.parts.machine.log(`While signing out: ${errorMessage(error)}`);
    }
    this.shared = next;
    this.fault = undefined;
    this.events.emit('switched', ended);
    this.events.emit('sessions');
    await ended?.dispose();
    return ended?.keyring.close();
  }

  private write(next: SignedIn | null, { revoke }: { revoke: boolean }): Promise<void> {
    return this.parts.record.update(({ signedIn, lastUrl, discarded }) => ({
      signedIn: next,
      lastUrl: next?.url ?? lastUrl,
      discarded: signedIn ? withDiscarded(discarded, { name: signedIn.credential.name, revoke }) : discarded,
    }));
  }

  private async open(signedIn: SignedIn, credential?: PersonCredential): Promise<SharedAccount> {
    const account = await SharedAccount.open(this.parts, signedIn, credential);
    this.countSessionsOf(account);
    return account;
  }

  private checkCanLeave(): void {
    if (!this.shared?.team.sessionCount) return;
    const { url, person } = this.shared.signedIn;
    throw new Refusal(
      'busy',
      `Agents are running for ${person.name} on ${url}. Sign out first, which stops them.`,
    );
  }

  private countSessionsOf({ team }: OpenAccount): void {
    team.events.on('changed', () => this.events.emit('sessions'));
  }

  private deleteDiscarded(isRevoked = false): Promise<void> {
    return deleteDiscarded({ ...this.parts.machine, record: this.parts.record }, { isRevoked });
  }
}

/** One person on one shared hub. It opens from its record, with no network. */
import { EventEmitter } from 'node:events';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { connectPerson } from '../hub/client/connect.ts';
import { HubError } from '../hub/client/hub.ts';
import { errorMessage } from '../protocol/index.ts';
import type { Team } from '../team/team.ts';
import type { PersonCredential } from './credential.ts';
import { Keyring } from './keyring.ts';
import { disposeTeam, startTeam, type Machine, type OpenAccount, type Standing } from './open-account.ts';
import { accountKeyOf, type AccountRecord, type SignedIn } from './record.ts';

const SOMEONE_ELSE =
  'The hub no longer knows the account that you signed in to. Ask whoever runs it, or sign in again for a new one.';

interface Parts {
  machine: Machine;
  /** Holds a folder for each shared account. */
  folder: string;
  record: AccountRecord;
}

export class SharedAccount implements OpenAccount {
  readonly events = new EventEmitter<{ changed: [] }>().setMaxListeners(0);
  private checking: Promise<void> | undefined;
  private isDisposed = false;
  /** The hub takes the sign-in for another person's, as after it lost its database. */
  private isSomeoneElse = false;

  private constructor(
    private readonly record: AccountRecord,
    public signedIn: SignedIn,
    readonly keyring: Keyring,
    readonly team: Team,
  ) {
    keyring.events.on('changed', () => this.events.emit('changed'));
    team.hub.onLink(({ state }) => {
      this.events.emit('changed');
      if (state === 'online') void this.check();
    });
  }

  /** Without `credential`, it is fetched from its store at the first call to the hub. */
  static async open(
    { machine, folder, record }: Parts,
    signedIn: SignedIn,
    credential?: PersonCredential,
  ): Promise<SharedAccount> {
    const { url, person, features, dialect } = signedIn;
    const accountKey = accountKeyOf(signedIn);
    const keyring = new Keyring(machine.secrets, machine.log, signedIn.credential, credential);
    const hub = connectPerson(
      url,
      signedIn.credential.kind === 'key' ? { key: keyring } : { token: keyring },
      { dialect },
    );
    const team = await startTeam(machine, join(folder, accountKey), {
      hub,
      person: { ...person, kind: 'person', ownerId: person.id },
      hubFeatures: features,
      shared: { accountKey },
    });
    return new SharedAccount(record, signedIn, keyring, team);
  }

  standing(): Standing {
    const { url, person, features } = this.signedIn;
    return { kind: 'shared', hubUrl: url, person, hubFeatures: features, ...this.state() };
  }

  check(): Promise<void> {
    return this.checking ?? this.track(this.askHub());
  }

  /** For when a credential has come within reach, which a check that is under way may have missed. */
  checkAfresh(): Promise<void> {
    return this.track(Promise.all([this.keyring.flush(), this.checking]).then(() => this.askHub()));
  }

  /** The same person has signed in again, and their agents go on. */
  async renew(signedIn: SignedIn, credential: PersonCredential): Promise<void> {
    this.signedIn = signedIn;
    await this.keyring.replace(signedIn.credential, credential);
    await this.checkAfresh();
  }

  async dispose(): Promise<void> {
    this.isDisposed = true;
    await this.keyring.close();
    await disposeTeam(this.team);
  }

  private state(): Pick<Standing, 'state' | 'detail'> {
    const { problem } = this.keyring;
    const { link } = this.team.hub;
    if (problem) return { state: problem.status === 401 ? 'expired' : 'offline', detail: problem.message };
    if (link.state === 'online' && this.isSomeoneElse) return { state: 'expired', detail: SOMEONE_ELSE };
    if (link.state === 'online') return { state: 'online' };
    if (link.state === 'offline') return { state: 'offline', detail: link.detail };
    return { state: 'expired', detail: `Sign in again. The hub says: ${link.detail}` };
  }

  /** The link and the keyring already say what a `HubError` would. */
  private track(asking: Promise<void>): Promise<void> {
    const checking = asking
      .catch((error: unknown) => {
        if (!(error instanceof HubError)) this.team.services.log(errorMessage(error));
      })
      .finally(() => {
        if (this.checking === checking) this.checking = undefined;
        this.events.emit('changed');
      });
    return (this.checking = checking);
  }

  private async askHub(): Promise<void> {
    const { hub } = this.team;
    const [{ id, name }, features] = await Promise.all([
      hub.profile(),
      this.signedIn.dialect === 'team' ? hub.features() : [],
    ]);
    const { person, credential } = this.signedIn;
    this.isSomeoneElse = id !== person.id;
    if (this.isSomeoneElse) return;
    const fresh = { ...this.signedIn, person: { ...person, name }, features };
    if (this.isDisposed || isDeepStrictEqual(fresh, this.signedIn)) return;
    this.signedIn = fresh;
    // The person may have signed out, or in again, in the meantime.
    await this.record.update(({ signedIn }) =>
      signedIn?.credential.name === credential.name ? { signedIn: fresh } : {},
    );
  }
}

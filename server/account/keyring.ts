/** Holds the signed-in person's credential: fetches it from its store, renews it, and stores it again. */
import { EventEmitter } from 'node:events';
import { HubError, type TokenSource } from '../hub/client/hub.ts';
import { errorMessage } from '../protocol/index.ts';
import type { Secrets, SecretStore } from '../team/secrets.ts';
import { Serial } from '../team/serial.ts';
import { parseCredential, type PersonCredential, type Session } from './credential.ts';
import type { SignedIn } from './record.ts';

const EARLY_MS = 60_000;
const IN_CLOSED_EDITOR =
  "Your sign-in is in VS Code's Secret Storage, and no window is connected. Open Band in VS Code, or run `band login`.";

type Place = Omit<SignedIn['credential'], 'kind'>;

export class Keyring implements TokenSource {
  /** `changed` is about `problem`. */
  readonly events = new EventEmitter<{ changed: [] }>();
  /** Why the latest `current` had no token to give. */
  problem: HubError | undefined;
  /** A refresh token works once, so whatever touches the credential takes its turn. */
  private readonly turns = new Serial();
  private asking: Promise<string> | undefined;
  private rejected: string | undefined;
  private isUnsaved = false;
  private isClosed = false;

  constructor(
    private readonly secrets: Secrets,
    private readonly log: (line: string) => void,
    private place: Place,
    private held?: PersonCredential,
  ) {}

  /** Callers at the same time share one answer, so a provider that is away is waited for once. */
  current(): Promise<string> {
    return (this.asking ??= this.turns
      .run(() => this.obtain())
      .then(
        (token) => (this.note(undefined), token),
        (error: unknown) => {
          const problem =
            error instanceof HubError ? error : new HubError(0, 'no_credential', errorMessage(error));
          this.note(problem);
          throw problem;
        },
      )
      .finally(() => (this.asking = undefined)));
  }

  reject(token: string): void {
    if (token === this.held?.token) this.rejected = token;
  }

  /** After the same person has signed in again. */
  replace(place: Place, credential: PersonCredential): Promise<void> {
    return this.turns.run(async () => {
      this.place = place;
      this.held = credential;
      this.rejected = undefined;
      this.isUnsaved = false;
      this.note(undefined);
    });
  }

  /** Stores a renewal that was made while its editor was closed. */
  flush(): Promise<void> {
    return this.turns.run(() => this.save());
  }

  /** Waits for a renewal that is under way, and gives the newest credential, if it was ever fetched. */
  close(): Promise<PersonCredential | undefined> {
    this.isClosed = true;
    return this.turns.run(async () => this.held);
  }

  private async obtain(): Promise<string> {
    if (this.isClosed) throw new HubError(401, 'signed_out', 'You have signed out.');
    const held = (this.held ??= await this.fetch());
    const isRejected = held.token === this.rejected;
    if (held.kind === 'key') {
      if (!isRejected) return held.token;
      // The next call tries it again, since a hub on the wrong database refuses every key for a while.
      this.rejected = undefined;
      throw new HubError(401, 'key_refused', 'The hub no longer takes your key. Sign in again.');
    }
    if (!isRejected && !isDue(held)) return held.token;
    try {
      return await this.renew(held);
    } catch (error) {
      if (!isRejected && Date.now() < held.expiresAt) return held.token;
      throw error;
    }
  }

  private async renew(session: Session): Promise<string> {
    if (!session.refreshToken)
      throw new HubError(401, 'session_ended', 'Your sign-in has expired. Sign in again.');
    const { refresh } = await import('./provider.ts');
    const renewal = await refresh(session, session.refreshToken);
    if (renewal.outcome !== 'renewed') {
      if (renewal.outcome === 'failed') throw new HubError(0, 'provider_unreachable', renewal.message);
      this.held = { ...session, refreshToken: undefined };
      throw new HubError(401, 'session_ended', renewal.message);
    }
    this.held = renewal.session;
    this.rejected = undefined;
    this.isUnsaved = true;
    await this.save();
    return renewal.session.token;
  }

  private async fetch(): Promise<PersonCredential> {
    const { holders, answered } = await findCredential(this.secrets, this.place);
    if (holders[0]) return holders[0].credential;
    if (answered) throw new HubError(401, 'no_credential', 'Your stored sign-in is gone. Sign in again.');
    throw new HubError(0, 'no_credential', IN_CLOSED_EDITOR);
  }

  /** The stored refresh token is used up by now, so a failure keeps the new one in memory for another try. */
  private async save(): Promise<void> {
    if (!this.isUnsaved) return;
    try {
      const { holders } = await findCredential(this.secrets, this.place);
      await Promise.all(holders.map(({ store }) => store.set(this.place.name, JSON.stringify(this.held))));
      this.isUnsaved = holders.length === 0;
    } catch (error) {
      this.log(`The renewed sign-in is not stored yet: ${errorMessage(error)}`);
    }
  }

  private note(problem: HubError | undefined): void {
    const hasChanged = problem?.message !== this.problem?.message;
    this.problem = problem;
    if (hasChanged) this.events.emit('changed');
  }
}

/** Two windows may stand for one storage or for two, so each is asked. `answered` says that some store did. */
export async function findCredential(
  secrets: Secrets,
  { keptIn, name }: Place,
): Promise<{ holders: { store: SecretStore; credential: PersonCredential }[]; answered: boolean }> {
  const stores = secrets.stores.filter(({ kind }) => kind === keptIn);
  const answers = await Promise.allSettled(
    stores.map(async (store) => {
      const credential = parseCredential(await store.get(name));
      return credential ? [{ store, credential }] : [];
    }),
  );
  const given = answers.filter((answer) => answer.status === 'fulfilled');
  if (keptIn === 'file' && answers[0]?.status === 'rejected') throw answers[0].reason;
  return { holders: given.flatMap(({ value }) => value), answered: given.length > 0 };
}

/** A token that lasts under two minutes is used for half its life, or every call would renew it. */
function isDue({ issuedAt, expiresAt }: Session): boolean {
  return expiresAt - Date.now() < Math.min(EARLY_MS, (expiresAt - issuedAt) / 2);
}

/** The account that the window is on, and the state of a sign-in. */
import { batch, signal } from '@preact/signals';
import * as protocol from '../../../server/protocol/index.ts';
import { requestCancelSignIn, requestSignIn, showSignIn } from '../shell.ts';
import type { Transport } from '../transport.ts';

export type SignInStep =
  | { step: 'form'; problem?: string }
  /** `page` is the provider's, once the browser has been sent there. */
  | { step: 'waiting'; page?: string };

interface Listeners {
  /** What is on screen belongs to another account. */
  onSwitch(): void;
  /** The hub answers again. */
  onReturn(): void;
}

export class AccountState {
  /** Null until the window has answered. */
  readonly current = signal<protocol.Account | null>(null);
  /** Null while the sign-in screen is closed. */
  readonly signIn = signal<SignInStep | null>(null);
  /** Counts the tries, so that the late end of a cancelled one changes nothing. */
  private attempt = 0;

  constructor(
    private readonly transport: Transport,
    private readonly listeners: Listeners,
  ) {
    transport.onNotification(protocol.accountChanged, ({ account }) => this.show(account));
    transport.onNotification(showSignIn, () => this.openSignIn());
    transport.onNotification(protocol.signInOpened, ({ url }) => {
      if (this.signIn.value?.step === 'waiting') this.signIn.value = { step: 'waiting', page: url };
    });
    transport.onLink(({ state }) => {
      if (state !== 'connected') return;
      // An older server has no accounts, and a lost connection is followed by another.
      transport.request(protocol.getAccount, {}).then(
        (account) => this.show(account),
        () => undefined,
      );
    });
  }

  openSignIn(): void {
    this.signIn.value ??= { step: 'form' };
  }

  /** The key goes to the window and is kept nowhere. */
  async submit(url: string, apiKey?: string): Promise<void> {
    const attempt = ++this.attempt;
    this.signIn.value = { step: 'waiting' };
    const next = await this.transport.request(requestSignIn, { url, apiKey }).then(
      () => null,
      (error: unknown): SignInStep => ({ step: 'form', problem: protocol.errorMessage(error) }),
    );
    if (attempt === this.attempt) this.signIn.value = next;
  }

  /** Back to the form, or with `close` out of it. */
  cancel({ close }: { close: boolean }): void {
    this.attempt++;
    // The end of the connection cancels it too.
    if (this.signIn.value?.step === 'waiting')
      this.transport.request(requestCancelSignIn, {}).catch(() => undefined);
    this.signIn.value = close ? null : { step: 'form' };
  }

  private show(account: protocol.Account): void {
    const before = this.current.value;
    batch(() => {
      this.current.value = account;
      if (!before) return;
      if (identityOf(before) !== identityOf(account)) this.listeners.onSwitch();
      else if (before.state !== 'online' && account.state === 'online') this.listeners.onReturn();
    });
  }
}

/** The embedded hub has another port at each start. */
function identityOf({ kind, hubUrl, person }: protocol.Account): string {
  return kind === 'local' ? kind : `${hubUrl} ${person.id}`;
}

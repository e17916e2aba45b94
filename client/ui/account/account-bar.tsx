/** Who is signed in, and whether the hub can be reached. On the local account it shows nothing. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Account } from '../../../server/protocol/index.ts';
import { Confirm } from '../confirm.tsx';
import { Banner, Button, Icon, IconButton, Sentence } from '../controls.tsx';
import { requestSignOut } from '../shell.ts';
import type { Store } from '../state/store.ts';
import './account.css';
import { SignInDialog } from './sign-in-dialog.tsx';

export function AccountBar({ store }: { store: Store }): VNode {
  const account = store.account.current.value;
  const signIn = store.account.signIn.value;
  return (
    <>
      {account?.kind === 'shared' && <SignedIn store={store} account={account} />}
      {account?.kind === 'local' && account.detail && <Banner level="warning" text={account.detail} />}
      {signIn && <SignInDialog state={store.account} signIn={signIn} />}
    </>
  );
}

/** The way in for a window that has no command palette. */
export function SignInButton({ store }: { store: Store }): VNode | null {
  if (!store.inBrowser.value || store.account.current.value?.kind !== 'local') return null;
  return (
    <IconButton icon="account" label="Sign in to a shared hub" onClick={() => store.account.openSignIn()} />
  );
}

function SignedIn({ store, account }: { store: Store; account: Account }): VNode {
  const isAsking = useSignal(false);
  const { person, hubUrl, state, detail = '' } = account;
  const where = hubUrl.replace(/^https?:\/\//, '');
  // A hub's own web app runs no agents, and signs in on the page that signing out leads to.
  const hasTeam = account.features.includes('team');
  const signOut = (): Promise<null> => store.transport.request(requestSignOut, {});
  return (
    <>
      <section class="account-bar" aria-label="Account">
        <Icon name="account" />
        <p class="grow clip" title={`${person.name} at ${hubUrl}`}>
          <bdi>{person.name}</bdi> <span class="description">{where}</span>
        </p>
        <IconButton icon="sign-out" label="Sign Out" onClick={() => (isAsking.value = true)} />
      </section>
      {state === 'offline' && (
        <Banner level="warning" text="Offline. Band keeps what you type, and catches up by itself.">
          {detail && (
            <details class="account-detail">
              <summary>
                <Icon name="chevron-right" />
                Why
              </summary>
              <Sentence text={detail} />
            </details>
          )}
        </Banner>
      )}
      {state === 'expired' && (
        <Banner level="error" text={detail || 'Your sign-in has expired.'}>
          <Button
            primary
            onClick={() => (hasTeam ? store.account.openSignIn() : void signOut().catch(() => undefined))}
          >
            Sign In
          </Button>
        </Banner>
      )}
      {isAsking.value && (
        <Confirm
          title={`Sign out of ${where}?`}
          verb="Sign Out"
          onConfirm={signOut}
          onClose={() => (isAsking.value = false)}
        >
          <p>
            {hasTeam
              ? "This account's agents stop in every window on this machine. Its chats stay on the hub."
              : 'This signs out only this browser. Agents on your machines go on.'}
          </p>
        </Confirm>
      )}
    </>
  );
}

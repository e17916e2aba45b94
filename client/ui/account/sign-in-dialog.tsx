/** The sign-in screen: the hub's URL, the wait for the browser, and what went wrong. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Field } from '../agents/fields.tsx';
import { Button, Icon, Problem } from '../controls.tsx';
import { Dialog } from '../dialog.tsx';
import type { AccountState, SignInStep } from './account-state.ts';

export function SignInDialog({ state, signIn }: { state: AccountState; signIn: SignInStep }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  // The key lives only in its field, which goes when it is sent.
  const keyField = useRef<HTMLInputElement>(null);
  const account = state.current.value;
  const typedUrl = useSignal<string | null>(null);
  const url = typedUrl.value ?? account?.lastHubUrl ?? '';
  const withKey = useSignal(false);
  const lack = useSignal<'url' | 'key' | null>(null);

  useLayoutEffect(() => {
    const first =
      url && keyField.current
        ? keyField.current
        : dialog.current?.querySelector<HTMLElement>('input, button');
    first?.focus();
  }, [signIn.step, withKey.value]);

  function submit(): void {
    const key = keyField.current?.value.trim();
    lack.value = !url.trim() ? 'url' : key === '' ? 'key' : null;
    if (!lack.value) void state.submit(url, key);
  }

  function onEnter(event: KeyboardEvent): void {
    // Otherwise the same press would go on to Cancel, which takes the focus.
    event.preventDefault();
    submit();
  }

  return (
    <Dialog
      element={dialog}
      title="Sign in to a shared hub"
      class="sign-in"
      onClose={() => state.cancel({ close: true })}
      onEnter={onEnter}
    >
      {signIn.step === 'waiting' ? (
        <Waiting page={signIn.page} onCancel={() => state.cancel({ close: false })} />
      ) : (
        <>
          <Field label="Server URL" fault={lack.value === 'url' ? "Give the hub's URL." : undefined}>
            {(wiring) => (
              <input
                {...wiring}
                type="text"
                inputMode="url"
                spellcheck={false}
                autocapitalize="off"
                placeholder="https://band.example.com"
                value={url}
                onInput={({ currentTarget }) => (typedUrl.value = currentTarget.value)}
              />
            )}
          </Field>
          {withKey.value && (
            <Field
              label="Key"
              hint="Whoever runs the hub makes one for you."
              fault={lack.value === 'key' ? 'Paste your key.' : undefined}
            >
              {(wiring) => <input {...wiring} ref={keyField} type="password" autocomplete="off" />}
            </Field>
          )}
          <button type="button" class="sign-in-way" onClick={() => (withKey.value = !withKey.value)}>
            {withKey.value ? 'Use the browser instead' : 'Use a key instead'}
          </button>
          <Problem text={signIn.problem ?? null} />
          {account?.kind === 'local' && !signIn.problem && (
            <p class="description">
              Your local chats stay on this machine, and come back when you sign out. Agents that this window
              runs in them stop.
            </p>
          )}
          <div class="actions dialog-actions">
            <Button primary onClick={submit}>
              {signIn.problem ? 'Retry' : 'Sign In'}
            </Button>
            <Button onClick={() => dialog.current?.close()}>Close</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

function Waiting({ page, onCancel }: { page?: string; onCancel: () => void }): VNode {
  return (
    <>
      <p class="sign-in-wait" role="status">
        <Icon name="loading" />
        {page ? 'Waiting for your browser…' : 'Asking the hub…'}
      </p>
      {page && /^https?:\/\//.test(page) && (
        <p>
          No browser opened?{' '}
          <a href={page} target="_blank" rel="noreferrer">
            Open the sign-in page
          </a>
        </p>
      )}
      <div class="actions dialog-actions">
        <Button onClick={onCancel}>Cancel</Button>
      </div>
    </>
  );
}

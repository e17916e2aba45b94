/** What a shared hub's web app shows until somebody is signed in. */
import { useSignal } from '@preact/signals';
import type { ComponentChildren, VNode } from 'preact';
import type { WebSession } from '../../../server/protocol/web.ts';
import { Field } from '../agents/fields.tsx';
import { Banner, Button, Problem } from '../controls.tsx';
import { useAction } from '../use-action.ts';
import { goToProvider, signInWithKey } from './session.ts';
import './sign-in.css';

type SignedOut = Extract<WebSession, { state: 'signed-out' }>;

export function SignInScreen({ session: { method, problem } }: { session: SignedOut }): VNode {
  const action = useAction();
  const apiKey = useSignal('');
  const hasExpired = problem?.reason === 'signed-out';
  const failure = action.problem ?? (hasExpired || action.running ? undefined : problem?.message);

  function submit(event: Event): void {
    event.preventDefault();
    action.run(() =>
      method === 'key' ? signInWithKey(apiKey.value).then(() => location.reload()) : goToProvider(),
    );
  }

  return (
    <Card title="Sign in to Band">
      <p class="description">
        Follow your team's rooms, write to its agents, and stop or play them from here.
      </p>
      {hasExpired && !failure && <Banner level="info" text={problem.message} />}
      <Problem text={failure ?? null} />
      <form onSubmit={submit}>
        {method === 'key' && (
          <Field label="Your key" hint={'Whoever runs this hub gets one for you with "band hub add-user".'}>
            {(wiring) => (
              <input
                {...wiring}
                type="password"
                autocomplete="current-password"
                required
                value={apiKey.value}
                onInput={({ currentTarget }) => (apiKey.value = currentTarget.value)}
              />
            )}
          </Field>
        )}
        <button type="submit" class="button primary" aria-disabled={action.running}>
          {failure ? 'Retry' : 'Sign In'}
        </button>
      </form>
    </Card>
  );
}

export function NoSessionScreen({ problem, retry }: { problem: string; retry: () => Promise<void> }): VNode {
  const action = useAction();
  return (
    <Card title="Band cannot start">
      <Problem text={problem} />
      <Button primary unavailable={action.running} onClick={() => action.run(retry)}>
        Retry
      </Button>
    </Card>
  );
}

function Card({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <main class="hub-door">
      <header>
        <img src="/icon.png" alt="" width={56} height={56} />
        <h1>{title}</h1>
        <p class="description plain">{location.host}</p>
      </header>
      {children}
    </main>
  );
}

/** Whether Claude Code's hooks are installed, and the way to install or remove them. */
import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { getHooks, type HooksState, installHooks, removeHooks } from '../../../server/protocol/index.ts';
import { Banner, Button, Icon, Problem, Section } from '../controls.tsx';
import { Fetched } from '../state/fetched.ts';
import type { Store } from '../state/store.ts';
import '../styles/hooks.css';
import { useAction } from '../use-action.ts';

const looks: Record<HooksState['state'], { title: string; icon: string }> = {
  installed: { title: 'Installed', icon: 'pass' },
  partial: { title: 'Incomplete or out of date', icon: 'warning' },
  absent: { title: 'Not installed', icon: 'circle-large' },
  unreadable: { title: 'Settings not readable', icon: 'warning' },
};

export function Hooks({ store: { transport, link } }: { store: Store }): VNode {
  const fetched = useMemo(() => new Fetched(() => transport.request(getHooks, {})), [transport]);
  const changing = useAction();
  const { state: connection } = link.value;
  useEffect(() => {
    if (connection !== 'connected') return undefined;
    // The file may have been changed in an editor or a terminal meanwhile.
    const refresh = (): void => void fetched.load();
    refresh();
    window.addEventListener('focus', refresh);
    return () => window.removeEventListener('focus', refresh);
  }, [connection, fetched]);

  const hooks = fetched.value.value;
  const failure = changing.problem ?? fetched.problem.value;
  const change = (request: typeof installHooks): void =>
    changing.run(() => transport.request(request, {}).finally(() => fetched.load()));
  const unavailable = changing.running;
  return (
    <Section title="Claude Code hooks">
      <Problem text={failure} />
      {hooks?.problem && hooks.problem !== failure && <Banner level="warning" text={hooks.problem} />}
      {hooks && (
        <>
          <Standing hooks={hooks} />
          <div class="actions hook-actions">
            {/* One button for both, so that it keeps the keyboard focus. */}
            <Button
              unavailable={unavailable}
              onClick={() => change(hooks.installed ? removeHooks : installHooks)}
            >
              {hooks.installed
                ? 'Remove hooks'
                : hooks.state === 'partial'
                  ? 'Repair hooks'
                  : 'Install hooks'}
            </Button>
            {hooks.state === 'partial' && (
              <Button unavailable={unavailable} onClick={() => change(removeHooks)}>
                Remove hooks
              </Button>
            )}
          </div>
        </>
      )}
    </Section>
  );
}

function Standing({ hooks: { state, installed, file } }: { hooks: HooksState }): VNode {
  const { title, icon } = looks[state] ?? looks.partial;
  return (
    <div class="finding">
      <span class={installed ? 'state-icon success' : 'state-icon'}>
        <Icon name={icon} />
      </span>
      <span aria-live="polite">{title}</span>
      <p class="plain">
        With hooks, Band shows when Claude Code works or needs you in a session that you started yourself.
        They go in {file}.
      </p>
    </div>
  );
}

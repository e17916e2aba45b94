/** The Claude Code runs in this folder that Band did not start. */
import type { VNode } from 'preact';
import { describeRun, dismissWorkspaceStatus, type OutsideRun } from '../../../server/protocol/index.ts';
import { Icon, IconButton, Problem, Section } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { workspaceStatus } from '../state/workspace.ts';
import '../styles/hooks.css';
import { Time } from '../time.tsx';
import { useAction } from '../use-action.ts';

/** A script may start dozens, and the chats must stay in view. */
const SHOWN = 3;

export function OutsideRuns({ store }: { store: Store }): VNode | null {
  const dismissing = useAction();
  const workspace = workspaceStatus(store).value;
  if (!workspace?.runs.length) return null;
  const { folder, runs } = workspace;
  const dismiss = (sessionId?: string): void =>
    dismissing.run(() => store.transport.request(dismissWorkspaceStatus, { folder, sessionId }));
  const several = runs.filter(({ status }) => status === 'needs-attention').length > 1;
  const dismissAll = <IconButton icon="clear-all" label="Dismiss all" onClick={() => dismiss()} />;
  return (
    <div class="outside-runs">
      <Section title="Claude Code outside Band" action={several ? dismissAll : undefined}>
        <Problem text={dismissing.problem} />
        <ul aria-live="polite">
          {runs.slice(0, SHOWN).map((run) => (
            <Run key={run.sessionId} run={run} folder={folder} dismiss={() => dismiss(run.sessionId)} />
          ))}
        </ul>
        {runs.length > SHOWN && <p class="hint">And {runs.length - SHOWN} more</p>}
      </Section>
    </div>
  );
}

function Run({ run, folder, dismiss }: { run: OutsideRun; folder: string; dismiss: () => void }): VNode {
  const isWorking = run.status === 'working';
  const subfolder = run.cwd === folder ? undefined : run.cwd.split(/[\\/]/).findLast(Boolean);
  return (
    <li class="outside-run">
      <span class={isWorking ? 'state-icon info' : 'state-icon warning'}>
        <Icon name={isWorking ? 'loading' : 'bell-dot'} />
      </span>
      <div class="grow">
        <p>{isWorking ? 'Working' : 'Needs attention'}</p>
        <p class="description clip" title={run.cwd}>
          {isWorking ? 'Since ' : `${describeRun(run)} · `}
          <Time at={run.since} />
          {run.tool && ` · ${run.tool}`}
          {subfolder && ` · ${subfolder}`}
        </p>
      </div>
      {!isWorking && <IconButton icon="close" label={`Dismiss: ${describeRun(run)}`} onClick={dismiss} />}
    </li>
  );
}

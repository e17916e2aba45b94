/** What a person with no agents sees: what Band is, the tools that it found, and a team in one click. */
import type { VNode } from 'preact';
import { Tools } from '../agents/tools.tsx';
import { Button, Problem } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';

export function FirstRun({ store }: { store: Store }): VNode {
  const { overview, navigation, teamSetup } = store;
  const action = useAction();
  const noneReady = teamSetup.diagnosis.value.value?.tools.every(({ status }) => status !== 'ready');
  return (
    <section class="first-run" aria-label="Team">
      <div class="first-run-text">
        <h1>Welcome to Band</h1>
        <p>
          A team of coding agents works in this folder. An <strong>Architect</strong> plans and reviews, an{' '}
          <strong>Engineer</strong> writes the code, and you approve what they do.
        </p>
      </div>
      <Tools store={store} />
      <div class="first-run-text">
        {noneReady && <p>One ready tool is enough. Install one or sign in to it, then check again.</p>}
        <Button
          primary
          unavailable={action.running || noneReady}
          onClick={() => action.run(() => overview.ensureTeam())}
        >
          {action.running ? 'Setting up…' : 'Set up the team'}
        </Button>
        <Button onClick={() => navigation.go({ target: 'agents' })}>Choose agents yourself</Button>
        <Problem text={action.problem} />
      </div>
    </section>
  );
}

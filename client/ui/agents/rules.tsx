/** What the person has allowed for good, and the way to take it back. */
import type { VNode } from 'preact';
import { revokeRule } from '../../../server/protocol/index.ts';
import { Button, Icon, Problem, Section } from '../controls.tsx';
import type { Store } from '../state/store.ts';
import { useAction } from '../use-action.ts';

export function Rules({ store }: { store: Store }): VNode {
  const { rules } = store.teamSetup;
  const revoking = useAction();
  const link = store.link.value;
  const here = link.state === 'connected' ? link.folder : undefined;
  const revoke = (ruleId: string): void =>
    revoking.run(() => store.transport.request(revokeRule, { ruleId }).finally(() => rules.load()));
  return (
    <Section title="Always allowed">
      <Problem text={revoking.problem ?? rules.problem.value} />
      {rules.value.value?.length === 0 && (
        <p class="hint">Nothing yet. What you allow for good on an approval card is listed here.</p>
      )}
      <ul>
        {rules.value.value?.map(({ id, covers, folder }) => (
          <li key={id} class="entry">
            <Icon name="shield" />
            <div class="grow">
              <p class="plain">{covers}</p>
              <p class="description plain">{folder === here ? 'In this folder' : `In ${folder}`}</p>
            </div>
            <Button label={`Revoke: ${covers}`} unavailable={revoking.running} onClick={() => revoke(id)}>
              Revoke
            </Button>
          </li>
        ))}
      </ul>
    </Section>
  );
}

/** The checks and budget that the next new room starts with: one button in the composer, and its dialog. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import * as protocol from '../../../server/protocol/index.ts';
import { Icon, Problem, Progress } from '../controls.tsx';
import { FormDialog } from '../form-dialog.tsx';
import type { RoomLimits, Store } from '../state/store.ts';
import { useFetched } from '../use-fetched.ts';
import { BudgetField } from './budget-form.tsx';
import { budgetToText, parseBudget } from './budget-text.ts';
import { ChecksField, ownChecks, requireValidChecks } from './checks-field.tsx';
import './work.css';

export function NewRoomLimits({ store }: { store: Store }): VNode {
  const editing = useSignal(false);
  const link = store.link.value;
  const summary = describeLimits(store.newRoomLimits.value);
  const label = summary ? `Checks and budget: ${summary}` : 'Checks and budget';
  return (
    <>
      <button
        type="button"
        class="icon-button room-limits"
        aria-label={label}
        title={label}
        aria-disabled={link.state !== 'connected'}
        onClick={() => (editing.value = link.state === 'connected')}
      >
        <Icon name="checklist" />
        {summary && <span class="clip">{summary}</span>}
      </button>
      {editing.value && <LimitsForm store={store} onClose={() => (editing.value = false)} />}
    </>
  );
}

function LimitsForm({ store, onClose }: { store: Store; onClose: () => void }): VNode {
  const { transport, link, newRoomLimits } = store;
  const commands = useSignal(newRoomLimits.peek().checks);
  const budget = useSignal(budgetToText(newRoomLimits.peek().budget));
  const checks = useFetched(() => {
    const now = link.peek();
    return transport.request(protocol.getChecks, { folder: now.state === 'connected' ? now.folder : '' });
  });
  const day = useFetched(() => transport.request(protocol.getBudgets, {})).value.value?.day;
  const ofFolder = checks.value.value;

  async function save(): Promise<void> {
    const own = commands.value && ofFolder ? ownChecks(commands.value, ofFolder) : (commands.value ?? null);
    requireValidChecks(own);
    const limit = parseBudget(budget.value);
    newRoomLimits.value = {
      ...(own && { checks: own }),
      ...(Object.keys(limit).length > 0 && { budget: limit }),
    };
  }

  return (
    <FormDialog title="For the new chat" submit={{ verb: 'Save', run: save }} onClose={onClose}>
      {checks.loading.value && <Progress label="Loading the checks" />}
      <Problem text={checks.problem.value} />
      {ofFolder && (
        <ChecksField
          commands={commands.value ?? ofFolder.commands}
          ofFolder={ofFolder}
          onChange={(next) => (commands.value = next)}
        />
      )}
      {!checks.loading.value && (
        <BudgetField legend="Budget" text={budget.value} onChange={(text) => (budget.value = text)} />
      )}
      {day && <p class="description">Today, over all rooms: {protocol.describeBudget(day)}</p>}
    </FormDialog>
  );
}

function describeLimits({ checks, budget: { usd, tokens } = {} }: RoomLimits): string {
  return [
    checks && (checks.length === 1 ? '1 check' : `${checks.length || 'No'} checks`),
    usd && protocol.dollars(usd),
    tokens && `${protocol.count(tokens)} tokens`,
  ]
    .filter(Boolean)
    .join(' · ');
}

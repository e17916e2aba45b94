/** Sets, raises or lifts the limits of a room and of the day. */
import { useSignal } from '@preact/signals';
import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import * as protocol from '../../../server/protocol/index.ts';
import { FormDialog } from '../form-dialog.tsx';
import type { Store } from '../state/store.ts';
import { budgetToText, parseBudget, type BudgetText } from './budget-text.ts';

interface BudgetFormProps {
  store: Store;
  room: protocol.Room;
  onClose: () => void;
}

export function BudgetForm({ store, room, onClose }: BudgetFormProps): VNode {
  const { budgets } = room;
  const initial = useMemo(
    () => ({ room: budgetToText(budgets?.room?.limit), day: budgetToText(budgets?.day?.limit) }),
    [],
  );
  const fields = useSignal(initial);

  async function save(): Promise<void> {
    // Only what the person changed, since another window may have changed the rest meanwhile.
    const changed = (part: 'room' | 'day'): protocol.Budget | undefined =>
      fields.value[part] === initial[part] ? undefined : parseBudget(fields.value[part]);
    if (fields.value === initial) return;
    await store.transport.request(protocol.setBudgets, {
      roomId: room.id,
      room: changed('room'),
      day: changed('day'),
    });
  }

  return (
    <FormDialog title="Budget" submit={{ verb: 'Save', run: save }} onClose={onClose}>
      <p class="description">At a limit, the team is interrupted and waits for you to raise it.</p>
      <BudgetField
        legend="This room"
        use={budgets?.room}
        text={fields.value.room}
        onChange={(text) => (fields.value = { ...fields.value, room: text })}
      />
      <BudgetField
        legend="Each day, over all rooms"
        use={budgets?.day}
        text={fields.value.day}
        onChange={(text) => (fields.value = { ...fields.value, day: text })}
      />
    </FormDialog>
  );
}

interface BudgetFieldProps {
  legend: string;
  use?: protocol.BudgetUse;
  text: BudgetText;
  onChange: (text: BudgetText) => void;
}

export function BudgetField({ legend, use, text, onChange }: BudgetFieldProps): VNode {
  const input = (unit: keyof BudgetText, label: string): VNode => (
    <label>
      <span class="description">{label}</span>
      <input
        type="text"
        inputMode={unit === 'usd' ? 'decimal' : 'numeric'}
        placeholder="No limit"
        autofocus={use?.reached && use.spent[unit] >= (use.limit[unit] ?? Infinity)}
        value={text[unit]}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => onChange({ ...text, [unit]: currentTarget.value })}
      />
      {use && <span class="description">{describeUsed(use, unit)}</span>}
    </label>
  );
  return (
    <fieldset class="field">
      <legend>{legend}</legend>
      <div class="budget-inputs">
        {input('usd', 'Dollars')}
        {input('tokens', 'Tokens')}
      </div>
    </fieldset>
  );
}

function describeUsed({ spent, unpricedTokens }: protocol.BudgetUse, unit: keyof BudgetText): string {
  if (unit === 'tokens') return `${protocol.count(spent.tokens)} used`;
  return `${protocol.dollars(spent.usd)}${unpricedTokens ? '+' : ''} used`;
}

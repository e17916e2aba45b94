/** The menu of a room's changes, checks and budget, and whichever dialog about its work is open. */
import type { VNode } from 'preact';
import type { Room } from '../../../server/protocol/index.ts';
import { ChangesView } from '../changes/changes-view.tsx';
import { UndoTurn } from '../changes/undo.tsx';
import { Sentence } from '../controls.tsx';
import { FormDialog } from '../form-dialog.tsx';
import { Menu, type MenuItem } from '../menu.tsx';
import type { Store } from '../state/store.ts';
import { AcceptWork } from './accept.tsx';
import { BudgetForm } from './budget-form.tsx';
import { ChecksForm } from './checks-form.tsx';
import { useWorkDialogs } from './dialogs.ts';
import './work.css';

export function WorkMenu(): VNode {
  const dialogs = useWorkDialogs();
  const items: MenuItem[] = [
    {
      label: 'View changes',
      detail: 'Latest request',
      onSelect: () => dialogs.showChanges({ of: 'request' }),
    },
    { label: 'Checks…', onSelect: () => dialogs.show({ type: 'checks' }) },
    { label: 'Budget…', onSelect: () => dialogs.show({ type: 'budget' }) },
  ];
  return <Menu label="Changes, checks and budget" items={items} />;
}

export function OpenWorkDialog({ store, room }: { store: Store; room: Room }): VNode | null {
  const dialogs = useWorkDialogs();
  const dialog = dialogs.shown.value;
  const onClose = (): void => {
    // A dialog says late that it has closed, and by then another may be open.
    if (dialogs.shown.peek() === dialog) dialogs.show(null);
  };
  const common = { store, room, onClose };
  switch (dialog?.type) {
    case 'changes':
      return <ChangesView {...common} scope={dialog.scope} path={dialog.path} />;
    case 'changes-refused':
      return (
        <FormDialog title="The changes cannot be shown" onClose={onClose}>
          <Sentence text={dialog.reason} />
        </FormDialog>
      );
    case 'undo':
      return <UndoTurn store={store} turn={dialog.turn} onClose={onClose} />;
    case 'checks':
      return <ChecksForm {...common} />;
    case 'budget':
      return <BudgetForm {...common} />;
    case 'accept':
      return <AcceptWork {...common} />;
    default:
      return null;
  }
}
